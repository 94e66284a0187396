"""Scores every candidate in a crowd on all that was said of it, as seen from one side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from msgspec.structs import replace

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.grounding.candidates import SIDE_OF, Candidates, softened
from graphcot_ros.reasoning.grounding.fits import RIVAL, Fits
from graphcot_ros.reasoning.grounding.groups import as_sets, find_groups, neighbour_groups
from graphcot_ros.reasoning.grounding.layout import (
    REACH,
    Layout,
    mean_over,
)
from graphcot_ros.reasoning.grounding.standing import Standing, View, can_rank
from graphcot_ros.reasoning.query import TABLE, Constraint, Reference

MIXED = 0.3  # that "the green one in the group of five" is with other colours
LOOSE = 0.7  # a set that is picked out by its side or rank, and need not lie close together
SCATTERED = 0.35  # that "two red blocks" are any two around a candidate
WELL_SURROUNDED = 0.3  # a score that few things in a crowd exceed
UNCOUNTED = 3  # neighbours that "surrounded by red blocks" takes
# Of things spread flat, people speak as of a picture, seen from the arm.
PICTURED = {"above": "behind", "below": "in_front_of", "under": "in_front_of"}
_STACKED = {"above": "on", "below": "under"}
_RELATION_TO = {side: kind for kind, side in SIDE_OF.items()} | {
    "top": "above",
    "bottom": "below",
    "middle": "surrounded",
}


@dataclass
class Weigher:
    view: View
    exactly: Callable[[Reference, str, bool], Fits]  # given the kind, and whether it is a landmark
    understood: bool = True  # false once something said has had to be left out
    all_there: bool = True  # false once a landmark was not found

    @property
    def layout(self) -> Layout:
        return self.view.layout

    def weigh(
        self, reference: Reference, kind: str, landmark: bool = False, among: Array | None = None
    ) -> Candidates:
        """`kind` is the noun that "one" stands for."""
        named, constraints = self._named(reference, kind, landmark)
        named = named if among is None else named * among
        kind = kind if reference.noun in ("", "one") or not named.any() else self._kind(named)
        found = self._sets(reference, named, constraints)
        if not len(found.sets):
            return found
        for unwanted in reference.excluded:
            ruled_out = self.weigh(replace(unwanted, count=0, quantity="the"), kind, among=named)
            fits = ruled_out.scores @ ruled_out.sets
            found.scores *= 1 - np.minimum(mean_over(found.sets, fits) / RIVAL, 1)
        groups, constraints = self._groups(reference, named, constraints, kind)
        related = np.ones(len(found.sets))
        for constraint in (each for each in constraints if each.anchors and each.kind != "rank"):
            related *= softened(self._related(found, constraint, kind))
        orders = [each for each in constraints if each.kind == "rank" or not each.anchors]
        if len(orders) < len(constraints):  # "the first one behind it" is the next one
            orders = [each for each in orders if each != Constraint("rank", viewer=each.viewer)]
        self.understood &= all(map(can_rank, orders))
        standing = Standing(
            self.view,
            found.sets,
            list(filter(can_rank, orders)),
            reference.quantity == "the",
            cache(lambda anchor: self.landmarks(anchor, kind)),
        )
        if groups is None:
            found.scores *= related * standing.scores(found.scores, related, None)
            return found
        in_groups = np.zeros(len(found.sets))
        for group, fit in groups.likeliest():
            if (inside := ~(found.sets & ~group).any(axis=1)).any():
                placed = standing.scores(found.scores * inside, related, group)
                in_groups = np.maximum(in_groups, fit * inside * placed)
        found.scores *= related * in_groups
        return found

    def landmarks(self, anchor: Reference, kind: str) -> Candidates | None:
        found = self.weigh(anchor, kind, landmark=True)
        self.all_there &= bool(found.scores.any())
        return found if found.scores.any() else None

    def _kind(self, named: Array) -> str:
        return self.view.comparer.graph.nodes[self.layout.ids[named.argmax()]].label

    def _named(
        self, reference: Reference, kind: str, landmark: bool
    ) -> tuple[Array, list[Constraint]]:
        """What fits the head and the constraints that are no matter of degree; and the others."""
        head = head_of(reference)
        named, left = self.layout.vector(self.exactly(head, kind, landmark)), []
        for constraint in reference.constraints:
            if is_graded(constraint) and constraint.kind not in PICTURED:
                left.append(constraint)
                continue
            stacked = replace(constraint, kind=_STACKED.get(constraint.kind, constraint.kind))
            flat = constraint.kind in PICTURED and not self.view.comparer.graph.supports
            fits = (
                {} if flat else self.exactly(replace(head, constraints=(stacked,)), kind, landmark)
            )
            if fits:
                named = np.minimum(named, self.layout.vector(fits))
            elif constraint.kind in PICTURED:
                left.append(replace(constraint, kind=PICTURED[constraint.kind], viewer="robot"))
            elif _is_in_several(constraint):
                left.append(replace(constraint, kind="among"))
            else:
                self.understood = False
        return named, left

    def _sets(
        self, reference: Reference, named: Array, constraints: Sequence[Constraint]
    ) -> Candidates:
        if not _is_several(reference):
            return Candidates(np.eye(len(named), dtype=bool)[named > 0], named[named > 0])
        count = reference.count
        groups = find_groups(self.layout.distances, named, count)
        for each in constraints if groups else ():
            if each.kind not in ("side", "rank") or each.anchors or each.by in ("", "middle"):
                continue
            ordered = [i for i in np.argsort(-self.view.values(each, named)).tolist() if named[i]]
            if each.kind == "rank" and count:
                chosen = frozenset(ordered[:count])
            else:
                on_side = self.view.on_side(each) > 0.5
                chosen = frozenset(i for i in ordered if on_side[i])
            if len(chosen) > 1 and count in (0, len(chosen)):
                groups[chosen] = max(groups.get(chosen, 0.0), LOOSE)
        if count and reference.quantity == "any":  # "touching two red ones", one on each side
            for chosen in neighbour_groups(self.layout.distances, named, count):
                groups[chosen] = max(groups.get(chosen, 0.0), SCATTERED)
        sets, fits = as_sets(groups, len(named))
        return Candidates(sets, fits * mean_over(sets, named))

    def _groups(
        self, reference: Reference, named: Array, constraints: list[Constraint], kind: str
    ) -> tuple[Candidates | None, list[Constraint]]:
        """The groups that it is said to be one of, and the constraints that are left."""
        said = [each for each in constraints if each.kind == "among"]
        left = [each for each in constraints if each.kind != "among"]
        found = None
        for among in said:
            anchor = among.anchors[0]
            plain = not (anchor.colors or anchor.count or anchor.constraints or anchor.pronoun)
            if plain and anchor.noun in ("", "one", kind):  # "of all the blocks"
                continue
            # "In the middle of the other four" makes five.
            anchor = replace(anchor, count=anchor.count + bool(anchor.count and anchor.other))
            anchor = replace(anchor, quantity="the") if anchor.count else anchor
            groups = self.landmarks(anchor, kind)
            if groups and reference.colors and not anchor.colors:
                alike = self.weigh(replace(anchor, colors=reference.colors), kind, landmark=True)
                groups = Candidates(
                    np.concatenate([alike.sets, groups.sets]),
                    np.concatenate([alike.scores, MIXED * groups.scores]),
                )
            if groups and not (groups.sets @ named).any():  # a red one "in the middle of" blue ones
                side = next((c for c in left if c.kind == "side" and c.by in _RELATION_TO), None)
                relation = _RELATION_TO[side.by] if side else "next_to"
                beside = replace(among, kind=PICTURED.get(relation, relation))
                beside = replace(beside, viewer="robot") if relation in PICTURED else beside
                left = [*(each for each in left if each is not side), beside]
            elif groups and found:
                shared = mean_over(found.sets, groups.sets.T * groups.scores)
                found.scores = found.scores * shared.max(axis=1)
            else:
                found = groups or found
        return found, left

    def _related(self, found: Candidates, constraint: Constraint, kind: str) -> Array:
        layout, relation, anchors = self.layout, constraint.kind, constraint.anchors
        if relation == "between" and len(anchors) == 1 and anchors[0].count <= 2:
            anchors = (_singly(anchors[0]),) * 2
        encircled = relation == "surrounded" or (relation == "between" and len(anchors) != 2)
        each = [self.landmarks(_singly(a) if encircled else a, kind) for a in anchors]
        landmarks = [candidates for candidates in each if candidates]
        scores = np.ones(len(found.sets))
        if len(landmarks) < len(anchors) or not found.scores.any():
            return scores
        if encircled:
            counts = [a.count or (UNCOUNTED if a.quantity == "all" else 1) for a in anchors]
            weights = [each.scores @ each.sets for each in landmarks]
            scores = layout.amid(found.sets, list(zip(weights, counts, strict=True)))
            return scores / max(float(scores.max()), WELL_SURROUNDED)
        if relation == "between":
            power = 0.5 if anchors[0] == anchors[1] else 1.0  # one description counts once
            return layout.between(found.sets, [(e.sets, e.scores**power) for e in landmarks])
        viewer = constraint.viewer or self.view.comparer.viewer
        for candidates in landmarks:
            if relation in SIDE_OF:
                axis = self.view.comparer.axis(SIDE_OF[relation], viewer)
                fits = layout.toward(found.sets, found.scores, candidates.sets, axis)
            else:
                fits = layout.beside(found.sets, found.scores, candidates.sets, relation)
            fits = fits * candidates.scores
            scores *= fits.max(axis=1)
            found.related.append((relation, viewer, candidates, fits.argmax(axis=1).tolist()))
        return scores


def is_graded(constraint: Constraint) -> bool:
    """Whether it is true of things in a crowd only more or less."""
    if any(anchor.noun == TABLE.noun for anchor in constraint.anchors):
        return False
    if constraint.kind == "among":
        return len(constraint.anchors) == 1
    return constraint.kind in ("side", "rank", "alone") or (
        bool(constraint.anchors)
        and constraint.kind in (*REACH, *SIDE_OF, *PICTURED, "between", "surrounded")
    )


def head_of(reference: Reference) -> Reference:
    return replace(reference, constraints=(), excluded=(), quantity="all", count=0)


def _is_several(reference: Reference) -> bool:
    return reference.count > 1 or reference.quantity == "all" or reference.pronoun == "them"


def _is_in_several(constraint: Constraint) -> bool:
    """ "In the green blocks" and "from the five" name a group, if they name no container."""
    anchors = constraint.anchors
    return constraint.kind in ("inside", "on") and len(anchors) == 1 and _is_several(anchors[0])


def _singly(reference: Reference) -> Reference:
    """Any one of those that it names."""
    return replace(reference, count=0, quantity="any") if _is_several(reference) else reference
