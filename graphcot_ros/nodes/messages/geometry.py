"""Times, poses and transforms."""

from collections.abc import Iterable

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, TransformStamped, Vector3
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from graphcot_ros.core.geometry import Array, pose_from_quaternion, quaternion_of
from graphcot_ros.core.observation import Transform


def time_message(seconds: float) -> Time:
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def seconds_of(time: Time) -> float:
    return float(time.sec + time.nanosec * 1e-9)


def header_message(stamp: float, frame: str) -> Header:
    return Header(stamp=time_message(stamp), frame_id=frame)


def xyz(values: Array) -> dict[str, float]:
    """Keyword arguments for a Point, Vector3 or Quaternion."""
    return dict(zip("xyzw", values.tolist(), strict=False))


def pose_message(pose: Array) -> Pose:
    return Pose(
        position=Point(**xyz(pose[:3, 3])), orientation=Quaternion(**xyz(quaternion_of(pose)))
    )


def pose_of(message: Pose) -> Array:
    return _matrix(message.position, message.orientation)


def tf_message(transforms: Iterable[Transform]) -> TFMessage:
    messages = []
    for transform in transforms:
        message = TransformStamped(
            header=header_message(transform.stamp or 0.0, transform.parent),
            child_frame_id=transform.child,
        )
        message.transform.translation = Vector3(**xyz(transform.parent_from_child[:3, 3]))
        message.transform.rotation = Quaternion(**xyz(quaternion_of(transform.parent_from_child)))
        messages.append(message)
    return TFMessage(transforms=messages)


def transforms_of(message: TFMessage, static: bool) -> list[Transform]:
    """Like tf2, this skips a transform whose rotation is not a unit quaternion."""
    return [
        Transform(
            None if static else seconds_of(each.header.stamp),
            each.header.frame_id.lstrip("/"),
            each.child_frame_id.lstrip("/"),
            _matrix(each.transform.translation, q),
        )
        for each in message.transforms
        if abs((q := each.transform.rotation).x ** 2 + q.y**2 + q.z**2 + q.w**2 - 1) < 0.02
    ]


def _matrix(position: Point | Vector3, rotation: Quaternion) -> Array:
    xyzw = (rotation.x, rotation.y, rotation.z, rotation.w)
    return pose_from_quaternion((position.x, position.y, position.z), xyzw)
