"""Joint paths to a gripper pose. The planner checks reach with the paths the policy follows."""

import cv2
import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, at_height, pose_between, pose_error
from graphcot_ros.robot.kinematics import Kinematics

SPACING_M = 0.02
SPACING_RAD = 0.1
LEVEL_RAD = 0.05  # a way that starts and ends with the same tilt keeps it throughout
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
    above = at_height(goal, max(goal[2, 3], transit_height))
    # From home, the wrist cannot wind up over a task. A tilted hand may need another start.
    for seed in (kinematics.profile.home, kinematics.facing(above), up[-1]):
        try:
            across = _across(kinematics, up[-1], above, kinematics.inverse(above, seed))
            return [up, across, _straight(kinematics, across[-1], goal)]
        except UnreachableError as error:
            failure = error
    raise failure


def _straight(kinematics: Kinematics, start: Array, goal: Array) -> Array:
    origin = kinematics.forward(start)
    distance, angle = pose_error(origin, goal)
    count = int(max(distance / SPACING_M, angle / SPACING_RAD)) + 3
    path = [start]
    for share in np.linspace(0, 1, count)[1:]:
        path.append(kinematics.inverse(pose_between(origin, goal, share), path[-1]))
    return _continuous(np.array(path))


def _across(kinematics: Kinematics, start: Array, goal: Array, end: Array) -> Array:
    """Straight in joint space to `end`, which swings round the base."""
    count = int(np.abs(end - start).max() / SPACING_RAD) + 3
    guesses = np.linspace(start, end, count)
    origin = kinematics.forward(start)
    keeps_level = origin[2, :3] @ goal[2, :3] > np.cos(LEVEL_RAD)
    path = []
    for guess, share in zip(guesses, np.linspace(0, 1, count), strict=True):
        pose = at_height(
            kinematics.forward(guess), origin[2, 3] + share * (goal[2, 3] - origin[2, 3])
        )
        if keeps_level:  # so whatever it carries stays upright
            up = pose[:3, :3] @ (origin[2, :3] + share * (goal[2, :3] - origin[2, :3]))
            axis = np.cross(up, (0, 0, 1))
            angle = np.arctan2(np.linalg.norm(axis), up[2])
            pose[:3, :3] = (
                cv2.Rodrigues(axis * angle / max(np.linalg.norm(axis), 1e-12))[0] @ pose[:3, :3]
            )
        path.append(kinematics.inverse(pose, guess))
    return _continuous(np.array(path))


def _continuous(path: Array) -> Array:
    if np.abs(np.diff(path, axis=0)).max() > LARGEST_STEP_RAD:
        raise UnreachableError("the arm would have to flip over on the way")
    return path
