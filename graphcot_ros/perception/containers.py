"""Tells an open container by its rim."""

import numpy as np

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.perception.outlines import fit_box, fit_circle, fit_rectangle, trimmed_range
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity

RIM_BAND_M = 0.012
WALL_M = 0.007
LEVEL_M = 0.003
FLOOR_M = 0.005
NARROWEST_CAVITY_M = 0.045
SHALLOWEST_CONTAINER_M = 0.025


def find_cavity(points: Array, bottom: float) -> Cavity | None:
    """A container's highest points form a ring, with nothing as high inside it."""
    top = float(trimmed_range(points[:, 2])[1])
    rim = points[points[:, 2] > top - RIM_BAND_M]
    if top - bottom < SHALLOWEST_CONTAINER_M or len(rim) < 25:
        return None
    low, high = trimmed_range(rim[:, :2].T)
    spread = np.hypot(*((rim[:, :2] - (low + high) / 2) / (high - low + 1e-9) * 2).T)
    if (high - low).min() < NARROWEST_CAVITY_M or np.mean(spread < 0.35) > 0.04:
        return None
    circle, (yaw, slack) = fit_circle(rim), fit_rectangle(rim)
    outline = fit_box(rim, bottom + FLOOR_M, yaw)
    is_round = circle.scatter < 0.8 * slack and circle.radius < 0.62 * outline.size[:2].max()
    if is_round:
        size = np.array([2 * circle.radius + WALL_M] * 2 + [outline.size[2]])
        outline = Box(np.append(circle.center, [outline.center[2]]), size)
    local = transform_points(outline.from_base, rim)[:, :2] / (outline.size[:2] / 2)
    sectors = np.unique(np.floor(np.arctan2(local[:, 1], local[:, 0]) / (np.pi / 6)))
    if np.mean(np.hypot(*local.T) < 0.6) > 0.04 or len(sectors) < 9:
        return None
    if outline.size[:2].min() < NARROWEST_CAVITY_M:
        return None
    inside = outline.size - (2 * WALL_M, 2 * WALL_M, 0)
    return Cavity(Box(outline.center, inside, outline.yaw), bool(is_round))


def is_one_container(points: Array, level: float) -> bool:
    """Whether the points are an open container with nothing in it or against it."""
    cavity = find_cavity(points, level)
    if cavity is None:
        return False
    if not cavity.round:
        beyond = cavity.box.excess(points)[:, :2].max(axis=1)
        inner = (beyond < -0.015) & (points[:, 2] > level + 0.009)
        # A flap hangs from the rim; what reaches the table out there is something else.
        outer = (beyond > 0.05) | ((beyond > 0.02) & (points[:, 2] < level + 0.025))
        return bool(np.sum(inner | outer) < 12)
    radius = np.hypot(*(points[:, :2] - cavity.box.center[:2]).T)
    layer = ((points[:, 2] - points[:, 2].min()) / 0.008).astype(int)
    wall = np.zeros(layer.max() + 1)
    for number in np.unique(layer):
        ring = np.sort(radius[(layer == number) & (radius < cavity.box.size[0] / 2 + 0.014)])
        wall[number] = ring[int(0.8 * len(ring))] if len(ring) else 0
    off_wall = (radius - wall[layer])[layer > 1]
    inner, outer = points[layer > 1][off_wall < -0.018], np.sum(off_wall > 0.014)
    filled = len(inner) > 0 and inner[:, 2].std() < LEVEL_M  # a drink is no object of its own
    sound = (filled or len(inner) < 0.03 * len(points)) and outer < 0.15 * len(points)
    return bool(sound and off_wall.max(initial=0) < 0.055)  # only a handle may stick out
