"""How well a node fits a reference's noun, colour and attributes."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np

from graphcot_ros.reasoning.grounding.fits import DOUBTFUL, POSSIBLE, Fits, possible
from graphcot_ros.reasoning.language.lexicon import joined
from graphcot_ros.reasoning.query import Reference
from graphcot_ros.scene.appearance import SAME_COLORS, Appearance, overlap
from graphcot_ros.scene.graph import Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.vocabulary import entries, language_of, load_vocabulary

LIKELY = 0.6  # that what is said of a thing is true, where nothing speaks against it
LANDMARK, COVERED, TRACE = 0.12, 0.02, 0.04  # label scores; what is covered is hard to name
SAME_SIZE = 0.35  # the logarithm of a ratio
TWIN, TWIN_LOOK = 0.7, 0.8  # a fit, and the cosine of two embeddings


@dataclass(frozen=True)
class Namer:
    graph: SceneGraph
    meaning: Meaning
    crowded: bool
    corroborated: bool = False  # it names a landmark, which a relation has to bear out

    def fits(self, reference: Reference, among: Collection[int]) -> Fits:
        colored = possible({i: self._color(reference, self.graph.nodes[i]) for i in among})
        # The pictures are asked last, and only about what is still in the running.
        for noun_fit in self._namings(reference):
            fits = possible(
                {i: min(fit, noun_fit(self.graph.nodes[i])) for i, fit in colored.items()}
            )
            fits = self._with_twins(reference, fits, colored)
            for attribute in reference.attributes:
                fits = possible({i: min(fit, self._has(attribute, i)) for i, fit in fits.items()})
            if fits:
                return fits
        return {}

    def attribute(self, group: str, node: Node) -> dict[str, float]:
        """The probability of each of the group's values; none if there is no telling."""
        vocabulary = load_vocabulary()
        if group == "contents":
            inside = [node, *self.graph.carried_by(node.id)]
            named = [vocabulary.kind_of(each.label.split(" ")[0]) for each in inside if each.label]
            if substances := [name for name in named if vocabulary.has_role(name, "substances")]:
                return {substances[0]: 1.0}
            if inside[1:]:
                return {"empty": 0.0}
        return self.meaning.attribute(group, node) if group in vocabulary.attributes else {}

    def _with_twins(self, reference: Reference, fits: Fits, colored: Fits) -> Fits:
        """A lemon that is taken for a ball is still a lemon, if a sure one looks just like it."""
        nodes, labels = self.graph.nodes, load_vocabulary().labels(reference.noun, perceived=True)
        sure = [
            Appearance.of(nodes[i])
            for i, fit in fits.items()
            if fit > TWIN and nodes[i].embedding is not None
        ]
        for node, fit in colored.items() if sure and not reference.detail else ():
            if fits.get(node, 0) < TWIN and _scored(nodes[node], labels) >= TRACE:
                look = Appearance.of(nodes[node])
                if any(
                    overlap(look.color_shares, each.color_shares) > SAME_COLORS
                    and look.embedding @ each.embedding > TWIN_LOOK
                    for each in sure
                ):
                    fits = fits | {node: min(fit, TWIN)}
        return fits

    def _namings(self, reference: Reference) -> list[Callable[[Node], float]]:
        """Ways to take the noun. A later one counts only if the earlier ones find nothing."""
        vocabulary, noun = load_vocabulary(), reference.noun
        if reference.purpose:
            tiers = vocabulary.nouns["purposes"].get(reference.purpose, [])
            return [lambda node, tier=tier: _scored(node, entries(tier)) for tier in tiers]  # type: ignore[misc]
        if noun in self.graph.taught_names:
            return [lambda node: float(bool(node.lesson and node.lesson.name == noun))]
        fallbacks = vocabulary.fallbacks(noun, self.crowded)
        return [
            lambda node: self._noun(reference, node),
            lambda node: min(_scored(node, fallbacks), POSSIBLE if reference.detail else 1.0),
        ]

    def _noun(self, reference: Reference, node: Node) -> float:
        vocabulary, noun, detail = load_vocabulary(), reference.noun, reference.detail
        seen, generic = node.embedding is not None, noun in ("", "one")
        labels = vocabulary.labels(noun, seen)
        whole = joined([detail, "" if generic else noun]).strip()
        # A scene file may label the cup of coffee "coffee", and the ketchup bottle "ketchup".
        said = {whole, *(each.split()[-1] for each in reference.attributes if "contents" in each)}
        packaged = not labels.isdisjoint(vocabulary.packages)
        if not seen and (
            node.label in said
            or (packaged and node.label == detail and detail not in vocabulary.objects)
        ):
            return node.confidence
        fit = 1.0 if generic else _scored(node, labels | {noun})
        for upper in self.graph.carried_by(node.id) if seen else ():
            # Of the lower things in a stack, only the sides show. One of the same size is the same.
            if np.abs(np.log(np.sort(upper.box.size) / np.sort(node.box.size))).max() < SAME_SIZE:
                fit = max(fit, min(TWIN, _scored(upper, labels)))
        # The speaker sees such a thing, which is evidence too.
        least = (
            POSSIBLE
            if not self.corroborated
            else COVERED
            if self.graph.carried_by(node.id)
            else LANDMARK
        )
        if seen and fit >= least and (self.corroborated or node.label in labels):
            fit = max(fit, LIKELY)
        if len(labels) == 1 and vocabulary.has_role(substance := min(labels), "substances"):
            fit = max(fit, self.attribute("contents", node).get(substance, 0.0))
        if seen and not generic and labels.isdisjoint(vocabulary.objects):
            fit = max(fit, self.meaning.phrase_fit(whole, node))
            # "The bottle opener" fits the bottle's picture, but says more.
            first = noun.split(" ")[0] if language_of(noun) == "en" else noun[:-1]
            return min(fit, DOUBTFUL) if not labels and first in vocabulary.labels_by_word else fit
        if detail and fit < POSSIBLE:
            return min(self.meaning.phrase_fit(whole, node), 1.0 if packaged else DOUBTFUL)
        if detail:
            # Without a picture, the detail cannot be checked, and that calls for a question.
            kind = vocabulary.noun(node.label, language_of(detail)) if generic else noun
            phrase = joined([detail, kind])
            return min(fit, self.meaning.detail_fit(phrase, kind, node) if seen else POSSIBLE)
        return fit

    def _color(self, reference: Reference, node: Node) -> float:
        if not (reference.colors and node.color):
            return POSSIBLE if reference.colors else 1.0
        # Against the main colour, so that a label or a logo neither adds nor removes a colour.
        share = max(node.color_shares.get(color, 0.0) for color in reference.colors)
        return (share / node.color_shares[node.color]) ** 2

    def _has(self, attribute: str, node_id: int) -> float:
        node, (group, _, value) = self.graph.nodes[node_id], attribute.partition(" ")
        if odds := self.attribute(group, node):
            return odds.get(value, 0.0)
        if group != "contents":
            return POSSIBLE
        if value == "empty":
            return LIKELY if node.cavity else POSSIBLE
        if node.embedding is not None:
            return max(POSSIBLE * (value == "water"), self.meaning.phrase_fit(value, node))
        return POSSIBLE if node.cavity else LIKELY


def _scored(node: Node, labels: Collection[str]) -> float:
    kind_of = load_vocabulary().kind_of
    return sum(
        p for label, p in node.label_scores.items() if label in labels or kind_of(label) in labels
    )
