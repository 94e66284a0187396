"""Spatial relations between boxes, each with a confidence."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.graph import ROBOT_FRAME, USER_FRAME, Edge, Node

WEAKEST_EDGE = 0.25
# Confidence is 1 at the first value, 0 at the second and linear between.
NEXT_TO_GAP_M = (0.06, 0.18)
TOUCHING_GAP_M = (0.004, 0.016)
OFF_AXIS_DEG = (35.0, 75.0)
RESTING_GAP_M = (0.012, 0.03)


def frame_axes(frame: str, user_position: Array) -> tuple[Array, Array]:
    """Unit (left, front) in the base plane. The user faces the base; front is their side."""
    if frame == ROBOT_FRAME:
        return np.array([0.0, 1.0]), np.array([1.0, 0.0])
    heading = np.arctan2(user_position[1], user_position[0])
    front = np.array([np.cos(heading), np.sin(heading)])
    return np.array([front[1], -front[0]]), front


class Relations:
    """Keeps the edges up to date, working out only those of nodes that have changed."""

    def __init__(self, user_position: Array) -> None:
        self._axes = {
            frame: [axis.tolist() for axis in frame_axes(frame, user_position)]
            for frame in (ROBOT_FRAME, USER_FRAME)
        }
        self._nodes: dict[int, Node] = {}
        self._geometric: dict[tuple[int, int], list[Edge]] = {}
        self._weighted: dict[tuple[int, int], list[Edge]] = {}
        self._edges: tuple[Edge, ...] = ()

    def update(self, nodes: Iterable[Node]) -> tuple[Edge, ...]:
        old, new = self._nodes, {node.id: node for node in nodes if not node.held}
        moved = {i for i, node in new.items() if i not in old or old[i].box is not node.box}
        changed = moved | {i for i in new.keys() - moved if old[i].certainty != new[i].certainty}
        self._nodes = new
        if not changed and len(old) == len(new):
            return self._edges
        geometric, weighted = {}, {}
        for pair in combinations(sorted(new), 2):
            first, second = new[pair[0]], new[pair[1]]
            fresh = not moved.isdisjoint(pair)
            geometric[pair] = self._between(first, second) if fresh else self._geometric[pair]
            certainty = min(first.certainty, second.certainty)
            if changed.isdisjoint(pair):
                weighted[pair] = self._weighted[pair]
            elif certainty == 1:
                weighted[pair] = geometric[pair]
            else:
                weighted[pair] = [
                    replace(e, confidence=e.confidence * certainty) for e in geometric[pair]
                ]
        self._geometric, self._weighted = geometric, weighted
        self._edges = tuple(edge for edges in weighted.values() for edge in edges)
        return self._edges

    def _between(self, first: Node, second: Node) -> list[Edge]:
        return [
            edge for edge in self._all_between(first, second) if edge.confidence >= WEAKEST_EDGE
        ]

    def _all_between(self, first: Node, second: Node) -> Iterator[Edge]:
        x, y, z = (first.box.center - second.box.center).tolist()
        reach = (math.hypot(*first.box.size[:2]) + math.hypot(*second.box.size[:2])) / 2
        if math.hypot(x, y) - reach < NEXT_TO_GAP_M[1]:
            gap = first.box.footprint_gap(second.box)
            for upper, lower in ((first, second), (second, first)) if gap == 0 else ():
                if (support := _support(upper, lower)) and support.confidence >= WEAKEST_EDGE:
                    yield support
                    yield Edge(first.id, second.id, "touching", support.confidence)
                    return
            rise = abs(z) - (first.box.size[2] + second.box.size[2]) / 2
            yield Edge(first.id, second.id, "next_to", _ramp(gap, NEXT_TO_GAP_M))
            yield Edge(first.id, second.id, "touching", _ramp(max(gap, rise), TOUCHING_GAP_M))
        for frame, axes in self._axes.items():
            left, front = (x * axis[0] + y * axis[1] for axis in axes)
            for relation, along, across in (("left_of", left, front), ("in_front_of", front, left)):
                # Things above each other are neither left nor in front of each other.
                off_axis = math.degrees(math.atan2(max(abs(across), 0.02), abs(along)))
                source, target = (first, second) if along > 0 else (second, first)
                yield Edge(source.id, target.id, relation, _ramp(off_axis, OFF_AXIS_DEG), frame)


def compute_edges(nodes: Iterable[Node], user_position: Array) -> tuple[Edge, ...]:
    return Relations(user_position).update(nodes)


def _support(upper: Node, lower: Node) -> Edge | None:
    center = upper.box.center[None]
    if (
        lower.cavity
        and lower.cavity.box.covers(center)[0]
        and upper.box.size[:2].prod() < lower.box.size[:2].prod()
        and lower.box.bottom - 0.01 < upper.box.bottom < lower.box.top - 0.01
    ):
        return Edge(upper.id, lower.id, "inside", 1.0)
    overlapping = lower.box.covers(center)[0] or upper.box.covers(lower.box.center[None])[0]
    if overlapping and upper.box.bottom > lower.box.center[2]:
        confidence = _ramp(abs(upper.box.bottom - lower.box.top), RESTING_GAP_M)
        return Edge(upper.id, lower.id, "on", confidence)
    return None


def _ramp(value: float, sure_and_zero: tuple[float, float]) -> float:
    sure, zero = sure_and_zero
    return min(1.0, max(0.0, float(zero - value) / (zero - sure)))
