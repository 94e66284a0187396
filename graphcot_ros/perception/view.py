"""One frame in the base frame: the table in it, and the points that stand on the table."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.core.observation import Pinhole, RgbdFrame
from graphcot_ros.scene.box import Box

THINNEST_OBJECT_M = 0.006
TALLEST_OBJECT_M = 0.6
SURFACE_BAND_M = 0.006
STEEPEST_SURFACE_RAD = np.radians(10)
_SAMPLE_STRIDE = 8


@dataclass(frozen=True, eq=False)
class View:
    frame: RgbdFrame
    base_from_camera: Array
    depth: Array  # (H, W) after filtering
    surface: Box
    pixels: Array  # (N,) flat indices of what is above the surface
    points: Array  # (N, 3) the same, in the base frame

    def clearance_behind(self, points: Array) -> Array:
        """How far the camera sees past each point: negative if it is hidden, NaN if unknown."""
        camera = self.frame.camera
        local = transform_points(invert(self.base_from_camera), points)
        column, row = np.rint(camera.project(local)).astype(int).T
        in_view = (column >= 0) & (column < camera.width) & (row >= 0) & (row < camera.height)
        measured = np.zeros(len(points))
        measured[in_view] = self.depth[row[in_view], column[in_view]]
        return np.where(measured > 0, measured - local[:, 2], np.nan)


def make_view(frame: RgbdFrame, base_from_camera: Array, workspace_radius: float) -> View:
    depth = cv2.medianBlur(frame.depth, 3)
    rays = _rays(frame.camera)
    sparse = np.s_[::_SAMPLE_STRIDE, ::_SAMPLE_STRIDE]
    sample = (rays[sparse] * depth[sparse][..., None])[depth[sparse] > 0]
    sample = transform_points(base_from_camera, sample)
    plane, surface = _find_surface(sample[np.hypot(*sample[:, :2].T) < workspace_radius])
    seen_plane = (plane @ base_from_camera).astype(np.float32)
    height = depth * cv2.transform(rays, seen_plane[None, :3]) + seen_plane[3]
    pixels = np.flatnonzero((height > THINNEST_OBJECT_M) & (height < TALLEST_OBJECT_M))
    pixels = pixels[depth.flat[pixels] > 0]
    points = rays.reshape(-1, 3)[pixels] * depth.flat[pixels][:, None]
    points = transform_points(base_from_camera, points)
    near = np.hypot(points[:, 0], points[:, 1]) < workspace_radius
    return View(frame, base_from_camera, depth, surface, pixels[near], points[near])


@cache
def _rays(camera: Pinhole) -> Array:
    """(H, W, 3) the point that each pixel sees at a depth of 1."""
    x = (np.arange(camera.width) - camera.cx) / camera.fx
    y = (np.arange(camera.height)[:, None] - camera.cy) / camera.fy
    return np.dstack(np.broadcast_arrays(x, y, 1.0)).astype(np.float32)


def _find_surface(points: Array) -> tuple[Array, Box]:
    """The best-supported level plane, as (4,) coefficients of height, and its extent."""
    missing = PerceptionError(
        "no level surface is in view: point the camera at the table and check the calibration"
    )
    if len(points) < 100:
        raise missing
    # The same frame must always give the same graph, so the draws are fixed.
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 40))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    support = np.abs(points @ normals.T - np.sum(normals * a, axis=1)) < SURFACE_BAND_M
    support &= np.abs(normals[:, 2]) > np.cos(STEEPEST_SURFACE_RAD)
    on_plane = points[support[:, support.sum(axis=0).argmax()]].astype(float)
    if len(on_plane) < 0.15 * len(points):
        raise missing
    center = on_plane.mean(axis=0)
    normal = np.linalg.eigh(np.cov(on_plane.T))[1][:, 0]
    normal *= np.sign(normal[2])
    low, high = np.percentile(on_plane[:, :2], (1, 99), axis=0)
    extent = Box(np.append((low + high) / 2, center[2]), np.append(high - low, 0.0))
    return np.append(normal, -normal @ center), extent
