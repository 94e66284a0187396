"""Images, camera info and joint states."""

import array

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, JointState

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState, Pinhole, RgbdFrame
from graphcot_ros.nodes.messages.geometry import header_message, seconds_of
from graphcot_ros.robot.profile import ArmProfile

# encoding -> channels in the image, and where R, G and B are among them
_COLOR_ENCODINGS = {"rgb8": (3, np.s_[:3]), "bgr8": (3, np.s_[2::-1])}
_COLOR_ENCODINGS |= {"rgba8": (4, np.s_[:3]), "bgra8": (4, np.s_[2::-1])}
# encoding -> element type, and metres per unit
_DEPTH_ENCODINGS = {"16UC1": ("u2", 0.001), "32FC1": ("f4", 1.0)}


def frame_messages(frame: RgbdFrame) -> tuple[Image, Image, CameraInfo]:
    camera, header = frame.camera, header_message(frame.stamp, frame.frame_id)

    def image(pixels: Array, encoding: str) -> Image:
        message = Image(header=header, height=camera.height, width=camera.width, encoding=encoding)
        # rclpy checks any other type of sequence one byte at a time.
        message.step, message.data = pixels[0].nbytes, array.array("B", pixels.tobytes())
        return message

    info = CameraInfo(header=header, height=camera.height, width=camera.width)
    intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    info.distortion_model, info.d = "plumb_bob", [0.0] * 5
    info.k, info.r, info.p = (
        intrinsics.ravel(),
        np.eye(3).ravel(),
        (intrinsics @ np.eye(3, 4)).ravel(),
    )
    millimetres = (frame.depth * 1000 + 0.5).astype(np.uint16)
    return image(frame.color, "rgb8"), image(millimetres, "16UC1"), info


def color_of(message: Image) -> Array:
    if message.encoding not in _COLOR_ENCODINGS:
        known = ", ".join(_COLOR_ENCODINGS)
        raise PerceptionError(f"the colour image is '{message.encoding}': publish one of {known}")
    channels, rgb = _COLOR_ENCODINGS[message.encoding]
    return np.ascontiguousarray(_pixels(message, "u1", channels)[..., rgb])


def frame_of(color: Image, depth: Image, info: CameraInfo) -> RgbdFrame:
    if depth.encoding not in _DEPTH_ENCODINGS:
        raise PerceptionError(f"the depth image is '{depth.encoding}': publish 16UC1 or 32FC1")
    sizes = [f"{each.width}x{each.height}" for each in (color, depth, info)]
    if len(set(sizes)) > 1:
        raise PerceptionError(
            f"colour, depth and camera info are {', '.join(sizes)}: align the depth to the colour"
        )
    fx, fy, cx, cy = (float(info.k[index]) for index in (0, 4, 2, 5))
    if not (fx > 0 and fy > 0):
        raise PerceptionError("the camera info has no focal length: calibrate the camera")
    element, scale = _DEPTH_ENCODINGS[depth.encoding]
    metres = _pixels(depth, element, 1)[..., 0] * np.float32(scale)
    return RgbdFrame(
        seconds_of(depth.header.stamp),
        depth.header.frame_id.lstrip("/"),
        Pinhole(info.width, info.height, fx, fy, cx, cy),
        color_of(color),
        np.nan_to_num(metres, nan=0, posinf=0, neginf=0),
    )


def _pixels(message: Image, element: str, channels: int) -> Array:
    kind = np.dtype((">" if message.is_bigendian else "<") + element)
    shape = (message.height, message.width, channels)
    strides = (message.step, kind.itemsize * channels, kind.itemsize)
    try:
        return np.ndarray(shape, kind, message.data, strides=strides)
    except (TypeError, ValueError):
        raise PerceptionError("an image holds fewer bytes than its size says") from None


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
