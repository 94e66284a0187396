"""What the camera and the arm report. Stamps are seconds on the arm's clock."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, transform_points

WIDEST_SIGHT = 424  # pixels


@dataclass(frozen=True)
class Pinhole:
    """A camera in its optical frame: x right, y down, z ahead."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()  # OpenCV's k1, k2, p1, p2, k3…; empty if there is none

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def project(self, points: Array) -> Array:
        """(N, 3) points in the optical frame to (N, 2) pixels (column, row)."""
        flat = points[:, :2] / np.maximum(points[:, 2:], 1e-6)
        if self.distortion and len(points):
            # Far outside the image, the polynomial would fold points back in.
            rays = np.column_stack([np.clip(flat, -1.5, 1.5), np.ones(len(flat))])
            zero, lens = np.zeros(3), np.array(self.distortion)
            return cv2.projectPoints(rays, zero, zero, self.matrix, lens)[0].reshape(-1, 2)
        return np.asarray(flat * (self.fx, self.fy) + (self.cx, self.cy))

    def every(self, stride: int) -> "Pinhole":
        """The camera of `image[::stride, ::stride]`."""
        width, height = -(-self.width // stride), -(-self.height // stride)
        fx, fy, cx, cy = (value / stride for value in (self.fx, self.fy, self.cx, self.cy))
        return Pinhole(width, height, fx, fy, cx, cy, self.distortion)


def make_pinhole(
    width: int, height: int, matrix: Sequence[float], model: str, distortion: Sequence[float]
) -> Pinhole:
    """From the fields of a `CameraInfo`. Raises ValueError with the cause."""
    if len(matrix) != 9 or not (np.isfinite(matrix).all() and matrix[0] > 0 and matrix[4] > 0):
        raise ValueError("its matrix has no focal length, so the camera is not calibrated")
    lens = tuple(distortion) if any(distortion) else ()
    known = model in ("", "plumb_bob", "rational_polynomial") and len(lens) in (4, 5, 8, 12, 14)
    if lens and not (known and np.isfinite(lens).all()):
        raise ValueError(
            f"{len(lens)} '{model}' coefficients are no lens I know; rectify the images"
        )
    return Pinhole(width, height, matrix[0], matrix[4], matrix[2], matrix[5], lens)


@dataclass(frozen=True, eq=False)
class RgbdFrame:
    stamp: float
    frame_id: str
    camera: Pinhole
    color: Array  # (H, W, 3) uint8, RGB
    depth: Array  # (H, W) float32, metres, 0 where unknown


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame as policies and datasets have it: small, and placed in the base frame."""

    stamp: float
    camera: Pinhole
    color: Array
    depth: Array
    base_from_camera: Array

    @staticmethod
    def of(frame: RgbdFrame, base_from_camera: Array) -> "Sight":
        stride = -(-frame.camera.width // WIDEST_SIGHT)
        camera = frame.camera.every(stride)
        color = cv2.resize(frame.color, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
        width, height = camera.width // 2 * 2, camera.height // 2 * 2  # as H.264 needs them
        return Sight(
            frame.stamp,
            replace(camera, width=width, height=height),
            color[:height, :width],
            frame.depth[::stride, ::stride][:height, :width],
            base_from_camera,
        )

    def cloud(self) -> Array:
        """(H, W, 3) in the base frame; NaN where the depth is unknown."""
        camera = self.camera
        rays = np.mgrid[: camera.width, : camera.height].T.astype(np.float32).reshape(-1, 1, 2)
        if camera.distortion:
            flat = cv2.undistortPoints(rays, camera.matrix, np.array(camera.distortion))[:, 0]
        else:
            flat = (rays[:, 0] - np.float32([camera.cx, camera.cy])) / np.float32(
                [camera.fx, camera.fy]
            )
        depth = np.where(self.depth > 0, self.depth, np.nan).reshape(-1, 1).astype(np.float32)
        points = transform_points(self.base_from_camera, np.hstack([flat * depth, depth]))
        return points.reshape(camera.height, camera.width, 3)


@dataclass(frozen=True, eq=False)
class Transform:
    stamp: float | None  # None for a static transform
    parent: str
    child: str
    parent_from_child: Array


@dataclass(frozen=True, eq=False)
class ArmState:
    stamp: float
    positions: Array  # (7,) rad
    velocities: Array  # (7,) rad/s
    gripper_width: float  # m between the fingers
    efforts: Array | None = None  # (7,) N m; 0 where the driver reports none

    @property
    def at_rest(self) -> bool:
        return bool(np.abs(self.velocities).max() < 0.02)
