"""Scores from 0 to 1 for how well places in a crowd fit words of place.

Lengths are in spacings, the usual distance between neighbours, so the size of things drops out.
A set of nodes is a row of booleans, and a single node is a set of one.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.graph import SceneGraph

Sets = NDArray[np.bool_]  # (sets, nodes)

SMALLEST_SPACING_M = 0.01
REACH = {"touching": 0.6, "next_to": 1.4, "near": 2.5}  # the gap at which the word half fits
DIRECTION_REACH = 3.0
NEARER = 0.25  # a candidate that much farther from a landmark than another fits 1/e as well
CLOSE = 0.4  # a gap up to which a relation holds in full
FADING = 2.0  # with each such gap beyond that, it holds 1/e as well
OUTDONE = 0.08  # what is left of a true relation that holds better of another candidate
OFF_AXIS_DEG, BENT_DEG = 50.0, 60.0  # at which a direction, or "between", half fits
ASLANT = 0.8  # the gap that lying at OFF_AXIS_DEG is as bad as
DETOUR = 0.6  # as NEARER, for the way from one landmark through a candidate to another
TIED = 0.5  # of the lead; within it, two are seen as level
MOST_FLANKING = 6  # landmarks that are tried on each side of a candidate


class Layout:
    def __init__(self, graph: SceneGraph) -> None:
        self.ids = list(graph.nodes)
        boxes = [node.box for node in graph.nodes.values()]
        centers = np.array([box.center for box in boxes])
        apart = np.linalg.norm(centers[:, None] - centers, axis=2)
        self.spacing = max(float(np.median(np.sort(apart)[:, 1])), SMALLEST_SPACING_M)
        self.points = centers[:, :2] / self.spacing
        # Between discs, since the gap between boxes would favour diagonal neighbours.
        radii = np.array([box.size[:2].mean() / 2 for box in boxes])
        self.gaps = np.maximum(apart - radii[:, None] - radii, 0) / self.spacing
        self.distances = apart / self.spacing

    def vector(self, values: Mapping[int, float]) -> Array:
        return np.array([values.get(node, 0.0) for node in self.ids])

    def gaps_between(self, sets: Sets, others: Sets) -> Array:
        """Halfway between the nearest member's and the mean. Infinite where two sets overlap."""
        nearest = _least(_least(self.gaps, others).T, sets).T
        mean = mean_over(sets, mean_over(others, self.gaps).T)
        return np.asarray(np.where(sets @ others.T, np.inf, (nearest + mean) / 2))

    def beside(self, sets: Sets, weights: Array, landmarks: Sets, relation: str) -> Array:
        """For each set and landmark."""
        gaps = self.gaps_between(sets, landmarks)
        return np.asarray(within(gaps / REACH[relation]) * _against_rivals(gaps, weights))

    def toward(self, sets: Sets, weights: Array, landmarks: Sets, axis: Array) -> Array:
        """For each set and landmark: that it is the next one along the axis."""
        offsets = mean_over(sets, self.points)[:, None] - mean_over(landmarks, self.points)
        aslant = _angle(offsets, axis) / OFF_AXIS_DEG
        gaps = self.gaps_between(sets, landmarks)
        costs = np.where(aslant < 90 / OFF_AXIS_DEG, gaps + ASLANT * aslant**2, np.inf)
        fits = within(aslant) * within(gaps / DIRECTION_REACH)
        return np.asarray(fits * _against_rivals(costs, weights))

    def between(self, sets: Sets, ends: Sequence[tuple[Sets, Array]]) -> Array:
        """The straighter and shorter the way from one end through it to the other, the better."""
        here, rows = mean_over(sets, self.points), np.arange(len(sets))[:, None]
        tried = []
        for members, weights in ends:
            gaps = self.gaps_between(sets, members)
            picks = np.argsort(gaps - np.log(weights + 1e-9))[:, :MOST_FLANKING]
            offsets = mean_over(members, self.points)[picks] - here[:, None]
            tried.append((picks, offsets, gaps[rows, picks], weights[picks]))
        (picks, offsets, gaps, weights), (picks_2, offsets_2, gaps_2, weights_2) = tried
        distinct = ~(ends[0][0] @ ends[1][0].T)[picks[:, :, None], picks_2[:, None]]
        bend = _angle(offsets[:, :, None], -offsets_2[:, None])
        way = np.sqrt(2) * np.hypot(gaps[:, :, None], gaps_2[:, None])  # the sum, if they are alike
        fits = distinct * within(bend / BENT_DEG) * weights[:, :, None] * weights_2[:, None]
        merits = fits * np.exp(-way / DETOUR)
        best = merits.max() or 1.0
        plausible = fits * within(way / (2 * DIRECTION_REACH))
        return np.asarray((plausible * (OUTDONE + (1 - OUTDONE) * merits / best)).max(axis=(1, 2)))

    def amid(self, sets: Sets, kinds: Sequence[tuple[Array, int]]) -> Array:
        """That so many of each kind are close by, and on all sides of it."""
        here, rows = mean_over(sets, self.points), np.arange(len(sets))[:, None]
        gaps = np.where(sets, np.inf, _least(self.gaps, sets).T)
        scores, directions = np.ones(len(sets)), []
        for weights, count in kinds:
            fits = weights * within(gaps / REACH["next_to"]) * np.exp(-gaps / DIRECTION_REACH)
            picks = np.argsort(-fits)[:, :count]
            scores *= fits[rows, picks].mean(axis=1)
            directions.append(_unit(self.points[picks] - here[:, None]))
        lopsided = np.linalg.norm(np.concatenate(directions, axis=1).mean(axis=1), axis=1)
        return np.asarray(scores * (1 - lopsided))


def nth_chance(values: Array, rivals: Array, nth: int, lead: float) -> Array:
    """That each is seen as the nth greatest, where each rival counts with its weight.

    Two that differ by much less than `lead` are in no order, and neither is the nth.
    """
    ahead = (values - values[:, None]) * np.sign(nth) / lead
    before, after = rivals * rising(ahead - TIED), 1 - rivals * rising(ahead + TIED)
    np.fill_diagonal(before, 0.0)
    np.fill_diagonal(after, 1.0)
    chances = np.zeros((len(values), abs(nth)))  # of so many coming before it
    chances[:, 0] = 1.0
    for rival in np.flatnonzero(rivals > 1e-3):
        passed = chances[:, :-1] * before[:, rival, None]
        chances *= after[:, rival, None]
        chances[:, 1:] += passed
    return chances[:, -1]


def mean_over(sets: Sets, values: Array) -> Array:
    return np.asarray((sets / sets.sum(axis=1, keepdims=True)) @ values)


def rising(values: Array) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(values))


def within(ratios: Array) -> Array:
    """Near 1 below a ratio of 1, and soon near 0 above it."""
    return np.asarray(1 / (1 + ratios**4))


def _against_rivals(costs: Array, weights: Array) -> Array:
    """A landmark is named for what is closest to it."""
    merits = np.exp(-costs / NEARER)
    best = (merits * weights[:, None]).max(axis=0) / weights.max()
    rivalled = OUTDONE + (1 - OUTDONE) * np.minimum(merits / (best + 1e-300), 1)
    return np.asarray(rivalled * np.exp(-np.maximum(costs - CLOSE, 0) / FADING))


def _least(values: Array, sets: Sets) -> Array:
    return np.stack([values[:, members].min(axis=1) for members in sets], axis=1)


def _unit(vectors: Array) -> Any:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _angle(first: Array, second: Array) -> Any:
    return np.degrees(np.arccos(np.clip((_unit(first) * _unit(second)).sum(axis=-1), -1, 1)))
