"""A known object as a few upright boxes and cylinders. A container stays hollow."""

from itertools import pairwise

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.core.obstacles import solid
from graphcot_ros.perception.containers import WALL_M
from graphcot_ros.scene.graph import Node

STOREY_M = 0.05
MOST_STOREYS = 5
STAVES = 10  # of a round container
STICKS_OUT_M = 0.012
_FEWEST_POINTS = 12


def solids_of(node: Node, points: Array, owner: int) -> list[list[float]]:
    """`points` are of the whole object, its inferred far side included."""
    box = node.box
    excess = box.excess(points)[:, :2]
    out = excess.max(axis=1) > STICKS_OUT_M
    # Handles and flaps, side by side.
    local = transform_points(box.from_base, points[out])[:, :2]
    axes = excess[out].argmax(axis=1)
    sides = 2 * axes + (local[np.arange(len(local)), axes] > 0)
    parts = (points[out][sides == side] for side in range(4))
    found = [around(part, owner) for part in parts if len(part) >= _FEWEST_POINTS / 2]
    return found + (_walls(node, owner) if node.cavity else _storeys(node, points[~out], owner))


def around(points: Array, owner: int, heights: tuple[float, float] | None = None) -> list[float]:
    """The smaller of the box and the cylinder that hold the points."""
    low, high = heights or (points[:, 2].min(), points[:, 2].max())
    flat, z, height = points[:, :2].astype(np.float32), (low + high) / 2, max(high - low, 0.005)
    center, size, degrees = cv2.minAreaRect(flat)
    middle, radius = cv2.minEnclosingCircle(flat)
    if radius > 0.002 and np.pi * radius**2 < size[0] * size[1]:
        return solid(owner, (*middle, z), (2 * radius, 2 * radius, height), round=True)
    return solid(owner, (*center, z), (*np.maximum(size, 0.005), height), np.radians(degrees))


def _storeys(node: Node, points: Array, owner: int) -> list[list[float]]:
    box, found = node.box, []
    count = int(np.clip(box.size[2] / STOREY_M, 1, MOST_STOREYS))
    for low, high in pairwise(np.linspace(box.bottom, box.top, count + 1)):
        part = points[(points[:, 2] >= low) & (points[:, 2] <= high)]
        found.append(
            around(part if len(part) >= _FEWEST_POINTS else box.corners, owner, (low, high))
        )
    return found


def _walls(node: Node, owner: int) -> list[list[float]]:
    box, is_round = node.box, bool(node.cavity and node.cavity.round)
    count = STAVES if is_round else 4
    floor = (*box.center[:2], box.bottom + WALL_M / 2)
    found = [solid(owner, floor, (*box.size[:2], WALL_M), box.yaw, is_round)]
    for index in range(count):
        yaw = box.yaw + 2 * np.pi * index / count
        across, along = np.roll(box.size[:2], index)
        reach, length = (across - WALL_M) / 2, along * np.tan(np.pi / count)
        center = box.center + reach * np.array([np.cos(yaw), np.sin(yaw), 0])
        found.append(solid(owner, center, (WALL_M, length, box.size[2]), yaw))
    return found
