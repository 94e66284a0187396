"""Collision-free joint paths to a sub-goal: the plain way if it is free, or else OMPL's detour."""

from itertools import pairwise

import numpy as np
from ompl import base, geometric, util

from graphcot_ros.core.errors import BlockedError, UnreachableError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.robot.clearance import MOST_PADDING_M, Clearance, Depths
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import ON_COURSE, Swing, straight, transits

# Beyond the guard's margins, so that it accepts what was planned.
CLOSE_PADDING_M = 0.002
TRANSIT_PADDING_M = 0.014
PLAIN_LEGS = 3  # up, across and down; a detour has more
MOST_SAMPLES = 1200  # for one detour; a count and not a time, so that a run repeats
_DEPARTURES = ((0.0, 1.0), (-0.7, 0.7), (-0.35, 0.2), (-0.15, 0.35))  # as `Swing.at` takes them
_RESOLUTION = 0.015  # of their extent


def plan_route(
    kinematics: Kinematics, clearance: Clearance, start: Array, subgoal: SubGoal, detour: bool
) -> list[Array]:
    """Legs of (points, joints), one after another. `clearance` is equipped for the sub-goal.

    Raises UnreachableError, or BlockedError if it is obstacles that leave no way.
    """
    excused = clearance.depths(start, CLOSE_PADDING_M)

    def require_free(path: Array, excused: Depths, padding: float) -> Array:
        if (owner := clearance.in_the_way(path[::-1], excused, padding)) is not None:
            raise BlockedError(owner)
        return path

    goal, height = subgoal.base_from_tool, subgoal.transit_height
    if height is None:
        return [require_free(straight(kinematics, start, goal), excused, CLOSE_PADDING_M)]
    failure: UnreachableError | None = None
    blocked: list[tuple[Array, Swing, Array]] = []
    for up, swing, down in transits(kinematics, start, goal, height):
        try:
            require_free(down, excused, CLOSE_PADDING_M)
            require_free(up, excused, CLOSE_PADDING_M)
            blocked.append((up, swing, down))
            ends = _at_ends(clearance, swing, TRANSIT_PADDING_M)
            return [up, require_free(swing.between(*ON_COURSE), ends, TRANSIT_PADDING_M), down]
        except UnreachableError as error:
            failure = failure if isinstance(failure, BlockedError) else error
    for up, swing, down in blocked[:1] if detour else ():
        ends = _at_ends(clearance, swing, TRANSIT_PADDING_M)
        legs = [swing.between(*pair) for pair in pairwise(_search(clearance, swing))]
        if isinstance(failure, BlockedError):
            failure.searched = True
        if legs:
            return [up, *(require_free(leg, ends, TRANSIT_PADDING_M) for leg in legs), down]
    raise failure or UnreachableError("the arm has no way there")


def _at_ends(clearance: Clearance, swing: Swing, padding: float) -> Depths:
    first, last = (clearance.depths(end, padding) for end in (swing.start, swing.end))
    return {key: max(first.get(key, 0), last.get(key, 0)) for key in first | last}


def _search(clearance: Clearance, swing: Swing) -> list[Array]:
    """The corners of a way round, as points of the swing; none if it finds none."""
    excused, samples, count = _at_ends(clearance, swing, MOST_PADDING_M), 0, len(_DEPARTURES)

    def point_of(state: base.State) -> Array:
        return np.array([state[axis] for axis in range(count)])

    def is_free(state: base.State) -> bool:
        nonlocal samples
        samples += 1
        try:
            positions = swing.at(point_of(state))
        except UnreachableError:
            return False
        return clearance.in_the_way([positions], excused, MOST_PADDING_M) is None

    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)
    space, bounds = base.RealVectorStateSpace(count), base.RealVectorBounds(count)
    bounds.low, bounds.high = map(list, zip(*_DEPARTURES, strict=True))
    space.setBounds(bounds)
    space.setLongestValidSegmentFraction(_RESOLUTION)
    setup, ends = geometric.SimpleSetup(space), [space.allocState() for _ in ON_COURSE]
    for state, point in zip(ends, ON_COURSE, strict=True):
        for axis, value in enumerate(point):
            state[axis] = value
    setup.setStateValidityChecker(is_free)
    setup.setStartAndGoalStates(*ends)
    setup.setPlanner(geometric.RRTConnect(setup.getSpaceInformation()))
    setup.solve(base.PlannerTerminationCondition(lambda: samples > MOST_SAMPLES))
    if not setup.haveExactSolutionPath():
        return []
    path = setup.getSolutionPath()
    setup.getPathSimplifier().reduceVertices(path, 20, 10, 1.0)
    return [point_of(state) for state in path.getStates()]
