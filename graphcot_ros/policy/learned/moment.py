"""One instant as a network reads it, be it live, in a demonstration or in a rehearsal."""

from dataclasses import dataclass

import cv2
import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, pose_error, yaw_rotation
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE, KEEP_GRIP, SubGoal
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import raised

ROW_S = 0.1  # between a chunk's rows, at full pace
COMMITTED_ROWS = 3
STATE_SIZE = 51
CLOSED_M = 0.004  # a narrower command means: close
RELEASE_M = 0.028  # by which the fingers open, where no sub-goal says how far
NEAR = (0.08, 0.4)  # m and rad
LEAST_SCALE_RAD, MOST_SCALE_RAD = 0.01, 0.6


@dataclass(frozen=True, eq=False)
class Moment:
    subgoal: SubGoal
    positions: Array
    velocities: Array  # as they would be at full pace
    camera: Pinhole
    camera_from_base: Array
    committed: Array | None = None  # the next rows of what the arm is already doing


def twist_to(pose: Array, goal: Array) -> Array:
    """(6,) shift and rotation vector, in the base frame."""
    turn = cv2.Rodrigues(goal[:3, :3] @ pose[:3, :3].T)[0][:, 0]
    return np.concatenate([goal[:3, 3] - pose[:3, 3], turn])


def grip_wanted(subgoal: SubGoal) -> float:
    """1 for open, -1 for closed, 0 where the sub-goal leaves it to the policy or as it is."""
    if subgoal.skill in (FIND_GRASP, FIND_PLACE) or subgoal.gripper_width == KEEP_GRIP:
        return 0.0
    return 1.0 if subgoal.gripper_width > 0 else -1.0


class StateEncoder:
    """The arm and its goal pose as numbers. It never reads the planner's path."""

    def __init__(self, kinematics: Kinematics, reads_goal: bool) -> None:
        self._kinematics, self._reads_goal = kinematics, reads_goal
        self._far: tuple[SubGoal, Array] | None = None

    def __call__(self, moment: Moment) -> tuple[Array, float]:
        """The state, and the unit of a chunk's joint offsets.

        The unit shrinks with the way that is left, and so does the network's error.
        """
        subgoal, positions, velocities = moment.subgoal, moment.positions, moment.velocities
        posture, pose = (
            positions - self._kinematics.profile.home,
            self._kinematics.forward(positions),
        )
        goal, scale = np.zeros(26), MOST_SCALE_RAD
        if self._reads_goal:
            offset = self._goal_joints(subgoal, pose, positions) - positions
            left = np.abs(offset).max()
            scale = min(LEAST_SCALE_RAD + left + 0.2 * np.abs(velocities).max(), MOST_SCALE_RAD)
            # Turning the whole task about the base, or the hand about itself, changes nothing.
            posture[[0, -1]] = 0
            facing = yaw_rotation(np.arctan2(pose[1, 3], pose[0, 3]))
            shift, turn = twist_to(pose, subgoal.base_from_tool).reshape(2, 3) @ facing
            heights = np.zeros(3)
            if (height := subgoal.transit_height) is not None:
                below = height - np.array([pose[2, 3], subgoal.base_from_tool[2, 3]])
                heights = np.append(np.arcsinh(below / 0.02) / 2, 1)
            level = np.hypot(*shift[:2])
            goal = np.concatenate(
                [
                    offset / (left + LEAST_SCALE_RAD),
                    offset,
                    np.arcsinh(np.concatenate([shift / 0.01, turn / 0.05])) / 3,
                    heights,
                    [np.log(left + 0.002) / 3 + 1, np.arcsinh(level / 0.004) / 3, level * 3],
                ]
            )
        speeds = [velocities / scale / 2, np.arcsinh(velocities / 0.03) / 3]
        rest = [pose[2, 3] * 4, np.log(scale) / 2 + 1, grip_wanted(subgoal), bool(subgoal.held)]
        return np.concatenate([posture, *speeds, goal, rest]).astype(np.float32), float(scale)

    def _goal_joints(self, subgoal: SubGoal, pose: Array, positions: Array) -> Array:
        kinematics, goal = self._kinematics, subgoal.base_from_tool
        if subgoal.transit_height is None or np.less(pose_error(pose, goal), NEAR).all():
            return kinematics.inverse(goal, positions)
        if self._far is None or self._far[0] is not subgoal:
            self._far = subgoal, self._unwound(goal, subgoal.transit_height, positions)
        return self._far[1]

    def _unwound(self, goal: Array, height: float, positions: Array) -> Array:
        """Solved from home if it can be, so that the wrist does not wind up over a task."""
        kinematics = self._kinematics
        above = raised(kinematics, goal, height)
        for seed in (kinematics.profile.home, kinematics.facing(above)):
            try:
                return kinematics.inverse(goal, kinematics.inverse(above, seed))
            except UnreachableError:
                continue
        return kinematics.inverse(goal, positions)
