"""Poses are 4x4 matrices named `a_from_b`, so that `a_from_b @ point_b` is in frame a."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[Any]
# From a camera's optical frame (x right, y down, z ahead) to its body frame (x ahead, z up).
OPTICAL_TURN = ((0, 0, 1), (-1, 0, 0), (0, -1, 0))


def make_pose(position: ArrayLike, rotation: ArrayLike | None = None) -> Array:
    pose = np.eye(4)
    pose[:3, 3] = position
    if rotation is not None:
        pose[:3, :3] = rotation
    return pose


def pose_from_quaternion(position: ArrayLike, xyzw: ArrayLike) -> Array:
    return make_pose(position, Rotation.from_quat(xyzw).as_matrix())


def quaternion_of(pose: Array) -> Array:
    """The rotation of a pose, as xyzw."""
    return np.asarray(Rotation.from_matrix(pose[:3, :3]).as_quat())


def yaw_rotation(yaw: float) -> Array:
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def yaw_of(pose: Array) -> float:
    return float(np.arctan2(pose[1, 0], pose[0, 0]))


def top_down_pose(position: ArrayLike, closing_yaw: float) -> Array:
    """A gripper that points down (its z) and closes (its y) along `closing_yaw`."""
    return make_pose(position, yaw_rotation(closing_yaw) @ [[0, 1, 0], [1, 0, 0], [0, 0, -1]])


def at_height(pose: Array, z: float) -> Array:
    moved = pose.copy()
    moved[2, 3] = z
    return moved


def invert(pose: Array) -> Array:
    rotation = pose[:3, :3].T
    return make_pose(-rotation @ pose[:3, 3], rotation)


def transform_points(pose: Array, points: Array) -> Array:
    """(N, 3) points through a pose, keeping their precision."""
    pose = pose.astype(points.dtype, copy=False)
    return np.asarray(points @ pose[:3, :3].T + pose[:3, 3])


def pose_between(first: Array, second: Array, share: float) -> Array:
    """On the straight line and the shortest turn from one pose to another."""
    step = invert(first) @ second
    # OpenCV's conversions take a twentieth of the time of SciPy's, for a dozen links a frame.
    turn = cv2.Rodrigues(cv2.Rodrigues(step[:3, :3])[0] * share)[0]
    return np.asarray(first @ make_pose(step[:3, 3] * share, turn))


def pose_error(first: Array, second: Array) -> tuple[float, float]:
    """Distance in metres and angle in radians between two poses."""
    cosine = (np.sum(first[:3, :3] * second[:3, :3]) - 1) / 2
    distance = np.linalg.norm(first[:3, 3] - second[:3, 3])
    return float(distance), float(np.arccos(np.clip(cosine, -1, 1)))
