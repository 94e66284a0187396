"""Times, poses and transforms."""

from collections.abc import Iterable
from typing import Any

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array, pose_from_quaternion, quaternion_of
from graphcot_ros.core.observation import Transform
from graphcot_ros.messages.cdr import Entry, new


def time_message(seconds: float, kind: str = "Time") -> Any:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return new(f"builtin_interfaces/{kind}", sec=sec, nanosec=nanosec)


def seconds_of(time: Any) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def clock_message(seconds: float) -> Any:
    return new("rosgraph_msgs/Clock", clock=time_message(seconds))


def header_message(stamp: float, frame: str) -> Any:
    return new("std_msgs/Header", stamp=time_message(stamp), frame_id=frame)


def xyz(kind: str, values: Array) -> Any:
    """A Point, Vector3 or Quaternion."""
    return new(f"geometry_msgs/{kind}", **dict(zip("xyzw", values.tolist(), strict=False)))


def pose_message(pose: Array) -> Any:
    turn = xyz("Quaternion", quaternion_of(pose))
    return new("geometry_msgs/Pose", position=xyz("Point", pose[:3, 3]), orientation=turn)


def pose_of(message: Any) -> Array:
    return _matrix(message.position, message.orientation)


def tf_message(transforms: Iterable[Transform]) -> Any:
    messages = [
        new(
            "geometry_msgs/TransformStamped",
            header=header_message(each.stamp or 0.0, each.parent),
            child_frame_id=each.child,
            transform=new(
                "geometry_msgs/Transform",
                translation=xyz("Vector3", each.parent_from_child[:3, 3]),
                rotation=xyz("Quaternion", quaternion_of(each.parent_from_child)),
            ),
        )
        for each in transforms
    ]
    return new("tf2_msgs/TFMessage", transforms=messages)


def transforms_in(entry: Entry) -> list[Transform]:
    """Like tf2, this skips a transform whose rotation is not a unit quaternion."""
    return [
        Transform(
            None if entry.topic == topics.TF_STATIC else seconds_of(each.header.stamp),
            each.header.frame_id.lstrip("/"),
            each.child_frame_id.lstrip("/"),
            _matrix(each.transform.translation, q),
        )
        for each in entry.message.transforms
        if abs((q := each.transform.rotation).x ** 2 + q.y**2 + q.z**2 + q.w**2 - 1) < 0.02
    ]


def _matrix(position: Any, rotation: Any) -> Array:
    xyzw = (rotation.x, rotation.y, rotation.z, rotation.w)
    return pose_from_quaternion((position.x, position.y, position.z), xyzw)
