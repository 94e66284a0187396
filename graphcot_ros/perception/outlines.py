"""Rectangles and circles through points, as seen from above."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array, yaw_rotation
from graphcot_ros.scene.box import Box

_COARSE = np.radians(np.arange(0, 90, 9))
_FINE = np.radians(np.arange(-6, 6.1, 1.5))


@dataclass(frozen=True, eq=False)
class Circle:
    center: Array  # (2,)
    radius: float
    scatter: float  # typical distance of the points from it


def thinned(points: Array, most: int) -> Array:
    return points[:: len(points) // most + 1]


def trimmed_range(values: Array, share: float = 0.005) -> tuple[Array, Array]:
    """Least and greatest along the last axis, less the outermost `share` at each end."""
    ordered, skip = np.sort(values), int(values.shape[-1] * share)
    return ordered[..., skip], ordered[..., -1 - skip]


def fit_rectangle(points: Array) -> tuple[float, float]:
    """The yaw at which the points hug a rectangle's sides best, and their mean distance from them.

    Least area would not do: two faces of a cube fit a diagonal rectangle as tightly.
    """
    flat = thinned(points, 250)[:, :2].T.astype(np.float32)
    yaw, slack = 0.0, np.zeros(1)
    for offsets in (_COARSE, _FINE):
        yaws = yaw + offsets
        cos, sin = np.cos(yaws), np.sin(yaws)
        along = np.array([[cos, sin], [-sin, cos]], np.float32).transpose(0, 2, 1) @ flat
        low, high = trimmed_range(along, 0.02)
        slack = np.abs(np.minimum(along - low[..., None], high[..., None] - along)).min(0).mean(1)
        yaw = float(yaws[slack.argmin()])
    return yaw, float(slack.min())


def fit_box(points: Array, bottom: float, yaw: float | None = None) -> Box:
    """The underside is never seen, so the box reaches down to what the object rests on."""
    yaw = fit_rectangle(points)[0] if yaw is None else yaw
    turn = yaw_rotation(yaw)
    low, high = trimmed_range(turn.T @ points.T)
    low[2] = min(bottom, high[2] - 0.004)
    return Box(turn @ (low + high) / 2, np.maximum(high - low, 0.002), yaw)


def fit_circle(points: Array) -> Circle:
    """Refits leave out what sticks out, such as a handle."""
    flat = thinned(points, 250)[:, :2].astype(float)
    origin = flat.mean(axis=0)
    flat = flat - origin
    design = np.column_stack([2 * flat, np.ones(len(flat))])
    squares, kept = np.sum(flat**2, axis=1), np.arange(len(flat))
    for _ in range(4):
        rows = design[kept]
        center = np.linalg.solve(rows.T @ rows + 1e-12 * np.eye(3), rows.T @ squares[kept])[:2]
        distances = np.hypot(*(flat - center).T)
        misfit = np.abs(distances - (radius := float(distances[kept].mean())))
        kept = np.argsort(misfit)[: int(0.82 * len(flat)) + 1]
    return Circle(center + origin, radius, float(misfit[kept].mean()))
