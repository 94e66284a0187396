"""Finds what a description refers to, using only the graph's nodes and edges."""

from dataclasses import dataclass, field

from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Description
from graphcot_ros.scene.graph import SUPPORTS, Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.relations import frame_axes
from graphcot_ros.scene.vocabulary import load_vocabulary

SURE = 0.5  # a lone candidate this good is acted on
DOUBTFUL = 0.45
POSSIBLE = 0.25  # a candidate this good is asked about
SIDE_MARGIN_M = 0.03

Fits = dict[int, float]  # node id -> how well it fits, from POSSIBLE to 1


@dataclass
class Grounder:
    graph: SceneGraph
    voice: Voice
    meaning: Meaning
    referent: int | None = None  # what "it" means
    chain: list[ReasoningStep] = field(default_factory=list)

    def find(self, description: Description, among: Fits | None = None) -> Fits:
        fits = dict.fromkeys(self.graph.nodes, 1.0) if among is None else among
        if description.is_pronoun:
            fits = {node: 1.0 for node in fits if node == self.referent}
        fits = {
            node: fit
            for node, prior in fits.items()
            if (fit := min(prior, self._fit(description, self.graph.nodes[node]))) >= POSSIBLE
        }
        self._note(self._head(description), fits)
        if description.anchor and fits:
            fits = self._related(fits, description.relation, description.anchor)
        if description.side and fits:
            fits = self._on_side(fits, description.side, description.side_frame)
            self._note(self.voice(description.side, node=self._head(description)), fits)
        return fits

    def words(self, description: Description) -> str:
        """The description, said back."""
        if description.is_table:
            return self.voice("table")
        words = self._head(description)
        if description.side:
            words = self.voice(description.side, node=words)
        if description.anchor:
            place = self.voice(description.relation, node=self.words(description.anchor))
            words = self.voice("related", node=words, place=place)
        return words

    def options(self, fits: Fits) -> str:
        """The candidates from the user's left to right, in words that tell them apart."""
        left = frame_axes("user", self.graph.user_position)[0]
        nodes = sorted((self.graph.nodes[i] for i in fits), key=lambda n: -n.box.center[:2] @ left)
        names = [self.voice.name(node) for node in nodes]
        if len(set(names)) < len(names):
            sides = ["left", *["middle"] * (len(names) - 2), "right"]
            names = [self.voice(side, node=name) for side, name in zip(sides, names, strict=True)]
        return self.voice("or").join(names)

    def _head(self, description: Description) -> str:
        if description.is_pronoun:
            return self.voice("it")
        thing = self.voice.thing(description.color, description.word)
        details = self.voice("and").join(token.text for token in description.attributes)
        return self.voice("the", thing=f"{thing} ({details})" if details else thing)

    def _related(self, fits: Fits, relation: str, anchor: Description) -> Fits:
        if anchor.is_table:
            raised = {e.source for e in self.graph.edges if e.relation in SUPPORTS}
            return {node: fit for node, fit in fits.items() if node not in raised}
        related: Fits = {}
        for other, other_fit in self.find(anchor).items():
            for node, fit in fits.items():
                if edge := self.graph.edge(node, relation, other):
                    text = self.voice(
                        "edge",
                        source=self.voice.tagged(self.graph.nodes[node]),
                        place=self.voice(relation, node=self.voice.tagged(self.graph.nodes[other])),
                        confidence=edge.confidence,
                    )
                    self.chain.append(ReasoningStep("edge", text, (node, other), edge))
                    related[node] = max(related.get(node, 0), min(fit, other_fit, edge.confidence))
        return related

    def _on_side(self, fits: Fits, side: str, frame: str) -> Fits:
        left = frame_axes(frame, self.graph.user_position)[0] * (-1 if side == "right" else 1)
        offsets = {node: float(self.graph.nodes[node].box.center[:2] @ left) for node in fits}
        ordered = sorted(offsets, key=offsets.__getitem__)
        if side == "middle":
            return {node: fits[node] for node in ordered[1:-1] or ordered}
        farthest = offsets[ordered[-1]]
        if len(fits) == 1 and farthest < -SIDE_MARGIN_M:
            return {ordered[0]: POSSIBLE}  # the only one, but on the other side: ask
        return {node: fits[node] for node in fits if offsets[node] > farthest - SIDE_MARGIN_M}

    def _note(self, what: str, fits: Fits) -> None:
        names = [f"{self.voice.tagged(self.graph.nodes[i])} ({fit:.2f})" for i, fit in fits.items()]
        found = self.voice("and").join(names) or self.voice("nothing")
        text = self.voice("found", what=what, nodes=found)
        self.chain.append(ReasoningStep("find", text, tuple(fits)))

    def _fit(self, description: Description, node: Node) -> float:
        fit = 1.0
        if description.taught:
            fit = float(bool(node.lesson and node.lesson.name == description.taught))
        if description.color:
            # Against the main colour, so that a label or a logo neither adds nor removes a colour.
            main = node.color_shares.get(node.color, 1.0)
            fit = min(fit, (node.color_shares.get(description.color, 0.0) / main) ** 2)
        # The pictures are asked last, and only about what is still in the running.
        if fit >= POSSIBLE:
            fit = min(fit, self._name_fit(description, node))
        for token in description.attributes if fit >= POSSIBLE else ():
            group, value = token.meaning.split()
            odds = self.attribute(group, node)
            fit = min(fit, odds.get(value, 0.0) if odds else POSSIBLE)
        return fit

    def _name_fit(self, description: Description, node: Node) -> float:
        word, noun = description.word, description.bare_noun
        if word == node.label and node.label not in load_vocabulary().objects:
            return 1.0  # a scene file's own label
        fit = sum(node.label_scores.get(label, 0.0) for label in description.labels)
        if description.is_phrase or (noun and fit < POSSIBLE):
            fit = self.meaning.phrase_fit(word, node)
            # "The pitcher lid" and "the bottle tomorrow" fit the picture, but say more.
            fit = min(fit, DOUBTFUL) if noun and f"{noun} of " not in word else fit
        elif not description.labels:
            return 1.0
        if noun and fit >= POSSIBLE:
            # Without a picture, the detail cannot be checked, and that calls for a question.
            seen = node.embedding is not None
            fit = min(fit, self.meaning.detail_fit(word, noun, node) if seen else POSSIBLE)
        return fit

    def attribute(self, group: str, node: Node) -> dict[str, float]:
        """The probability of each of the group's values; none if there is no telling."""
        if group == "contents" and any(
            (edge.relation, edge.target) == ("inside", node.id) for edge in self.graph.edges
        ):
            return {"empty": 0.0}
        return self.meaning.attribute(group, node)
