"""Spatial relations between boxes, each with a confidence."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.graph import ROBOT_FRAME, USER_FRAME, Edge, Node

WEAKEST_EDGE = 0.25
# Confidence is 1 at the first value, 0 at the second and linear between.
NEXT_TO_GAP_M = (0.06, 0.18)
OFF_AXIS_DEG = (35.0, 75.0)
RESTING_GAP_M = (0.012, 0.03)


def frame_axes(frame: str, user_position: Array) -> tuple[Array, Array]:
    """Unit (left, front) in the base plane. The user faces the base; front is their side."""
    if frame == ROBOT_FRAME:
        return np.array([0.0, 1.0]), np.array([1.0, 0.0])
    heading = np.arctan2(user_position[1], user_position[0])
    front = np.array([np.cos(heading), np.sin(heading)])
    return np.array([front[1], -front[0]]), front


def compute_edges(nodes: Iterable[Node], user_position: Array) -> tuple[Edge, ...]:
    resting = sorted((node for node in nodes if not node.held), key=lambda node: node.id)
    edges = (
        edge
        for first, second in combinations(resting, 2)
        for edge in _edges_between(first, second, user_position)
    )
    return tuple(edge for edge in edges if edge.confidence >= WEAKEST_EDGE)


def _edges_between(first: Node, second: Node, user_position: Array) -> Iterator[Edge]:
    for upper, lower in ((first, second), (second, first)):
        if support := _support(upper, lower):
            yield support
            return
    gap = first.box.footprint_gap(second.box)
    yield Edge(first.id, second.id, "next_to", _ramp(gap, NEXT_TO_GAP_M))
    offset = (first.box.center - second.box.center)[:2]
    for frame in (ROBOT_FRAME, USER_FRAME):
        left, front = (offset @ axis for axis in frame_axes(frame, user_position))
        for relation, along, across in (("left_of", left, front), ("in_front_of", front, left)):
            off_axis = np.degrees(np.arctan2(abs(across), abs(along)))
            source, target = (first, second) if along > 0 else (second, first)
            yield Edge(source.id, target.id, relation, _ramp(off_axis, OFF_AXIS_DEG), frame)


def _support(upper: Node, lower: Node) -> Edge | None:
    center = upper.box.center[None]
    if (
        lower.cavity
        and lower.cavity.box.covers(center)[0]
        and upper.box.size[:2].prod() < lower.box.size[:2].prod()
        and upper.box.bottom < lower.box.top - 0.01
    ):
        return Edge(upper.id, lower.id, "inside", 1.0)
    if lower.box.covers(center)[0] and upper.box.bottom > lower.box.center[2]:
        confidence = _ramp(abs(upper.box.bottom - lower.box.top), RESTING_GAP_M)
        return Edge(upper.id, lower.id, "on", confidence)
    return None


def _ramp(value: float, sure_and_zero: tuple[float, float]) -> float:
    return float(np.interp(value, sure_and_zero, (1.0, 0.0)))
