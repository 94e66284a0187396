"""Joint paths to a gripper pose. The planner checks reach with the paths the policy follows."""

import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, at_height, pose_error
from graphcot_ros.robot.kinematics import Kinematics

SPACING_M = 0.02
SPACING_RAD = 0.1
LARGEST_STEP_RAD = 0.35


def plan_legs(
    kinematics: Kinematics, start: Array, goal: Array, transit_height: float | None
) -> list[Array]:
    """Legs of (points, joints) that lead from joint positions to a pose, one after another.

    With a transit height they go up, across and down; without, in one straight line.
    """
    if transit_height is None:
        return [_straight(kinematics, start, goal)]
    pose = kinematics.forward(start)
    up = _straight(kinematics, start, at_height(pose, max(pose[2, 3], transit_height)))
    across = _across(kinematics, up[-1], at_height(goal, max(goal[2, 3], transit_height)))
    return [up, across, _straight(kinematics, across[-1], goal)]


def _straight(kinematics: Kinematics, start: Array, goal: Array) -> Array:
    origin = kinematics.forward(start)
    count = int(pose_error(origin, goal)[0] / SPACING_M) + 3
    path = [start]
    for position in np.linspace(origin[:3, 3], goal[:3, 3], count)[1:]:
        pose = goal.copy()
        pose[:3, 3] = position
        path.append(kinematics.inverse(pose, path[-1]))
    return _continuous(np.array(path))


def _across(kinematics: Kinematics, start: Array, goal: Array) -> Array:
    """Straight in joint space, which swings round the base and cannot wind the wrist up."""
    end = kinematics.inverse(goal)
    count = int(np.abs(end - start).max() / SPACING_RAD) + 3
    guesses = np.linspace(start, end, count)
    heights = np.linspace(kinematics.forward(start)[2, 3], goal[2, 3], count)
    path = [
        kinematics.inverse(at_height(kinematics.forward(guess), height), guess)
        for guess, height in zip(guesses, heights, strict=True)
    ]
    return _continuous(np.array(path))


def _continuous(path: Array) -> Array:
    if np.abs(np.diff(path, axis=0)).max() > LARGEST_STEP_RAD:
        raise UnreachableError("the arm would have to flip over on the way")
    return path
