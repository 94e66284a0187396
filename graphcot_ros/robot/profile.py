"""What the stack must know about an arm besides its URDF, from `config/robots/NAME.yaml`."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.resources import read_profile_entries
from graphcot_ros.robot.hand import Hand


@dataclass(frozen=True, eq=False)
class ArmProfile:
    name: str
    xacro: str
    base_frame: str
    tool_frame: str
    joints: tuple[str, ...]
    finger_joints: tuple[str, ...]
    home: Array
    max_acceleration: Array
    max_jerk: Array
    servo_stiffness: Array  # N m/rad of the simulated position servos
    hand: Hand


@cache
def load_profile(name: str) -> ArmProfile:
    entries = read_profile_entries(name)
    return ArmProfile(
        name=name,
        xacro=entries["xacro"],
        base_frame=entries["base_frame"],
        tool_frame=entries["tool_frame"],
        joints=tuple(entries["joints"]),
        finger_joints=tuple(entries["finger_joints"]),
        home=np.array(entries["home"], float),
        max_acceleration=np.array(entries["max_acceleration"], float),
        max_jerk=np.array(entries["max_jerk"], float),
        servo_stiffness=np.array(entries["servo_stiffness"], float),
        hand=Hand(**entries["hand"]),
    )
