"""What is said to and by an arm's driver."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphcot_ros.control.motion import TICK_S, Motion
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import header_message, seconds_of, time_message
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.driver import Trajectory


def trajectory_message(motion: Motion, profile: ArmProfile) -> Any:
    """Stamped on the arm's clock, and starting in the past, so that it overlaps the one before."""
    offsets = motion.offsets + min(motion.start, 0) * TICK_S
    due = offsets >= 0
    columns = zip(
        ("positions", "velocities", "accelerations"), motion.knots[due].swapaxes(0, 1), strict=True
    )
    return points_message(
        max(motion.start, 0) * TICK_S, profile.joints, offsets[due], **dict(columns)
    )


def points_message(stamp: float, joints: Sequence[str], offsets: Array, **columns: Array) -> Any:
    """A `JointTrajectory`. Each column is (points, joints)."""
    points = [
        new(
            "trajectory_msgs/JointTrajectoryPoint",
            time_from_start=time_message(offset, "Duration"),
            **{name: rows[index] for name, rows in columns.items()},
        )
        for index, offset in enumerate(offsets.tolist())
    ]
    header = header_message(stamp, "")
    return new(
        "trajectory_msgs/JointTrajectory", header=header, joint_names=list(joints), points=points
    )


def trajectory_of(message: Any) -> Trajectory:
    rows = [(point.positions, point.velocities, point.accelerations) for point in message.points]
    whole = all(len(row) == len(message.joint_names) for point in rows for row in point)
    times = np.array([seconds_of(point.time_from_start) for point in message.points])
    return Trajectory(
        seconds_of(message.header.stamp),
        message.joint_names,
        times,
        np.array(rows if whole else []),
    )


def joint_state_messages(arm: ArmState, profile: ArmProfile, awkward: bool = False) -> list[Any]:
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
        new(
            "sensor_msgs/JointState",
            header=header,
            **dict(zip(fields, zip(*group, strict=True), strict=True)),
        )
        for group in groups
    ]
