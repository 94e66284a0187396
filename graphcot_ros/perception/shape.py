"""Fits an upright box to an object's points, and finds the cavity of an open container."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity

RIM_BAND_M = 0.01
WALL_M = 0.007
FLOOR_M = 0.005
NARROWEST_CAVITY_M = 0.045
SHALLOWEST_CONTAINER_M = 0.025


def fit_box(points: Array, bottom: float) -> Box:
    """The underside is never seen, so the box reaches down to what the object rests on."""
    yaw = np.radians(cv2.minAreaRect(points[:, :2].astype(np.float32))[2])
    turned = Box(np.zeros(3), np.ones(3), float(yaw)).pose
    low, high = np.percentile(transform_points(invert(turned), points), (0.5, 99.5), axis=0)
    low[2] = min(bottom, high[2] - 0.004)
    return Box(turned[:3, :3] @ (low + high) / 2, high - low, float(yaw))


def find_cavity(points: Array, box: Box) -> Cavity | None:
    """A container's highest points form a closed rim with nothing as high inside it."""
    rim = points[points[:, 2] > box.top - RIM_BAND_M].astype(float)
    if box.size[2] < SHALLOWEST_CONTAINER_M or len(rim) < 40:
        return None
    outline = fit_box(rim, box.bottom + FLOOR_M)
    if outline.size[:2].min() < NARROWEST_CAVITY_M:
        return None
    center, radius, scatter = _fit_circle(rim[:, :2])
    is_round = bool(scatter < 0.045 * radius + 0.001 and radius < 0.6 * outline.size[:2].max())
    if is_round:
        size = np.array([2 * radius + WALL_M, 2 * radius + WALL_M, outline.size[2]])
        outline = Box(np.append(center, outline.center[2]), size)
    local = transform_points(invert(outline.pose), rim)[:, :2] / (outline.size[:2] / 2)
    central = np.mean(np.hypot(*local.T) < 0.6)
    sectors = np.unique(np.floor(np.arctan2(local[:, 1], local[:, 0]) / (np.pi / 6)))
    if central > 0.04 or len(sectors) < 9:
        return None
    inside = outline.size - (2 * WALL_M, 2 * WALL_M, 0)
    return Cavity(Box(outline.center, inside, outline.yaw), is_round)


def _fit_circle(points: Array) -> tuple[Array, float, float]:
    """Centre, radius and typical distance from it. Refits leave out a handle."""
    kept = points
    for _ in range(4):
        design = np.column_stack([2 * kept, np.ones(len(kept))])
        center = np.linalg.lstsq(design, np.sum(kept**2, axis=1), rcond=None)[0][:2]
        distances = np.linalg.norm(points - center, axis=1)
        radius = float(np.median(distances))
        misfit = np.abs(distances - radius)
        kept = points[misfit <= np.quantile(misfit, 0.85)]
    return center, radius, float(np.quantile(misfit, 0.68))
