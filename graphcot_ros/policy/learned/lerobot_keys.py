"""What LeRobot calls our data, in datasets and as a policy's input."""

import numpy as np

from graphcot_ros.core.checkpoint import LEROBOT_GOAL
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.subgoal import SubGoal

STATE, GOAL, ACTION = "observation.state", LEROBOT_GOAL, "action"
GOAL_NAMES = (
    *("x", "y", "z"),
    *(f"{axis}_{part}" for axis in ("closing", "approach") for part in "xyz"),
    *("gripper", "transit_height"),
)


def image_key(camera: int) -> str:
    return f"observation.images.camera_{camera}"


def goal_vector(subgoal: SubGoal) -> Array:
    pose = subgoal.base_from_tool[:3]
    rest = (subgoal.gripper_width, subgoal.transit_height or 0.0)
    return np.concatenate([pose[:, 3], pose[:, 1], pose[:, 2], rest])
