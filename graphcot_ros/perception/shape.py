"""An object's box, cavity and handle from the side of it that was seen."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.containers import WALL_M, find_cavity
from graphcot_ros.perception.outlines import (
    Circle,
    fit_box,
    fit_circle,
    fit_rectangle,
    thinned,
    trimmed_range,
)
from graphcot_ros.perception.view import View
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity, Handle

TOP_BAND_M = 0.009
HANDLE_REACH_M = (0.011, 0.08)  # beyond the wall
HIDDEN_HANDLE_M = 0.035
HANDLE_HALF_WIDTH_M = 0.018


@dataclass(frozen=True, eq=False)
class Shape:
    box: Box
    points: Array  # those seen, and those inferred for the unseen side
    cavity: Cavity | None = None
    handle: Handle | None = None
    outer_box: Box | None = None


def fit_shape(points: Array, bottom: float, view: View) -> Shape:
    points = thinned(points, 1500)
    if cavity := find_cavity(points, bottom):
        return _container(points, bottom, cavity, view.eye)
    circle = _upright_cylinder(points, bottom)
    handle, on_handle = _find_handle(points, circle, 0.03) if circle else (None, None)
    body = points if on_handle is None else points[~on_handle]
    axis = circle.center if circle else _summit(body)
    unseen = _far_side(body, axis, view)
    whole = np.concatenate([points, unseen])
    box = fit_box(np.concatenate([body, unseen]), bottom)
    return Shape(box, whole, None, handle, _around(whole, handle, bottom) if handle else None)


def _container(points: Array, bottom: float, cavity: Cavity, eye: Array) -> Shape:
    inside = cavity.box
    size = np.append(inside.size[:2] + 2 * WALL_M, [inside.top - bottom])
    box = Box(np.append(inside.center[:2], [inside.top - size[2] / 2]), size, inside.yaw)
    handle = None
    if cavity.round:
        handle, on_handle = _find_handle(points, Circle(box.center[:2], size[0] / 2, 0.0), 0.016)
        body = points if on_handle is None else points[~on_handle]
    else:
        body = points
    whole = np.concatenate([points, _mirrored(thinned(body, 700), box.center[:2])])
    if handle:
        return Shape(box, whole, cavity, handle, _around(whole, handle, bottom))
    if cavity.round and size[2] > 0.8 * size[0]:  # a mug may have its handle on the far side
        away = np.arctan2(*(box.center - eye)[1::-1])
        reach = np.array([np.cos(away), np.sin(away), 0]) * HIDDEN_HANDLE_M / 2
        outer = Box(box.center + reach, size + np.array([HIDDEN_HANDLE_M, 0, 0]), float(away))
        return Shape(box, whole, cavity, None, outer)
    return Shape(
        box, whole, cavity, None, None if cavity.round else fit_box(whole, bottom, box.yaw)
    )


def _upright_cylinder(points: Array, bottom: float) -> Circle | None:
    height = trimmed_range(points[:, 2])[1] - bottom
    wall = points[np.abs(points[:, 2] - bottom - 0.4 * height) < 0.2 * height]
    if height < 0.05 or len(wall) < 30:
        return None
    circle = fit_circle(wall)
    chord = np.hypot(*np.ptp(wall[:, :2], axis=0))
    fits = circle.scatter < min(0.003, 0.6 * fit_rectangle(wall)[1]) and chord > 1.5 * circle.radius
    # A ball's middle is round too, but its silhouette hides too much of it to fit well.
    return circle if fits and height > 2.3 * circle.radius else None


def _summit(points: Array) -> Array:
    """Most things are highest in the middle, or flat on top."""
    heights = np.sort(points[:, 2])
    band = min(trimmed_range(heights, 0.02)[1] - TOP_BAND_M, heights[-min(20, len(heights))])
    return fit_box(points[points[:, 2] >= band], 0.0).center[:2]


def _mirrored(points: Array, axis: Array) -> Array:
    return np.column_stack([(2 * axis - points[:, :2]).astype(points.dtype), points[:, 2]])


def _far_side(points: Array, axis: Array, view: View) -> Array:
    """The near side turned half round, unless the camera can see that it is not there."""
    mirrored = _mirrored(thinned(points, 700), axis)
    past = view.sight(mirrored)[1]
    return mirrored[past < -0.004] if np.mean(past > 0.008) < 0.08 else mirrored[:0]


def _find_handle(
    points: Array, wall: Circle, least_reach: float
) -> tuple[Handle | None, Array | None]:
    """Something narrow that sticks out of a round wall, and which points are on it."""
    offsets = points[:, :2] - wall.center
    beyond = np.hypot(*offsets.T) - wall.radius
    out = (beyond > HANDLE_REACH_M[0]) & (beyond < HANDLE_REACH_M[1])
    if out.sum() < 6:
        return None, None
    directions = offsets[out] / np.hypot(*offsets[out].T)[:, None]
    # Of a handle and a spout, or two handles, the one with the most points.
    company = directions @ thinned(directions, 40).T > 0.95
    direction = directions[company[:, company.sum(axis=0).argmax()]].mean(axis=0)
    direction /= np.hypot(*direction)
    along, across = offsets @ direction, offsets @ (-direction[1], direction[0])
    on_handle = (beyond > 0.003) & (along > 0) & (np.abs(across) < HANDLE_HALF_WIDTH_M)
    if np.sum(on_handle & out) < max(6, 0.5 * out.sum()):
        return None, None
    reach, top = trimmed_range(np.array([along, points[:, 2]])[:, on_handle & out], 0.05)[1]
    if reach - wall.radius < least_reach:
        return None, None
    position = np.append(wall.center + direction * (reach - 0.006), [top - 0.014])
    return Handle(position, np.append(direction, [0.0])), on_handle


def _around(points: Array, handle: Handle, bottom: float) -> Box:
    return fit_box(points, bottom, float(np.arctan2(handle.direction[1], handle.direction[0])))
