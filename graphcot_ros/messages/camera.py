"""Images, camera info and point clouds."""

import struct
from typing import Any

import cv2
import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole, RgbdFrame, make_pinhole
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import header_message

# encoding -> its channels, and the conversion to RGB
_COLOR_ENCODINGS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
}
_DEPTH_ENCODINGS = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
PICTURE_KINDS = tuple(f"sensor_msgs/msg/{k}" for k in ("Image", "CompressedImage", "PointCloud2"))
_COORDINATES = {7: "f4", 8: "f8"}  # PointField's FLOAT32 and FLOAT64
_DEPTH_HEADER = struct.Struct("<iff")  # of compressedDepth: format, and two quantisation figures


def frame_messages(frame: RgbdFrame) -> tuple[Any, Any, Any]:
    """Colour, depth in whole millimetres, and camera info."""
    camera = frame.camera
    shared = {
        "header": header_message(frame.stamp, frame.frame_id),
        "height": camera.height,
        "width": camera.width,
    }

    def image(pixels: Array, encoding: str) -> Any:
        data, step = np.ascontiguousarray(pixels).view(np.uint8), pixels[0].nbytes
        return new("sensor_msgs/Image", encoding=encoding, step=step, data=data, **shared)

    info = new(
        "sensor_msgs/CameraInfo",
        distortion_model="plumb_bob" if len(camera.distortion) < 8 else "rational_polynomial",
        d=camera.distortion or (0.0,) * 5,
        k=camera.matrix,
        r=np.eye(3),
        p=camera.matrix @ np.eye(3, 4),
        **shared,
    )
    millimetres = (np.minimum(frame.depth, 65) * 1000 + 0.5).astype(np.uint16)
    return image(frame.color, "rgb8"), image(millimetres, "16UC1"), info


def is_depth(image: Any) -> bool:
    return _encoding(image) in _DEPTH_ENCODINGS


def is_color(image: Any) -> bool:
    return _encoding(image) in (*_COLOR_ENCODINGS, "jpeg", "jpg", "png")


def _encoding(image: Any) -> str:
    """A compressed image's format is as in "16UC1; compressedDepth png", or only "jpeg"."""
    return str(image.format.partition(";")[0] if hasattr(image, "format") else image.encoding)


def pinhole_of(info: Any) -> Pinhole:
    try:
        return make_pinhole(
            info.width, info.height, info.k.tolist(), info.distortion_model, info.d.tolist()
        )
    except ValueError as error:
        raise PerceptionError(f"the camera info cannot be used: {error}") from None


def color_of(message: Any) -> Array:
    if hasattr(message, "format"):
        packed = np.frombuffer(message.data, np.uint8)
        image = cv2.imdecode(packed, cv2.IMREAD_COLOR) if len(packed) else None
        if image is None:
            raise PerceptionError(f"the '{message.format}' colour image is not JPEG or PNG")
        return cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
    if message.encoding not in _COLOR_ENCODINGS:
        known = ", ".join(_COLOR_ENCODINGS)
        raise PerceptionError(f"the colour image is '{message.encoding}': publish one of {known}")
    channels, conversion = _COLOR_ENCODINGS[message.encoding]
    pixels = np.ascontiguousarray(_pixels(message, "u1", channels))
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def depth_of(message: Any, depth_scale: float) -> Array:
    """In metres, with 0 for no reading. `depth_scale` is for whole numbers; floats are metres."""
    if hasattr(message, "format"):
        return _unpacked_depth(message, depth_scale)
    if message.encoding not in _DEPTH_ENCODINGS:
        raise PerceptionError(f"the depth image is '{message.encoding}': publish 16UC1 or 32FC1")
    pixels = _pixels(message, _DEPTH_ENCODINGS[message.encoding], 1)[..., 0]
    if pixels.dtype.kind == "u":
        return np.asarray(pixels * np.float32(depth_scale))
    return np.nan_to_num(pixels.astype(np.float32), nan=0, posinf=0, neginf=0)


def points_of(message: Any) -> Array:
    """(N, 3) in the cloud's own frame."""
    fields = {field.name: field for field in message.fields if field.datatype in _COORDINATES}
    if not fields.keys() >= set("xyz"):
        raise PerceptionError("the point cloud has no floating-point fields x, y and z")
    shape, strides = (message.height, message.width), (message.row_step, message.point_step)
    columns = [
        _array(message, _COORDINATES[fields[axis].datatype], shape, strides, fields[axis].offset)
        for axis in "xyz"
    ]
    return np.stack(columns, axis=-1, dtype=np.float32).reshape(-1, 3)


def _unpacked_depth(message: Any, depth_scale: float) -> Array:
    headed = "compressedDepth" in message.format
    packed = np.frombuffer(message.data, np.uint8)[_DEPTH_HEADER.size * headed :]
    pixels = cv2.imdecode(packed, cv2.IMREAD_ANYDEPTH) if len(packed) else None
    if pixels is None or pixels.dtype != np.uint16:
        raise PerceptionError(f"the '{message.format}' depth image is no 16-bit PNG")
    if not (headed and _encoding(message) == "32FC1"):
        return np.asarray(pixels * np.float32(depth_scale))
    _, gain, offset = _DEPTH_HEADER.unpack_from(message.data)
    return np.asarray(
        np.where(pixels > 0, gain / (pixels.astype(np.float32) - offset), 0), np.float32
    )


def _pixels(message: Any, element: str, channels: int) -> Array:
    size = np.dtype(element).itemsize
    if not message.height or not 0 < size * channels * message.width <= message.step:
        raise PerceptionError("an image is empty, or its rows are shorter than its width")
    shape = (message.height, message.width, channels)
    return _array(message, element, shape, (message.step, size * channels, size))


def _array(
    message: Any,
    element: str,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    offset: int = 0,
) -> Array:
    kind = np.dtype((">" if message.is_bigendian else "<") + element)
    try:
        return np.ndarray(shape, kind, message.data, offset, strides)
    except (TypeError, ValueError):
        raise PerceptionError("a camera message holds fewer bytes than its size says") from None
