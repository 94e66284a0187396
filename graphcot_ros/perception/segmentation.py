"""Groups the points on the table into objects."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array

CELL_M = 0.004
FEWEST_POINTS = 60


def segment(points: Array) -> list[Array]:
    """Indices of each group whose footprint is connected.

    Seen from above, the inside and outside of a container are one thing, although a jump in
    depth parts them in the image.
    """
    if not len(points):
        return []
    column, row = ((points[:, :2] - points[:, :2].min(axis=0)) / CELL_M).astype(int).T
    shape = (row.max() + 1, column.max() + 1)
    counts = np.bincount(row * shape[1] + column, minlength=shape[0] * shape[1]).reshape(shape)
    crowd = cv2.boxFilter(counts.astype(np.float32), -1, (3, 3), normalize=False)
    occupied = ((counts > 0) & (crowd > 4)).astype(np.uint8)  # lone points are sensor noise
    count, regions = cv2.connectedComponents(cv2.dilate(occupied, np.ones((3, 3), np.uint8)))
    labels = (regions * occupied)[row, column]
    sizes = np.bincount(labels, minlength=count)
    return [np.flatnonzero(labels == n) for n in range(1, count) if sizes[n] >= FEWEST_POINTS]
