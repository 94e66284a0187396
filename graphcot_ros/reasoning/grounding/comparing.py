"""Picks among nodes by their own places and sizes: leftmost, second tallest, between, alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.grounding.fits import Fits, contenders, doubted, possible
from graphcot_ros.reasoning.grounding.walking import gap
from graphcot_ros.reasoning.query import SIZES, Constraint
from graphcot_ros.scene.graph import ROBOT_FRAME, USER_FRAME, Node, SceneGraph
from graphcot_ros.scene.relations import frame_axes

SIDE_MARGIN_M = 0.03  # by which "the one on the left" has to lead
RANK_MARGIN_M = 0.005  # the same for "the leftmost"
SIZE_MARGIN = 0.04  # of the size
STACKED_M = 0.012
Values = dict[int, float]  # the greatest comes first


@dataclass(frozen=True)
class Comparer:
    graph: SceneGraph
    crowded: bool
    viewer: str  # where a constraint names none

    def ranked(self, fits: Fits, constraint: Constraint, anchor: Fits, count: int | None) -> Fits:
        """The nth, or the first `count`; with None, all at that end. Ties are all kept."""
        fits = contenders(
            {node: fit for node, fit in fits.items() if len(anchor) > 1 or node not in anchor}
        )
        if len(fits) < max(abs(constraint.nth), 1):
            return {}
        if constraint.by in ("middle", "medium"):
            return self._middle(fits, constraint)
        values = self.values(fits, constraint, anchor)
        ordered = sorted(values.values(), reverse=True)
        margin = SIZE_MARGIN if constraint.by in SIZES else RANK_MARGIN_M
        if count is None:
            high, low = ordered[0], (ordered[0] + ordered[-1]) / 2
        else:
            first = constraint.nth - 1 if constraint.nth > 0 else len(ordered) + constraint.nth
            high, low = ordered[first], ordered[min(first + count, len(ordered)) - 1]
        return {node: fits[node] for node in fits if low - margin < values[node] < high + margin}

    def on_side(self, fits: Fits, sides: Sequence[Constraint], one: bool) -> Fits:
        """Those in that part of the table or, with `one`, the one that is clearly farthest in."""
        for side in (side for side in sides if side.by == "middle"):
            fits = self._middle(contenders(fits), side) if one else self._inner(fits)
        sides = [side for side in sides if side.by != "middle"]
        if not (sides and fits):
            return fits
        each = [self._offsets(fits, side) for side in sides]
        if not one:
            return {n: fit for n, fit in fits.items() if all(o[n] > -RANK_MARGIN_M for o in each)}
        fits = contenders(fits)
        total = {node: sum(offsets[node] for offsets in each) for node in fits}
        best = max(total.values())
        stacked = any(side.by in ("top", "bottom") for side in sides) and self._stacked(fits)
        margin = STACKED_M if stacked else SIDE_MARGIN_M
        chosen = {node: fits[node] for node in fits if total[node] > best - margin}
        lateral = all(side.by in ("left", "right") for side in sides)
        wrong_side = lateral and best < -SIDE_MARGIN_M and len(fits) == 1
        return doubted(chosen) if wrong_side else chosen

    def exceeding(self, fits: Fits, constraint: Constraint, anchor: Fits) -> Fits:
        values = self.values({**fits, **anchor}, constraint, {})
        bar = min((values[node] for node in anchor), default=np.inf)
        margin = SIZE_MARGIN if constraint.by in SIZES else RANK_MARGIN_M
        return {node: fit for node, fit in fits.items() if values[node] > bar + margin}

    def between(self, fits: Fits, anchors: Sequence[Fits], one: bool) -> Fits:
        """The straighter the way from one anchor through it to another, the better."""
        found: Fits = {}
        for node, fit in fits.items():
            here = self._at(node)
            near = [
                sorted((i for i in a if i != node), key=lambda i: np.hypot(*(self._at(i) - here)))[
                    :4
                ]
                for a in anchors
            ]
            pairs = (
                combinations(near[0], 2)
                if len(near) == 1
                else (p for a, b in combinations(near, 2) for p in product(a, b))
            )
            for pair in pairs:
                first, second = (self._toward(node, each) for each in pair)
                lengths = np.linalg.norm(first), np.linalg.norm(second)
                angle = np.degrees(
                    np.arccos(np.clip(first @ second / max(np.prod(lengths), 1e-9), -1, 1))
                )
                straight = (
                    min(fit, float(np.clip((angle - 85) / 60, 0, 1)))
                    if min(lengths) > 0.005
                    else 0.0
                )
                found[node] = max(found.get(node, 0.0), straight)
        best = max(found.values(), default=0.0) or 1.0
        return possible({n: fit * (fit / best if one else 1.0) ** 2 for n, fit in found.items()})

    def alone(self, fits: Fits) -> Fits:
        nodes = self.graph.nodes
        room = {i: min((gap(nodes[i], o) for o in self._nearest(i)), default=1.0) for i in fits}
        return {node: fit for node, fit in fits.items() if room[node] >= 0.7 * max(room.values())}

    def tightest(self, fits: Fits, count: int) -> Fits:
        """The `count` that stand closest together."""
        ids = list(fits)
        points = np.array([self._at(node) for node in ids])
        distances = np.linalg.norm(points[:, None] - points, axis=2)
        groups = np.argsort(distances, axis=1)[:, :count]
        best = min(groups, key=lambda group: distances[np.ix_(group, group)].sum())
        return {ids[index]: fits[ids[index]] for index in best}

    def values(self, fits: Fits, constraint: Constraint, anchor: Fits) -> Values:
        nodes, by = self.graph.nodes, constraint.by
        if by in SIZES:
            return {node: _size(nodes[node].box.size, by) for node in fits}
        if by in ("near", "far"):
            sign = 1 if by == "far" else -1
            return {node: sign * self._distance(node, constraint.viewer, anchor) for node in fits}
        if by in ("top", "bottom") and (self._stacked(fits) or not self.crowded):
            bearing = {edge.target for edge in self.graph.supports} if by == "bottom" else ()
            return {
                i: nodes[i].box.bottom * (1 if by == "top" else -1) + 2 * STACKED_M * (i in bearing)
                for i in fits
            }
        axis = self.axis(by, constraint.viewer or self.viewer)
        return {node: float(self._at(node) @ axis) for node in fits}

    def axis(self, by: str, viewer: str) -> Array:
        # Of things spread flat, "top" is said as of a picture, seen from the arm.
        viewer = "robot" if by in ("top", "bottom") else viewer
        left, front = frame_axes(
            ROBOT_FRAME if viewer == "robot" else USER_FRAME, self.graph.user_position
        )
        toward = -front if viewer == "robot" else front
        return {
            "right": -left,
            "front": toward,
            "bottom": toward,
            "back": -toward,
            "top": -toward,
        }.get(by, left)

    def _offsets(self, fits: Fits, side: Constraint) -> Values:
        """From the line between arm and user, or else from the middle of all things."""
        if side.by in ("left", "right"):
            return self.values(fits, side, {})
        values = self.values(
            dict.fromkeys(self.graph.nodes, 1.0) if side.by not in ("top", "bottom") else fits,
            side,
            {},
        )
        middle = (max(values.values()) + min(values.values())) / 2
        return {node: values[node] - middle for node in fits}

    def _distance(self, node: int, viewer: str, anchor: Fits) -> float:
        nodes = self.graph.nodes
        if anchor:
            return min(
                (gap(nodes[node], nodes[other]) for other in anchor if other != node),
                default=np.inf,
            )
        offset = self._at(node) - (self.graph.user_position if viewer == "user" else 0.0)
        # Across a crowded patch, people judge by rows more than by the straight line.
        rows = abs(offset @ frame_axes(USER_FRAME, self.graph.user_position)[1])
        return float((np.hypot(*offset) + rows) / 2 if self.crowded else np.hypot(*offset))

    def _middle(self, fits: Fits, constraint: Constraint) -> Fits:
        if constraint.by == "middle" and len(fits) > 5:
            centre = np.mean([self._at(node) for node in self.graph.nodes], axis=0)
            off = {node: np.hypot(*(self._at(node) - centre)) for node in fits}
            return {n: fits[n] for n in fits if off[n] < min(off.values()) + SIDE_MARGIN_M}
        ways = ("big",) if constraint.by == "medium" else ("left", "front", "top")
        rows = [self.values(fits, Constraint("rank", by=by), {}) for by in ways]  # type: ignore[arg-type]
        # Left to right, unless they plainly line up another way.
        spreads = [np.ptp(list(row.values()) or [0]) * (2 if row is rows[0] else 1) for row in rows]
        row = rows[int(np.argmax(spreads))]
        ordered = sorted(fits, key=row.__getitem__)
        return {
            node: fits[node] for node in ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1]
        }

    def _inner(self, fits: Fits) -> Fits:
        across = self.values(
            dict.fromkeys(self.graph.nodes, 1.0), Constraint("rank", by="left"), {}
        )
        reach = max(map(abs, across.values()), default=0.0)
        return {node: fit for node, fit in fits.items() if abs(across[node]) <= reach / 2}

    def _stacked(self, fits: Fits) -> bool:
        return bool(np.ptp([self.graph.nodes[node].box.bottom for node in fits] or [0]) > STACKED_M)

    def _nearest(self, node: int) -> list[Node]:
        others = sorted(
            self.graph.nodes.keys() - {node},
            key=lambda i: np.hypot(*(self._at(i) - self._at(node))),
        )
        return [self.graph.nodes[other] for other in others[:4]]

    def _toward(self, node: int, other: int) -> Array:
        """Level, unless the two are in one stack."""
        offset = self.graph.nodes[other].box.center - self.graph.nodes[node].box.center
        stacked = self.graph.nodes[other].box.footprint_gap(self.graph.nodes[node].box) == 0
        return np.asarray(offset * (1, 1, stacked))

    def _at(self, node: int) -> Array:
        return self.graph.nodes[node].box.center[:2]


def _size(size: Array, by: str) -> float:
    """Its logarithm, so that a margin is a share."""
    low, middle, high = np.log(np.sort(size) + 1e-4)
    footprint = np.log(size[:2] + 1e-4)
    lying = size[2] < size[:2].max() / 2
    measures = {
        ("big", "small"): (low + middle + high) / 3,
        ("tall", "short"): np.log(size[2] + 1e-4),
        ("long", "stubby"): high,
        ("wide", "narrow"): footprint.min() if lying else footprint.max(),
        ("thick", "thin"): low,
    }
    if by == "short" and high > middle + 1 and lying:
        return float(-high)  # a short pencil is not a flat one
    return next(
        (float(v if by == pair[0] else -v) for pair, v in measures.items() if by in pair), 0.0
    )
