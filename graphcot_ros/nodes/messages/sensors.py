"""Joint states."""

import numpy as np
from sensor_msgs.msg import JointState

from graphcot_ros.core.observation import ArmState
from graphcot_ros.nodes.messages.geometry import header_message, seconds_of
from graphcot_ros.robot.profile import ArmProfile


def joint_state_message(arm: ArmState, profile: ArmProfile) -> JointState:
    fingers = len(profile.finger_joints)
    return JointState(
        header=header_message(arm.stamp, ""),
        name=[*profile.joints, *profile.finger_joints],
        position=[*arm.positions.tolist(), *[arm.gripper_width / fingers] * fingers],
        velocity=[*arm.velocities.tolist(), *[0.0] * fingers],
    )


def arm_state_of(message: JointState, profile: ArmProfile) -> ArmState | None:
    """None unless the message has the arm's and the fingers' joints, in whatever order."""
    positions = dict(zip(message.name, message.position, strict=False))
    velocities = dict(zip(message.name, message.velocity, strict=False))
    try:
        arm = ArmState(
            seconds_of(message.header.stamp),
            np.array([positions[name] for name in profile.joints]),
            np.array([velocities[name] for name in profile.joints]),
            sum(positions[name] for name in profile.finger_joints),
        )
    except KeyError:
        return None
    return arm if np.isfinite([*arm.positions, arm.gripper_width]).all() else None
