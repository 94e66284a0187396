"""Sub-goals, chunks, obstacles and the controller's status."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.obstacles import COLUMNS, MOST_SOLIDS, Obstacles
from graphcot_ros.core.status import ControllerStatus, Hold
from graphcot_ros.core.subgoal import NO_NODE, Held, SubGoal
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import pose_message, pose_of, seconds_of, time_message
from graphcot_ros.robot.profile import JOINTS

_SAME_IN_SUBGOAL = (
    *("id", "skill", "words", "stop_epoch", "target_id", "destination_id"),
    *("gripper_width", "grip_force_n", "speed", "tolerance_m", "tolerance_rad"),
)


def plain_of[T](kind: type[T], message: Any) -> T:
    """The dataclass whose fields the message has under the same names."""
    return kind(**{field.name: getattr(message, field.name) for field in fields(kind)})  # type: ignore[arg-type]


def subgoal_message(subgoal: SubGoal) -> Any:
    held = subgoal.held or Held(NO_NODE, np.eye(4), np.eye(4), np.zeros(3))
    return new(
        "SubGoal",
        pose=pose_message(subgoal.base_from_tool),
        transit_height=[] if subgoal.transit_height is None else [subgoal.transit_height],
        held_id=held.node_id,
        held_pose=pose_message(held.tool_from_object),
        held_extent=pose_message(held.tool_from_extent),
        held_size=held.size,
        held_upright=held.upright,
        path=np.concatenate([np.empty((0, JOINTS)), *subgoal.path]),
        leg_lengths=[len(leg) for leg in subgoal.path],
        allowed_contacts=subgoal.allowed_contacts,
        **{name: getattr(subgoal, name) for name in _SAME_IN_SUBGOAL},
    )


def subgoal_of(message: Any) -> SubGoal:
    points = np.reshape(message.path, (-1, JOINTS))
    return SubGoal(
        path=tuple(np.split(points, np.cumsum(message.leg_lengths, dtype=int))[:-1]),
        base_from_tool=pose_of(message.pose),
        transit_height=next(map(float, message.transit_height), None),
        held=held_of(message),
        allowed_contacts=tuple(message.allowed_contacts.tolist()),
        **{name: getattr(message, name) for name in _SAME_IN_SUBGOAL},
    )


def held_of(message: Any) -> Held | None:
    if not message.held_id:
        return None
    poses = pose_of(message.held_pose), pose_of(message.held_extent)
    return Held(message.held_id, *poses, np.array(message.held_size), message.held_upright)


def obstacles_message(obstacles: Obstacles) -> Any:
    return new("Obstacles", stamp=time_message(obstacles.stamp), solids=obstacles.solids)


def obstacles_of(message: Any) -> Obstacles | None:
    """None if it is malformed, which then counts as silence."""
    values = np.array(message.solids)
    if (
        len(values) % COLUMNS
        or len(values) > COLUMNS * MOST_SOLIDS
        or not np.isfinite(values).all()
    ):
        return None
    return Obstacles(seconds_of(message.stamp), values.reshape(-1, COLUMNS))


def status_message(status: ControllerStatus) -> Any:
    return new("ControllerStatus", **vars(status) | {"hold": new("Hold", **vars(status.hold))})


def status_of(message: Any) -> ControllerStatus:
    return replace(plain_of(ControllerStatus, message), hold=plain_of(Hold, message.hold))


def chunk_message(chunk: ActionChunk) -> Any:
    return new(
        "ActionChunk",
        stamp=time_message(chunk.stamp),
        period=chunk.period,
        subgoal_id=chunk.subgoal_id,
        stop_epoch=chunk.stop_epoch,
        grip_force_n=chunk.grip_force_n,
        width=chunk.actions.shape[1],
        actions=chunk.actions,
    )


def chunk_of(message: Any) -> ActionChunk:
    """Values that do not fill whole rows stay flat, for the controller to refuse."""
    actions = np.array(message.actions)
    if message.width and len(actions) % message.width == 0:
        actions = actions.reshape(-1, message.width)
    stamp = seconds_of(message.stamp)
    return ActionChunk(
        stamp, message.period, actions, message.subgoal_id, message.stop_epoch, message.grip_force_n
    )


def tracking_message(commanded: ArmState, measured: ArmState) -> Any:
    wanted, found = (
        np.append(each.positions, each.gripper_width) for each in (commanded, measured)
    )
    return new("Tracking", stamp=time_message(measured.stamp), commanded=wanted, measured=found)
