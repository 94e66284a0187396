"""What is said to and by an arm's driver."""

import array
import importlib
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from rcl_interfaces.msg import Log
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from graphcot_ros.control.motion import TICK_S, Motion
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.nodes.messages.geometry import header_message, seconds_of
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.driver import Trajectory

FRANKA_LOGGER = "FrankaHardwareInterface"
_FRANKA_MODES = {3: "hand guiding", 4: "a reflex", 5: "a user stop", 6: "error recovery"}


def gripper_action_type(kind: str) -> Any:
    name = "ParallelGripperCommand" if kind == "parallel" else "GripperCommand"
    return getattr(importlib.import_module("control_msgs.action"), name)


def move_action_name(gripper_action: str) -> str:
    return f"{gripper_action.rpartition('/')[0]}/move"


def franka_interface(kind: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(f"franka_msgs.{kind}"), name)
    except ImportError:
        raise BadInputError(
            "This robot needs franka_msgs: source franka_ros2, or run `graphcot setup`."
        ) from None


def franka_fault_of(state: Any) -> str:
    """In words; nothing while the arm may be commanded."""
    if state.robot_mode not in _FRANKA_MODES:
        return ""
    errors = (state.current_errors, state.last_motion_errors) if state.robot_mode == 4 else ()
    names = dict.fromkeys(
        n for each in errors for n in each.get_fields_and_field_types() if getattr(each, n)
    )
    return f"the arm reports {_FRANKA_MODES[state.robot_mode]}" + f" ({', '.join(names)})" * bool(
        names
    )


def franka_log_message(fault: str) -> Log:
    """`fault` is a reflex's name, or "user_stop"."""
    cause = (
        "User Stop pressed!" if fault == "user_stop" else f'motion aborted by reflex! ["{fault}"]'
    )
    return Log(name=FRANKA_LOGGER, msg=f"libfranka: Move command aborted: {cause}")


def trajectory_message(motion: Motion, profile: ArmProfile) -> JointTrajectory:
    """Stamped on the arm's clock, and starting in the past, so that it overlaps the one before."""
    header = header_message(max(motion.start, 0) * TICK_S, "")
    message = JointTrajectory(header=header, joint_names=profile.joints)
    for offset, knot in zip(
        motion.offsets + min(motion.start, 0) * TICK_S, motion.knots, strict=True
    ):
        if offset >= 0:
            sec, nanosec = divmod(round(offset * 1e9), 10**9)
            point = JointTrajectoryPoint(time_from_start=Duration(sec=sec, nanosec=nanosec))
            point.positions, point.velocities, point.accelerations = (
                array.array("d", row.tobytes()) for row in knot
            )
            message.points.append(point)
    return message


def trajectory_of(message: JointTrajectory) -> Trajectory:
    rows = [(point.positions, point.velocities, point.accelerations) for point in message.points]
    whole = all(len(row) == len(message.joint_names) for point in rows for row in point)
    times = np.array([seconds_of(point.time_from_start) for point in message.points])
    return Trajectory(
        seconds_of(message.header.stamp),
        message.joint_names,
        times,
        np.array(rows if whole else []),
    )


def joint_state_messages(arm: ArmState, profile: ArmProfile, awkward: bool) -> list[JointState]:
    """If `awkward`, as drivers do it: the gripper apart, the arm out of order, and an extra."""
    efforts = np.zeros(len(arm.positions)) if arm.efforts is None else arm.efforts
    joints = list(zip(profile.joints, arm.positions, arm.velocities, efforts, strict=True))
    finger = (profile.gripper.joint, profile.gripper.position(arm.gripper_width), 0.0, 0.0)
    groups = (
        [[finger], [("turntable", 0.0, 0.0, 0.0), *joints[::-1]]]
        if awkward
        else [[*joints, finger]]
    )
    header, fields = header_message(arm.stamp, ""), ("name", "position", "velocity", "effort")
    return [
        JointState(header=header, **dict(zip(fields, zip(*group, strict=True), strict=True)))
        for group in groups
    ]
