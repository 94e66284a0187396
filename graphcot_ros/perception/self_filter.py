"""Tells the points that belong to the arm itself."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import link_vertices
from graphcot_ros.robot.profile import ArmProfile

PADDING_M = 0.018
_DIRECTIONS = np.array([d for d in product((-1.0, 0.0, 1.0), repeat=3) if any(d)])
_DIRECTIONS /= np.linalg.norm(_DIRECTIONS, axis=1, keepdims=True)


class SelfFilter:
    """Each link is bounded by 26 planes: nearly as tight as its hull, and far cheaper."""

    def __init__(self, profile: ArmProfile) -> None:
        vertices = link_vertices(profile)
        self._reach = {
            link: (corners @ _DIRECTIONS.T).max(axis=0) for link, corners in vertices.items()
        }
        self._radius = {
            link: np.linalg.norm(corners, axis=1).max() for link, corners in vertices.items()
        }
        self.links = tuple(vertices)

    def on_arm(
        self, points: Array, base_from_link: Mapping[str, Array], padding: float = PADDING_M
    ) -> Array:
        on_arm = np.zeros(len(points), bool)
        squares = np.einsum("ij,ij->i", points, points)
        for link in self.links:
            pose = base_from_link[link].astype(points.dtype)
            origin = pose[:3, 3]
            near = (
                squares - 2 * (points @ origin)
                < (self._radius[link] + 2 * padding) ** 2 - origin @ origin
            )
            index = np.flatnonzero(near & ~on_arm)
            along = (_DIRECTIONS @ pose[:3, :3].T).astype(points.dtype) @ (points[index] - origin).T
            on_arm[index] = (along <= self._reach[link][:, None] + padding).all(axis=0)
        return on_arm
