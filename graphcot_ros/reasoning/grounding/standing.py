"""Scores candidates in a crowd against each other: on the left, third nearest, in the middle."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.grounding.candidates import Candidates, softened
from graphcot_ros.reasoning.grounding.comparing import SIZE_MARGIN, Comparer
from graphcot_ros.reasoning.grounding.layout import (
    Layout,
    Sets,
    mean_over,
    nth_chance,
    rising,
    within,
)
from graphcot_ros.reasoning.query import SIZES, Constraint, Reference

# In spacings:
RANK_LEAD = 0.15  # by which "the leftmost" is seen to lead
SIDE_LEAD = 0.8  # the same for "the one on the left"
MIDDLE_LEAD = 0.3
SIDE_BLUR = 0.8  # of the line between left and right
MIDDLE_REACH = 1.6
NARROWS = 0.35  # that what is said beside a superlative narrows the field, and not just confirms
OF_ITS_KIND = 0.2  # that a bare "middle" is that of its kind, and not of the table


@dataclass(frozen=True)
class View:
    """The crowd, as one viewer sees it."""

    layout: Layout
    comparer: Comparer

    def values(self, constraint: Constraint, named: Array) -> Array:
        """Of each named node, in spacings or as the logarithm of a size."""
        fits = {node: 1.0 for node, fit in zip(self.layout.ids, named, strict=True) if fit}
        values = self.layout.vector(self.comparer.values(fits, constraint, {}))
        return np.asarray(values / (1.0 if constraint.by in SIZES else self.layout.spacing))

    def on_side(self, side: Constraint) -> Array:
        """That each node is in that half of the table."""
        values = self.values(side, np.ones(len(self.layout.ids)))
        middle = (values.max() + values.min()) / 2
        # Left begins at the line between arm and user, or at the crowd's own middle.
        borders = (0.0, middle) if side.by in ("left", "right") else (middle,)
        return np.asarray(np.mean([rising((values - at) / SIDE_BLUR) for at in borders], axis=0))


@dataclass(frozen=True)
class Standing:
    view: View
    sets: Sets
    constraints: Sequence[Constraint]  # sides, and ranks that `can_rank` allows
    unique: bool  # so "on the left" also means farther left than the others
    landmarks: Callable[[Reference], Candidates | None]

    def scores(self, named: Array, related: Array, group: Sets | None) -> Array:
        """Given how well each set fits the head and the relations, and the group it is one of."""
        view, sets = self.view, self.sets
        middle = any(each.by == "middle" for each in self.constraints)
        others = [each for each in self.constraints if each.by != "middle"]
        sides = [each for each in others if each.kind == "side"]
        ranks = [each for each in others if each.kind != "side"]
        of_group = group is not None and not ranks  # "on the left" is then the group's left
        on_side = np.ones(len(sets))
        for side in () if of_group else sides:
            on_side *= softened(mean_over(sets, view.on_side(side)))
        narrowed, present = _scaled(named * related * on_side), named @ sets
        # "The third on the left" may count those on the right too.
        rivals, scores = (named + _scaled(named * on_side)) / 2, on_side
        for rank in ranks:
            chances = [
                fit * _nth(values, rank.nth, _lead(rank), rivals, narrowed)
                for fit, values in self._orders(rank, present)
            ]
            best = np.max(chances or [np.ones(len(sets))], axis=0)
            # A thing can be by itself without being the most so.
            scores = scores * (np.sqrt(best) if rank.kind == "alone" else best)
        if middle:
            scores = scores * self._central(named, on_side, narrowed, group, bool(sides))
        if sides and (of_group or (self.unique and not ranks and not middle)):
            values = np.sum([mean_over(sets, view.values(s, present)) for s in sides], axis=0)
            lead = MIDDLE_LEAD if of_group else SIDE_LEAD
            leads = softened(nth_chance(values, narrowed, 1, lead))
            scores = scores * (np.sqrt(leads) if middle else leads)
        return scores

    def _orders(self, rank: Constraint, present: Array) -> Iterator[tuple[float, Array]]:
        """The values that the sets may be ranked by, each with how likely it is meant."""
        layout, sets = self.view.layout, self.sets
        if rank.kind == "alone":
            yield 1.0, np.where(sets, np.inf, mean_over(sets, layout.gaps)).min(axis=1)
        elif not rank.anchors:
            yield 1.0, mean_over(sets, self.view.values(rank, present))
        elif found := self.landmarks(rank.anchors[0]):
            for landmark, fit in found.likeliest():
                gaps = layout.gaps_between(sets, landmark[None])[:, 0]
                yield fit, np.where(np.isinf(gaps), -1e3, gaps if rank.by == "far" else -gaps)

    def _central(
        self, named: Array, on_side: Array, narrowed: Array, group: Sets | None, sided: bool
    ) -> Array:
        points = self.view.layout.points
        here = mean_over(self.sets, points)

        def around(center: Array) -> Array:
            off = np.linalg.norm(here - center, axis=1)
            return _nth(-off, 1, MIDDLE_LEAD, named, narrowed) * within(off / MIDDLE_REACH)

        if group is not None:
            return around(points[group].mean(axis=0))
        of_table = around((points.mean(axis=0) + (points.min(axis=0) + points.max(axis=0)) / 2) / 2)
        of_kind = around(np.average(here, axis=0, weights=named * on_side + 1e-9))
        share = 1 - OF_ITS_KIND if sided else OF_ITS_KIND
        return np.maximum((1 - share) * of_table, share * of_kind) / max(share, 1 - share)


def _lead(rank: Constraint) -> float:
    return MIDDLE_LEAD if rank.kind == "alone" else SIZE_MARGIN if rank.by in SIZES else RANK_LEAD


def can_rank(rank: Constraint) -> bool:
    """Not where it was left unsaid which way to count."""
    if rank.anchors:
        return rank.by in ("near", "far") and len(rank.anchors) == 1 and rank.nth != 0
    return rank.kind == "alone" or (rank.by not in ("", "medium") and rank.nth != 0)


def _nth(values: Array, nth: int, lead: float, named: Array, narrowed: Array) -> Array:
    of_all, of_narrowed = (nth_chance(values, each, nth, lead) for each in (named, narrowed))
    return softened((1 - NARROWS) * of_all + NARROWS * of_narrowed)


def _scaled(scores: Array) -> Array:
    return scores / max(float(scores.max()), 1e-9)
