"""Joint paths to a gripper pose, before obstacles are considered."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import (
    Array,
    at_height,
    make_pose,
    pose_between,
    pose_error,
    yaw_rotation,
)
from graphcot_ros.robot.kinematics import Kinematics

SPACING_M = 0.02
SPACING_RAD = 0.1
LEVEL_RAD = 0.05  # a way that starts and ends with the same tilt keeps it throughout
LARGEST_STEP_RAD = 0.35
LOWERING_M = 0.04
ON_COURSE = np.array([[0.0, 0, 0, 0], [1.0, 0, 0, 0]])  # a swing's two ends


@dataclass(frozen=True, eq=False)
class Swing:
    """The way across: straight in joint space, which goes round the base, but at an even height.

    A point on or beside it is its progress from 0 to 1, then how far it is turned about the base,
    moved outward and raised. No such departure tips what the hand carries.
    """

    kinematics: Kinematics
    start: Array
    end: Array

    @cached_property
    def _poses(self) -> tuple[Array, Array]:
        return self.kinematics.forward(self.start), self.kinematics.forward(self.end)

    def at(self, point: Array) -> Array:
        kinematics, (share, turn, outward, rise) = self.kinematics, point
        origin, goal = self._poses
        guess = self.start + share * (self.end - self.start)
        height = origin[2, 3] + share * (goal[2, 3] - origin[2, 3]) + rise
        pose = at_height(kinematics.forward(guess), height)
        if origin[2, :3] @ goal[2, :3] > np.cos(LEVEL_RAD):
            up = pose[:3, :3] @ (origin[2, :3] + share * (goal[2, :3] - origin[2, :3]))
            axis = np.cross(up, (0, 0, 1))
            angle = np.arctan2(np.linalg.norm(axis), up[2])
            righting = cv2.Rodrigues(axis * angle / max(np.linalg.norm(axis), 1e-12))[0]
            pose[:3, :3] = righting @ pose[:3, :3]
        pose[:2, 3] *= 1 + outward / max(np.hypot(*pose[:2, 3]), 0.1)
        turned = make_pose((0, 0, 0), yaw_rotation(turn)) @ pose
        return kinematics.inverse(turned, kinematics.turned(guess, turn))

    def between(self, first: Array, second: Array) -> Array:
        spans = np.abs(second - first) * (np.abs(self.end - self.start).max(), 1, 3, 3)
        points = np.linspace(first, second, int(spans.max() / SPACING_RAD) + 3)
        return _continuous(np.array([self.at(point) for point in points]))


def straight(kinematics: Kinematics, start: Array, goal: Array) -> Array:
    """(points, joints) along which the tool goes in a straight line."""
    origin = kinematics.forward(start)
    distance, angle = pose_error(origin, goal)
    count = int(max(distance / SPACING_M, angle / SPACING_RAD)) + 3
    path = [start]
    for share in np.linspace(0, 1, count)[1:]:
        path.append(kinematics.inverse(pose_between(origin, goal, share), path[-1]))
    return _continuous(np.array(path))


def raised(kinematics: Kinematics, pose: Array, height: float, start: Array | None = None) -> Array:
    """The pose lifted to a height or, far out, as near to it as the arm reaches."""
    seed = kinematics.facing(pose) if start is None else start
    for z in np.arange(height, pose[2, 3] + LOWERING_M / 2, -LOWERING_M):
        if not kinematics.is_stretched(at_height(pose, z), seed):
            return at_height(pose, z)
    return pose


def transits(
    kinematics: Kinematics, start: Array, goal: Array, height: float
) -> Iterator[tuple[Array, Swing, Array]]:
    """The ways up, across and down. Raises UnreachableError if there is none."""
    up = straight(kinematics, start, raised(kinematics, kinematics.forward(start), height, start))
    above, ends = raised(kinematics, goal, height), list[Array]()
    # From home, the wrist cannot wind up over a task. A tilted hand may need another start.
    for seed in (kinematics.profile.home, kinematics.facing(above), up[-1]):
        try:
            end = kinematics.inverse(above, seed)
            if all(np.abs(end - other).max() > SPACING_RAD for other in ends):
                down = straight(kinematics, end, goal)
                ends.append(end)
                yield up, Swing(kinematics, up[-1], end), down
        except UnreachableError as error:
            failure = error
    if not ends:
        raise failure


def _continuous(path: Array) -> Array:
    if np.abs(np.diff(path, axis=0)).max() > LARGEST_STEP_RAD:
        raise UnreachableError("the arm would have to flip over on the way")
    return path
