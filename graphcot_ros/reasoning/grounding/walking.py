"""Keeps the nodes that stand in a relation to others, reading one edge at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.grounding.fits import Fits, possible
from graphcot_ros.reasoning.query import Constraint
from graphcot_ros.scene.graph import ROBOT_FRAME, USER_FRAME, Edge, Node

INDIRECT = 0.55  # "on the plate", said of what is on something on the plate
# "The pen left of the stapler" is one this near it, and not another that much farther off.
ADJACENT_M, LEEWAY_M = 0.1, 0.2
DIRECTIONS = ("left_of", "right_of", "in_front_of", "behind")
Path = tuple[Edge, ...]


def stored_relation(relation: str, viewer: str) -> tuple[str, str]:
    """The graph's relation and frame. In speech, "in front of" is on the viewer's side."""
    if viewer != "robot":
        return relation, USER_FRAME
    return {"in_front_of": "behind", "behind": "in_front_of"}.get(relation, relation), ROBOT_FRAME


def gap(first: Node, second: Node) -> float:
    """Between footprints. Centres count a little, so that it also orders things that touch."""
    apart = float(np.hypot(*(first.box.center - second.box.center)[:2]))
    return 0.7 * first.box.footprint_gap(second.box) + 0.3 * max(apart - _girth(first, second), 0)


@dataclass(frozen=True)
class Walker:
    chain: Chain
    crowded: bool

    def related(
        self,
        fits: Fits,
        constraint: Constraint,
        anchors: Sequence[tuple[Fits, int]],
        viewer: str,
        one: bool,
    ) -> Fits:
        """Each anchor comes with how many of it there have to be. With `one`, nearer is better."""
        nodes, kind = self.chain.graph.nodes, constraint.kind
        if kind in ("above", "below"):
            found = self._hold(fits, "on" if kind == "above" else "under", anchors, viewer)
            if found or not self.crowded:
                return possible({node: fit for node, (fit, _) in found.items()})
            # Of things spread flat, people speak as of a picture, seen from the arm.
            kind, viewer = "behind" if kind == "above" else "in_front_of", "robot"
        found = self._hold(
            fits, "next_to" if kind in ("near", "surrounded") else kind, anchors, viewer
        )
        by_nearness = kind in ("next_to", "near", "touching", "surrounded")
        if constraint.directly and kind not in DIRECTIONS:
            found = {node: link for node, link in found.items() if link[0] != INDIRECT} or found
        if one and found and (by_nearness or kind in DIRECTIONS):
            strict = by_nearness or constraint.directly
            gaps = {
                node: max(gap(nodes[node], nodes[o]) for o in others)
                for node, (_, others) in found.items()
            }
            least = min(
                gaps[node]
                for node in found
                if found[node][0] >= 0.6 * max(f for f, _ in found.values())
            )
            if strict or least < ADJACENT_M:
                slack = {
                    n: 0.9 * nodes[n].box.size[:2].min() + 0.005 if strict else LEEWAY_M
                    for n in found
                }
                return possible(
                    {
                        n: fit * min(1, 1 - (gaps[n] - least) / slack[n])
                        for n, (fit, _) in found.items()
                    }
                )
        return possible({node: fit for node, (fit, _) in found.items()})

    def _hold(
        self, fits: Fits, relation: str, anchors: Sequence[tuple[Fits, int]], viewer: str
    ) -> dict[int, tuple[float, list[int]]]:
        """For each node of which it holds: how surely, and toward which nodes."""
        nodes, found = self.chain.graph.nodes, {}
        for node, fit in fits.items():
            used: list[tuple[float, int, Path]] = []
            for anchor, count in anchors:
                links = [
                    (min(sure, weight * min(edge.confidence for edge in path)), other, path)
                    for other, sure in anchor.items()
                    for weight, path in self._paths(node, relation, other, viewer)
                ]
                if len(links) < count:
                    break
                links.sort(
                    key=lambda link: (
                        -round(link[0], 1),
                        np.linalg.norm(nodes[node].box.center - nodes[link[1]].box.center),
                    )
                )
                used += links[:count]
            else:
                found[node] = min(fit, *(link[0] for link in used)), [link[1] for link in used]
                for edge in (edge for link in used for edge in link[2]):
                    self.chain.read(edge)
        return found

    def _paths(
        self, node: int, relation: str, other: int, viewer: str
    ) -> Iterator[tuple[float, Path]]:
        graph = self.chain.graph
        if relation in ("on", "inside", "under", "holding"):
            upper, lower = (node, other) if relation in ("on", "inside") else (other, node)
            if path := graph.way_down(upper, lower):
                last = path[-1].relation
                # "On the tray" and "in the tray" are both said. In a box is in it at any depth.
                exact = (
                    last == relation or relation == "holding" or (relation, last) == ("under", "on")
                )
                direct = len(path) == 1 or last == "inside"
                if exact or relation != "under":
                    yield (1.0 if exact and direct else INDIRECT), path
            return
        stored, frame = stored_relation(relation, viewer)
        if edge := graph.edge(node, stored, other, frame):
            yield 1.0, (edge,)


def _girth(first: Node, second: Node) -> float:
    return float(first.box.size[:2].mean() + second.box.size[:2].mean()) / 2
