"""Finds what a reference refers to, using only the graph's nodes and edges."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.grounding.comparing import Comparer
from graphcot_ros.reasoning.grounding.crowd import is_crowded, is_placed, pick_out, viewers
from graphcot_ros.reasoning.grounding.fits import SURE, Fits, contenders, doubted, possible
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.grounding.naming import Namer
from graphcot_ros.reasoning.grounding.walking import INDIRECT, Walker
from graphcot_ros.reasoning.grounding.wording import constraint_words, head_words
from graphcot_ros.reasoning.query import TABLE, Constraint, Reference
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.vocabulary import load_vocabulary

POINTING_CONE_DEG = 25.0
POINTING_SPREAD_DEG = 6.0


@dataclass(frozen=True)
class Focus:
    """What the conversation has been about."""

    referents: tuple[int, ...] = ()  # "it" and "them"
    noun: str = ""  # "one"
    there: int | None = None
    spoken_of: frozenset[int] = frozenset()  # which "the other" is not


@dataclass
class Grounder:
    chain: Chain
    meaning: Meaning
    memory: Memory
    focus: Focus = field(default_factory=Focus)
    viewer: str = "user"  # where none is named
    of_landmarks: bool = False

    @property
    def graph(self) -> SceneGraph:
        return self.chain.graph

    @cached_property
    def crowded(self) -> bool:
        return is_crowded(self.graph)

    @property
    def namer(self) -> Namer:
        return Namer(self.graph, self.meaning, self.crowded, self.of_landmarks)

    def find(self, reference: Reference) -> Fits:
        """A bare "left" is the speaker's, except in a crowd."""
        if not self.crowded:
            fits = self._find(reference, None, self.focus.noun)
        elif is_placed(reference):
            fits = pick_out(self.chain, reference, self.focus.noun, self._exactly)
        else:
            fits = self._from_either_side(reference)
        return (
            self._pointed_at(fits) if reference.quantity == "the" and not reference.count else fits
        )

    def nearly(self, reference: Reference) -> Fits:
        """In a crowd: what fits all but one of the things said, which then has to be confirmed."""
        constraints, found = reference.constraints, Fits()
        for index in range(len(constraints)) if self.crowded else ():
            fewer = Reference(
                reference.noun, reference.colors, constraints[:index] + constraints[index + 1 :]
            )
            found |= doubted(contenders(self.find(fewer)))
        return found

    def within(self, reference: Reference, among: Fits) -> Fits:
        return self._find(reference, among, "")

    def _exactly(self, reference: Reference, kind: str, landmark: bool) -> Fits:
        return replace(self, of_landmarks=landmark)._find(reference, None, kind)

    def _from_either_side(self, reference: Reference) -> Fits:
        """Where it matters whose left is meant, that has to be asked."""
        views = [
            replace(self, viewer=viewer)._find(reference, None, self.focus.noun)
            for viewer, likelihood in viewers(reference).items()
            if likelihood == 1
        ]
        first, last = views[0] or views[-1], views[-1] or views[0]
        if contenders(first).keys() == contenders(last).keys():
            return first
        agreed = {node: min(fit, last[node]) for node, fit in first.items() if node in last}
        return doubted(first | last) | (agreed if reference.quantity == "any" else {})

    def _find(self, reference: Reference, among: Fits | None, kind: str) -> Fits:
        """`kind` is the noun that "one" stands for."""
        fits = self._named(reference, among, kind)
        kind = reference.noun if reference.noun != "one" else kind
        one = reference.quantity == "the" and not reference.count
        ranks, sides = ([c for c in reference.constraints if c.kind == k] for k in ("rank", "side"))
        for constraint in sorted(reference.constraints, key=lambda each: each.kind != "among"):
            if constraint.kind not in ("rank", "side") and fits:
                fits = self._constrained(fits, constraint, kind, one and not ranks)
        for unwanted in reference.excluded if fits else ():
            ruled_out = self._find(unwanted, fits, kind)
            vague = unwanted.constraints and all(
                c.kind not in ("rank", "side") for c in unwanted.constraints
            )
            fits = {
                i: fit for i, fit in fits.items() if ruled_out.get(i, 0) < (SURE if vague else 0.1)
            }
        comparer = Comparer(self.graph, self.crowded, self.viewer)
        if sides and fits:
            narrowed = comparer.on_side(fits, sides, one and (not ranks or sides[0].by == "middle"))
            # Beside a rank, or for "the two on the left", a side is only a rough hint.
            if reference.count > len(narrowed):
                narrowed = comparer.ranked(fits, sides[0], {}, reference.count)
            fits = self._compared(sides, narrowed or (doubted(fits) if ranks else {}))
        for rank in sorted(ranks, key=lambda each: each.nth == 1) if fits else ():
            if rank.by or reference.ids:  # "the second" alone counts the options as they were given
                anchor = self._anchors(rank, kind)[0][0] if rank.anchors else {}
                count = None if reference.quantity == "all" else reference.count or 1
                ranked = (
                    comparer.ranked(fits, rank, anchor, count) if anchor or not rank.anchors else {}
                )
                fits = self._compared([rank], ranked)
        return fits

    def _named(self, reference: Reference, among: Fits | None, kind: str) -> Fits:
        fits = dict.fromkeys(self.graph.nodes, 1.0) if among is None else among
        if reference.ids:
            fits = {node: 1.0 for node in reference.ids if node in fits}
        elif reference.pronoun == "there":
            fits = {node: 1.0 for node in fits if node == self.focus.there}
        elif reference.pronoun == "this" and self.graph.pointing is not None:
            fits = self._pointed_at(fits, only=True)
        elif reference.pronoun:
            fits = {node: 1.0 for node in self.focus.referents if node in fits}
        if reference.other:
            fits = {node: fit for node, fit in fits.items() if node not in self.focus.spoken_of}
        named = self.namer.fits(reference, fits)
        inherits = reference.noun == "one" and not (reference.pronoun or reference.ids)
        if inherits and kind and (alike := self.namer.fits(Reference(kind), named)):
            named = {node: min(named[node], fit) for node, fit in alike.items()}
        elif (
            not named
            and reference.noun in load_vocabulary().colors
            and (reference.ids or kind not in ("", reference.noun))
        ):
            named = self.namer.fits(
                Reference("" if reference.ids else kind, (reference.noun,)), fits
            )  # "next to the orange"
        fits = possible({node: min(fit, fits[node]) for node, fit in named.items()})
        self.chain.found("find", head_words(reference, self.chain.voice), fits)
        if reference.owner and not reference.ids:
            labels = load_vocabulary().labels(reference.noun, perceived=True)
            known = self.memory.recall(reference.owner, labels, [self.graph.nodes[i] for i in fits])
            if known is not None:
                fits = {node.id: 1.0 for node in known}
                voice = self.chain.voice
                text = voice("recalled", owner=reference.owner, nodes=voice.names(known))
                self.chain.note("find", text, fits)
        return fits

    def _anchors(self, constraint: Constraint, kind: str) -> list[tuple[Fits, int]]:
        found = []
        for anchor in constraint.anchors:
            landmark = constraint.kind != "among"
            fits = replace(self, of_landmarks=landmark)._find(anchor, None, kind)
            # A landmark that is only likely may be the one that the relation bears out.
            fits = {
                i: 1.0
                for i, fit in fits.items()
                if fit >= SURE
                and landmark
                and anchor.noun not in ("", "one")
                and not anchor.constraints
            } or contenders(fits)
            if 1 < anchor.count < len(fits) and constraint.kind == "among":
                fits = Comparer(self.graph, self.crowded, self.viewer).tightest(fits, anchor.count)
            found.append((fits if len(fits) >= anchor.count else {}, max(anchor.count, 1)))
        return found

    def _constrained(self, fits: Fits, constraint: Constraint, kind: str, one: bool) -> Fits:
        nodes, comparer = self.graph.nodes, Comparer(self.graph, self.crowded, self.viewer)
        if constraint.kind == "alone":
            return self._compared([constraint], comparer.alone(fits))
        if any(anchor.noun == TABLE.noun for anchor in constraint.anchors):
            # Everything is on the table, but "the one on the table" is not on the plate.
            raised = {edge.source for edge in self.graph.supports} if one else ()
            below = constraint.kind in ("under", "below")
            return possible(
                {i: fit * (INDIRECT if i in raised else 1) for i, fit in fits.items() if not below}
                if set(fits) - set(raised)
                else fits
            )
        anchors = self._anchors(constraint, kind)
        every = {node: fit for anchor, _ in anchors for node, fit in anchor.items()}
        if constraint.kind == "among":
            return {node: min(fit, every[node]) for node, fit in fits.items() if node in every}
        if not anchors or not all(anchor for anchor, _ in anchors):
            return {}
        if constraint.kind == "same_color":
            colors = {nodes[node].color for node in every}
            kept = {
                i: fit for i, fit in fits.items() if nodes[i].color in colors and i not in every
            }
        elif constraint.kind == "exceeds":
            kept = comparer.exceeding(fits, constraint, every)
        elif constraint.kind == "between":
            kept = comparer.between(fits, [anchor for anchor, _ in anchors], one)
        else:
            walker = Walker(self.chain, self.crowded)
            kept = walker.related(fits, constraint, anchors, constraint.viewer or self.viewer, one)
            if kept or constraint.kind != "near" or len(fits) < 2:
                return kept
            kept = comparer.ranked(fits, Constraint("rank", by="near"), every, 1)
        return self._compared([constraint], kept)

    def _compared(self, constraints: list[Constraint], fits: Fits) -> Fits:
        words = (constraint_words(each, self.chain.voice) for each in constraints)
        self.chain.found("compare", " ".join(words), fits)
        return fits

    def _pointed_at(self, fits: Fits, only: bool = False) -> Fits:
        """A ray is a prior: it chooses among what the words allow, and overrides none of them."""
        if self.graph.pointing is None or not fits or (len(fits) == 1 and not only):
            return fits
        origin, direction = self.graph.pointing
        off = {}
        for node in fits if only else contenders(fits):
            toward = self.graph.nodes[node].box.center - origin
            off[node] = np.degrees(
                np.arctan2(np.linalg.norm(np.cross(toward, direction)), toward @ direction)
            )
        if min(off.values()) > POINTING_CONE_DEG:
            return {} if only else fits
        chosen = {i: fits[i] for i in off if off[i] < min(off.values()) + POINTING_SPREAD_DEG}
        voice = self.chain.voice
        self.chain.note(
            "compare",
            voice("pointed", nodes=voice.names(self.graph.nodes[i] for i in chosen)),
            chosen,
        )
        return chosen
