"""An upright box in the base frame."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from graphcot_ros.core.geometry import (
    Array,
    invert,
    make_pose,
    transform_points,
    yaw_of,
    yaw_rotation,
)

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
# Pairs of indices into `Box.corners` that an edge joins.
BOX_EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]


@dataclass(frozen=True, eq=False)
class Box:
    center: Array  # (3,) m
    size: Array  # (3,) m
    yaw: float = 0.0

    @cached_property
    def pose(self) -> Array:
        return make_pose(self.center, yaw_rotation(self.yaw))

    @cached_property
    def from_base(self) -> Array:
        return invert(self.pose)

    @cached_property
    def corners(self) -> Array:
        return transform_points(self.pose, _CORNERS * self.size)

    @property
    def top(self) -> float:
        return float(self.center[2] + self.size[2] / 2)

    @property
    def bottom(self) -> float:
        return float(self.center[2] - self.size[2] / 2)

    def moved_to(self, pose: Array) -> "Box":
        return replace(self, center=pose[:3, 3].copy(), yaw=yaw_of(pose))

    def moved(self, motion: Array) -> "Box":
        return self.moved_to(motion @ self.pose)

    def excess(self, points: Array) -> Array:
        """(N, 3) how far each point lies beyond the faces, per axis; negative inside."""
        return np.asarray(np.abs(transform_points(self.from_base, points)) - self.size / 2)

    def contains(self, points: Array, margin: float = 0.0) -> Array:
        return np.asarray((self.excess(points) <= margin).all(axis=1))

    def covers(self, points: Array, margin: float = 0.0) -> Array:
        """Which points lie within the footprint, at any height."""
        return np.asarray((self.excess(points)[:, :2] <= margin).all(axis=1))

    def footprint_gap(self, other: "Box") -> float:
        """Shortest distance between the two footprints; 0 if they overlap."""
        pairs = ((self, other), (other, self))
        local = [transform_points(a.from_base, b.corners[::2])[:, :2] for a, b in pairs]
        halves = [self.size[:2] / 2, other.size[:2] / 2]
        if not any(
            ((corners.min(axis=0) > half) | (corners.max(axis=0) < -half)).any()
            for corners, half in zip(local, halves, strict=True)
        ):
            return 0.0
        return min(
            float(np.linalg.norm(np.maximum(np.abs(corners) - half, 0), axis=1).min())
            for corners, half in zip(local, halves, strict=True)
        )

    def shell(self, spacing: float, lid: bool) -> Array:
        """Points on the four walls and, with `lid`, on the top."""
        axes = [np.linspace(-0.5, 0.5, int(length / spacing) + 2) for length in self.size]
        grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 3)
        keep = (np.abs(grid[:, :2]) == 0.5).any(axis=1) | (lid & (grid[:, 2] == 0.5))
        return transform_points(self.pose, grid[keep] * self.size)
