"""Groups the points on the surface into objects by geometry, and says where that is in doubt."""

from dataclasses import dataclass

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.color import other_colors
from graphcot_ros.perception.containers import is_one_container
from graphcot_ros.perception.joining import rejoin
from graphcot_ros.perception.pieces import FAINT, cut_pieces, find_creases
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View

CELL_M = 0.005
SMALLEST_OBJECT_M2 = 0.019**2  # as seen from the camera
LONGEST_SURE_M = 0.2
MINOR_SHARE = 0.04
EDGE_MARGIN_M = 0.03


@dataclass(frozen=True, eq=False)
class Group:
    """Things that touch, or one thing."""

    pixels: Array
    pieces: Array  # the piece of each pixel
    single: bool  # geometry is sure that this is one object

    @property
    def in_one_piece(self) -> bool:
        return self.single or _major_pieces(self.pieces) == 1


def segment(view: View, surface: Surface, pixels: Array) -> list[Group]:
    if view.area(pixels) < SMALLEST_OBJECT_M2:
        return []
    pixels, pieces = _pieces(view, surface, pixels)
    clusters = [
        index
        for index in _clusters(view.points(pixels), pieces)
        if view.area(pixels[index]) >= SMALLEST_OBJECT_M2
        and _on_surface(view, surface, pixels[index])
    ]
    groups = [
        Group(pixels[index], pieces[index], _is_single(view, surface, pixels[index], pieces[index]))
        for index in clusters
    ]
    joined = []
    for members in rejoin(view, surface, [group.pixels for group in groups]):
        parts = [groups[member] for member in members]
        pixels = np.concatenate([part.pixels for part in parts])
        pieces = np.concatenate([part.pieces for part in parts])
        joined.append(Group(pixels, pieces, all(part.single for part in parts)))
    return joined


def _pieces(view: View, surface: Surface, pixels: Array, share: float = 1.0) -> tuple[Array, Array]:
    """The pixels that belong to a piece, and its number."""
    mask = view.mask(pixels)
    labels = np.zeros(mask.shape, np.int32)
    _, blobs, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(mask, np.ones((5, 5))))
    taken = 0
    # Working in a window around each blob makes the cost follow what has changed.
    for blob in np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > 90) + 1:
        left, top, width, height = stats[blob, :4]
        window = np.s_[top : top + height, left : left + width]
        depth, own = view.depth[window], (blobs[window] == blob) & (mask[window] > 0)
        creases = find_creases(depth, own, view.camera.fx, surface.noise, share)
        found = cut_pieces(depth, own, creases, view.camera.fx)
        labels[window] += (found + taken) * (found > 0)
        taken += found.max()
    pixels = pixels[labels.take(pixels) > 0]
    return pixels, labels.take(pixels)


def _clusters(points: Array, pieces: Array) -> list[Array]:
    """Indices of the pieces whose footprints meet.

    From above, the inside and outside of a container are one thing, though not in the image.
    """
    if not len(points):
        return []
    column, row = ((points[:, :2] - points[:, :2].min(axis=0)) / CELL_M).astype(int).T
    grid = np.zeros((row.max() + 1, column.max() + 1), np.uint8)
    grid[row, column] = 1
    count, regions = cv2.connectedComponents(cv2.dilate(grid, np.ones((3, 3), np.uint8)))
    cluster = np.arange(count)
    for piece in np.unique(pieces):  # a piece seen at a slant may cover several regions
        met = np.unique(cluster[regions[row, column][pieces == piece]])
        cluster[np.isin(cluster, met)] = met[0]
    of_point = cluster[regions[row, column]]
    return [np.flatnonzero(of_point == each) for each in np.unique(of_point)]


def _on_surface(view: View, surface: Surface, pixels: Array) -> bool:
    """What stands at the far edge hides the table under it, but meets what lies in front of it."""
    outside = np.sort(surface.distance_outside(view.points(pixels[::4])))
    if outside[len(outside) // 2] < 0:
        return True
    around = np.setdiff1d(np.flatnonzero(cv2.dilate(view.mask(pixels), np.ones((9, 9)))), pixels)
    points = view.points(around[view.depth.take(around) > 0])
    if outside[len(outside) // 10] > EDGE_MARGIN_M or not len(points):
        return False
    heights = surface.heights(points[None])[0]
    over = (surface.distance_outside(points) < 0) & (heights > -0.01)
    # Something beyond the table goes on below its level.
    close = np.linalg.norm(points - view.points(pixels).mean(axis=0), axis=1) < 0.08
    return bool(over.sum() > 5 + np.sum(close & (heights < -0.002)))


def _is_single(view: View, surface: Surface, pixels: Array, pieces: Array) -> bool:
    points = view.points(pixels)
    level = surface.level_at(points[0])
    if _major_pieces(pieces) > 1 or np.ptp(points, axis=0).max() > LONGEST_SURE_M:
        return is_one_container(points, level)
    # Things of the same width meet without a crease, but leave a seam or differ in colour.
    if _two_toned(points, view.colors(pixels)):
        return False
    return bool(
        np.sum(np.bincount(_pieces(view, surface, pixels, FAINT)[1]) > 0.15 * len(pixels)) < 2
    )


def _major_pieces(pieces: Array) -> int:
    return int(np.sum(np.bincount(pieces) > MINOR_SHARE * len(pieces)))


def _two_toned(points: Array, colors: Array) -> bool:
    """Whether the two ends differ in colour, as two things pushed flush together may."""
    centered = points - points.mean(axis=0)
    along = centered @ np.linalg.eigh(centered.T @ centered)[1][:, -1]
    along = (along - along.min()) / (np.ptp(along) + 1e-9)
    # Not the very ends, where lids and caps are.
    ends = [colors[np.abs(along - middle) < 0.13] for middle in (0.27, 0.73)]
    return all(map(len, ends)) and other_colors(*ends)
