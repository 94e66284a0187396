"""What has been seen of an object's surface, for later frames to be checked against."""

from functools import cached_property

import cv2
import numpy as np
from scipy.spatial import KDTree

from graphcot_ros.core.geometry import Array, transform_points

VOXEL_M = 0.006
PROBES = 120


class Shell:
    def __init__(self, points: Array, colors: Array) -> None:
        self.points, self.colors = points, colors

    @cached_property
    def probes(self) -> tuple[Array, Array]:
        """A fixed number of its points, and their colours."""
        index = np.linspace(0, len(self.points) - 1, PROBES).astype(int)
        return self.points[index], self.colors[index]

    def moved(self, motion: Array) -> "Shell":
        return Shell(transform_points(motion, self.points), self.colors)

    def joined(self, other: "Shell") -> "Shell":
        """Only what is new is added, so a shell does not grow by being seen again."""
        new = np.ones(len(other.points), bool)
        new[self.near(other.points)] = False
        pairs = ((self.points, other.points[new]), (self.colors, other.colors[new]))
        return Shell(*map(np.concatenate, pairs))

    def distances(self, points: Array, most: float) -> Array:
        """From each point to the shell; infinite beyond `most`."""
        return np.asarray(KDTree(self.points[::2]).query(points, distance_upper_bound=most)[0])

    def near(self, points: Array) -> Array:
        """Indices of the (N, 3) points that lie within a voxel or two of it."""
        if not len(points):
            return np.empty(0, int)
        low, grid = self._voxels
        high = low + (np.array(grid.shape) - 0.01) * VOXEL_M
        index = np.flatnonzero(cv2.inRange(points[None], low.astype(float), high))
        x, y, z = ((points[index] - low) / VOXEL_M).astype(np.int32).T
        return np.asarray(index[grid[x, y, z]])

    @cached_property
    def _voxels(self) -> tuple[Array, Array]:
        low = self.points.min(axis=0) - np.float32(1.5 * VOXEL_M)
        cells = ((self.points - low) / VOXEL_M).astype(np.int32)
        grid = np.zeros(cells.max(axis=0) + 2, bool)
        grid[tuple(cells.T)] = True
        for axis in range(3):
            grid |= np.roll(grid, 1, axis) | np.roll(grid, -1, axis)
        return low, grid
