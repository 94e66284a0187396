"""Depth that is neither table, arm nor a known object: a forearm, a wall, something falling."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.obstacles import SCRAP, UNEXPLAINED, solid
from graphcot_ros.perception.solids import around
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View

LOWEST_M = 0.02  # above the table
CELL_M = 0.02
LEAST_AREA_M2 = 0.0006  # less is a stray reading at an edge
SCRAP_M = 0.13  # what is no longer than this is more likely a thing than a person
HIDDEN_S, OUT_OF_VIEW_S = 1.5, 30.0  # for which what can no longer be seen is remembered
MOST_COLUMNS = 120
_SAMPLE = np.s_[::2, ::2]


class Strangers:
    """Of one camera."""

    def __init__(self) -> None:
        self.solids: list[list[float]] = []
        self._points, self._seen_at = np.empty((0, 3), np.float32), np.empty(0)

    def update(self, view: View, surface: Surface, unexplained: Callable[[Array], Array]) -> None:
        """`unexplained` says which of some points are in reach, and nobody's."""
        cloud, depth, now = view.cloud[_SAMPLE], view.depth[_SAMPLE], view.frame.stamp
        above = surface.heights(cloud) > np.maximum(LOWEST_M, surface.tolerance(depth))
        points, depth = cloud[above & (depth > 0)], depth[above & (depth > 0)]
        keep = unexplained(points)
        points, areas = points[keep], 4 * depth[keep] ** 2 / (view.camera.fx * view.camera.fy)
        self.solids, large = [], [points[:0]]
        for members in _clusters(points) if areas.sum() >= LEAST_AREA_M2 else ():
            if areas[members].sum() < LEAST_AREA_M2:
                continue
            if np.ptp(points[members], axis=0).max() < SCRAP_M:
                self.solids.append(around(points[members], SCRAP))
            else:
                large.append(points[members][_cells(points[members], CELL_M)[1]])
        if len(self._points):
            pixels, past = view.sight(self._points)
            young = np.abs(now - self._seen_at) < np.where(pixels == 0, OUT_OF_VIEW_S, HIDDEN_S)
            keep = young & ~(past > -CELL_M) & unexplained(self._points)
            self._points, self._seen_at = self._points[keep], self._seen_at[keep]
        fresh = np.concatenate(large)
        self._points = np.concatenate([self._points, fresh])
        self._seen_at = np.concatenate([self._seen_at, np.full(len(fresh), now)])
        self.solids += _columns(self._points, 1.5 * CELL_M) if len(self._points) else []


def _cells(points: Array, size: float) -> tuple[Array, Array, Array]:
    """The (N, 3) cells that hold points, a point in each, and each point's cell."""
    cells = np.floor(points / size).astype(int)
    _, first, index = np.unique(cells @ (2**40, 2**20, 1), return_index=True, return_inverse=True)
    return cells[first], first, index


def _clusters(points: Array) -> list[Array]:
    cells, _, index = _cells(points, CELL_M)
    pairs = KDTree(cells).query_pairs(1.8, output_type="ndarray")
    links = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(cells),) * 2)
    count, labels = connected_components(links, directed=False)
    return [np.flatnonzero(labels[index] == label) for label in range(count)]


def _columns(points: Array, size: float) -> list[list[float]]:
    """Runs of cells above each other, made coarser until they are few enough."""
    cells = _cells(points, size)[0]
    starts = np.flatnonzero(
        (np.diff(cells, axis=0, prepend=cells[:1] - 9) != (0, 0, 1)).any(axis=1)
    )
    if len(starts) > MOST_COLUMNS:
        return _columns(points, 1.4 * size)
    spans = [(run[0] * size, (run[-1] + 1) * size) for run in np.split(cells, starts[1:])]
    return [solid(UNEXPLAINED, (low + high) / 2, high - low) for low, high in spans]
