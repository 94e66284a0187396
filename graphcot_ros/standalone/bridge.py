"""Stands in for ros_gz_bridge, with the same file, for the four kinds of message that it lists.

Its arguments are that file, and the folder that Gazebo is installed in.
"""

import importlib
import os
import signal
import subprocess
import sys
import threading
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
from graphcot_ros.standalone import gazebo_relay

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
_CONVERSIONS: dict[str, _Convert] = {
    "GZ_TO_ROS gz.msgs.Image": _image,
    "GZ_TO_ROS gz.msgs.CameraInfo": _camera_info,
    "GZ_TO_ROS gz.msgs.Model": _joint_state,
    "ROS_TO_GZ gz.msgs.JointTrajectory": _trajectory,
}


def _to_ros(publisher: Any, kind: str, build: Any, convert: _Convert, content: bytes) -> None:
    message = build.FromString(content)
    publisher.publish(encode(new(kind, header=_header(message.header), **convert(message))))


def _to_gazebo(send: Any, kind: str, build: Any, convert: _Convert, raw: bytes) -> None:
    send(build(**convert(decode(kind, raw))).SerializeToString())


def bridge(config: Path, prefix: Path) -> None:
    sys.path.extend(map(str, prefix.glob("lib/python3.??/site-packages")))  # for gz.msgs
    entries = read_yaml_value(config, "bridge's file", "restore config/gazebo_bridge.yaml")
    command = [f"{prefix}/bin/python", "-I", gazebo_relay.__file__]
    for entry in entries:
        entry["way"] = f"{entry.get('direction')} {entry['gz_type_name']}"
        require_known(entry["way"], _CONVERSIONS, "kind of bridge")
        way = "out" if entry["direction"] == "GZ_TO_ROS" else "in"
        command.append(
            f"{way} {entry.get('gz_topic_name') or entry['topic_name']} {entry['gz_type_name']}"
        )
    own = os.environ | {"LD_LIBRARY_PATH": ""}  # of the ROS wheels
    relay: Any = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=own)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    ros, passes = rclpy.create_node("gazebo_bridge"), {}
    for number, entry in enumerate(entries):
        topic, kind = entry.get("ros_topic_name") or entry["topic_name"], entry["ros_type_name"]
        package, _, name = kind.split("/")
        ros_type = getattr(importlib.import_module(f"{package}.msg"), name)
        how = kind, gazebo_relay.message_class(entry["gz_type_name"]), _CONVERSIONS[entry["way"]]
        if entry["direction"] == "GZ_TO_ROS":
            publisher = ros.create_publisher(ros_type, topic, entry.get("publisher_queue", 10))
            passes[number] = partial(_to_ros, publisher, *how)
        else:
            send = partial(_to_gazebo, partial(gazebo_relay.send, relay.stdin, number), *how)
            ros.create_subscription(
                ros_type, topic, send, entry.get("subscriber_queue", 10), raw=True
            )
    threading.Thread(target=rclpy.spin, args=[ros], daemon=True).start()
    for number, content in gazebo_relay.received(relay.stdout):
        passes[number](content)
    sys.exit("Gazebo's end of the bridge has ended: see above.")


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGTERM):  # it keeps nothing, and has nothing to finish
        signal.signal(number, signal.SIG_DFL)
    bridge(*map(Path, sys.argv[1:]))
