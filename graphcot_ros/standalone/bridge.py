"""Stands in for ros_gz_bridge, with the same file, for the four kinds of message that it lists.

Its arguments are that file, and the folder with Gazebo's Python packages.
"""

import importlib
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions

from graphcot_ros.core.resources import read_yaml_value
from graphcot_ros.core.settings import require_known
from graphcot_ros.messages.cdr import decode, encode, new

MOST_PER_SECOND = 150  # Gazebo sends joint states at every step
_ENCODINGS = {3: "rgb8", 13: "32FC1"}  # by gz.msgs.PixelFormatType


def _header(header: Any) -> Any:
    stamp = new("builtin_interfaces/Time", sec=header.stamp.sec, nanosec=header.stamp.nsec)
    frame = next((entry.value[0] for entry in header.data if entry.key == "frame_id"), "")
    return new("std_msgs/Header", stamp=stamp, frame_id=frame)


def _image(image: Any) -> dict[str, Any]:
    pixels, encoding = np.frombuffer(image.data, np.uint8), _ENCODINGS[image.pixel_format_type]
    size = {"width": image.width, "height": image.height, "step": len(pixels) // image.height}
    return {**size, "encoding": encoding, "data": pixels}


def _camera_info(info: Any) -> dict[str, Any]:
    lens = {"distortion_model": "plumb_bob", "d": info.distortion.k, "k": info.intrinsics.k}
    size = {"width": info.width, "height": info.height}
    return {**size, **lens, "r": info.rectification_matrix, "p": info.projection.p}


def _joint_state(model: Any) -> dict[str, Any]:
    rows = [(j.name, j.axis1.position, j.axis1.velocity, j.axis1.force) for j in model.joint]
    return dict(
        zip(("name", "position", "velocity", "effort"), zip(*rows, strict=True), strict=True)
    )


def _trajectory(message: Any) -> dict[str, Any]:
    columns = ("positions", "velocities", "accelerations", "effort")
    points = [
        {name: getattr(point, name).tolist() for name in columns}
        | {"time_from_start": {"sec": (due := point.time_from_start).sec, "nsec": due.nanosec}}
        for point in message.points
    ]
    return {"joint_names": message.joint_names, "points": points}


_Convert = Callable[[Any], dict[str, Any]]
_CONVERSIONS: dict[str, tuple[str, _Convert]] = {  # with the module of the Gazebo type
    "GZ_TO_ROS gz.msgs.Image": ("image", _image),
    "GZ_TO_ROS gz.msgs.CameraInfo": ("camera_info", _camera_info),
    "GZ_TO_ROS gz.msgs.Model": ("model", _joint_state),
    "ROS_TO_GZ gz.msgs.JointTrajectory": ("joint_trajectory", _trajectory),
}


def _to_ros(publisher: Any, kind: str, convert: _Convert, message: Any) -> None:
    publisher.publish(encode(new(kind, header=_header(message.header), **convert(message))))


def _to_gazebo(publisher: Any, kind: str, build: Any, convert: _Convert, raw: bytes) -> None:
    publisher.publish(build(**convert(decode(kind, raw))))


def bridge(config: Path) -> None:
    transport = importlib.import_module("gz.transport14")
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    ros, gazebo = rclpy.create_node("gazebo_bridge"), transport.Node()
    throttle = transport.SubscribeOptions()
    throttle.msgs_per_sec = MOST_PER_SECOND
    for entry in read_yaml_value(config, "bridge's file", "restore config/gazebo_bridge.yaml"):
        ros_topic, gz_topic = (
            entry.get(f"{side}_topic_name") or entry["topic_name"] for side in ("ros", "gz")
        )
        kind, way = entry["ros_type_name"], f"{entry.get('direction')} {entry['gz_type_name']}"
        require_known(way, _CONVERSIONS, "kind of bridge")
        (module, convert), (package, _, name) = _CONVERSIONS[way], kind.split("/")
        gz_type = getattr(
            importlib.import_module(f"gz.msgs11.{module}_pb2"), way.rpartition(".")[2]
        )
        ros_type = getattr(importlib.import_module(f"{package}.msg"), name)
        if way.startswith("GZ_TO_ROS"):
            publisher = ros.create_publisher(ros_type, ros_topic, entry.get("publisher_queue", 10))
            gazebo.subscribe(
                gz_type, gz_topic, partial(_to_ros, publisher, kind, convert), throttle
            )
        else:
            send = partial(_to_gazebo, gazebo.advertise(gz_topic, gz_type), kind, gz_type, convert)
            ros.create_subscription(
                ros_type, ros_topic, send, entry.get("subscriber_queue", 10), raw=True
            )
    rclpy.spin(ros)


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):  # it keeps nothing, and has nothing to finish
        signal.signal(number, signal.SIG_DFL)
    sys.path.append(sys.argv[2])
    bridge(Path(sys.argv[1]))
