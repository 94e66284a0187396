"""Rejoins parts of one object: a container's inside and outside, or the two ends of something
that a nearer thing cuts in two."""

from itertools import combinations

import cv2
import numpy as np
from scipy.spatial import ConvexHull, QhullError

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.color import color_shares
from graphcot_ros.perception.containers import is_one_container
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View
from graphcot_ros.scene.appearance import overlap

WIDEST_OCCLUDER_M = 0.16
RIM_GAP_M = 0.05  # a thin rim gives no depth
CRUMB_M2 = 0.028**2
RIM_STEP_M = 0.025
HULL_DEPTH_M = 0.007
_SAMPLES = 150
_BETWEEN = np.linspace(0.2, 0.8, 4)[:, None, None]


def rejoin(view: View, surface: Surface, parts: list[Array]) -> list[list[int]]:
    """Which of the pixel sets belong together."""
    samples = [part[np.linspace(0, len(part) - 1, _SAMPLES).astype(int)] for part in parts]
    points = [view.points(sample) for sample in samples]
    bounds = [(each.min(axis=0), each.max(axis=0)) for each in points]
    owner, walls = np.arange(len(parts)), np.arange(len(parts))
    for a, b in combinations(range(len(parts)), 2):
        gap = np.maximum(bounds[a][0] - bounds[b][1], bounds[b][0] - bounds[a][1]).clip(0)
        if np.linalg.norm(gap) > WIDEST_OCCLUDER_M:
            continue
        level_rims = gap.max() < RIM_GAP_M and abs(bounds[a][1][2] - bounds[b][1][2]) < RIM_STEP_M
        one_body = gap[2] < 0.01 and _one_body(view, points[a], points[b], (parts[a], parts[b]))
        crumb = gap.max() < 0.01 and min(view.area(parts[a]), view.area(parts[b])) < CRUMB_M2
        if not (level_rims or one_body or crumb):
            continue
        likeness = overlap(*(color_shares(view.colors(samples[part])) for part in (a, b)))
        meeting = (
            level_rims and cv2.dilate(view.mask(parts[a]), np.ones((9, 9))).take(parts[b]).any()
        )
        if (
            (one_body and likeness > 0.15)
            or (crumb and likeness > 0.5)
            or (meeting and _one_container(view, surface, [parts[a], parts[b]]))
        ):
            owner[owner == owner[b]] = owner[a]
        if level_rims and likeness > 0.5:
            walls[walls == walls[b]] = walls[a]
    # A box with something tall in it falls into more walls than two.
    for members in _sets(walls):
        if len(members) > 2 and _one_container(view, surface, [parts[each] for each in members]):
            owner[np.isin(owner, owner[members])] = owner[members[0]]
    return _sets(owner)


def _sets(owner: Array) -> list[list[int]]:
    return [np.flatnonzero(owner == each).tolist() for each in np.unique(owner)]


def _one_container(view: View, surface: Surface, parts: list[Array]) -> bool:
    points = view.points(np.concatenate(parts))
    return is_one_container(points, surface.level_at(points[0]))


def _one_body(view: View, first: Array, second: Array, own: tuple[Array, Array]) -> bool:
    """Whether both sets of points lie on one convex body, whose middle something else hides."""
    partners = np.roll(second, len(second) // 3, axis=0)
    between = np.concatenate([first + _BETWEEN * (each - first) for each in (second, partners)])
    pixels, past = view.sight(between.reshape(-1, 3).astype(np.float32))
    if np.mean(past > 0.008) > 0.01:
        return False
    if np.mean((past < -0.03) & (view.mask(np.concatenate(own)).take(pixels) == 0)) < 0.15:
        return False
    try:
        facets = ConvexHull(np.concatenate([first, second])).equations
    except QhullError:
        return False
    facets = facets[facets[:, :3] @ view.eye + facets[:, 3] > 0]
    sunk = (-(part @ facets[:, :3].T + facets[:, 3]).max(axis=1) for part in (first, second))
    return all(np.mean(each < HULL_DEPTH_M) > 0.8 for each in sunk)
