"""What a node's image embedding says: its label, and whether any other words fit it."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.vocabulary import LANGUAGES, language_of, load_vocabulary

EmbedText = Callable[[Sequence[str]], Array]

CAPTIONS = {"en": ("a photo of a {}.", "a {} on a table."), "zh": ("一张{}的照片。", "{}")}
UNKNOWN_LABEL = "object"
# Cosines times this are log odds. It was fitted so that a confidence of 0.8 is right 8 times in 10.
SHARPNESS = 140.0
UNKNOWN_COSINE = 0.095  # a label must beat this, or the thing is none that the vocabulary has
PHRASE_MARGIN = 0.01  # by which a phrase may trail the best label and still be even money
DETAIL_MARGIN = 0.008  # by which a phrase must beat its bare noun to be even money
CONTENTS_MARGIN = 0.016  # the same, for "soup" said of a can
WRONG_SIZE_COSINE, SOLID_COSINE = 0.04, 0.02
WEAKEST_SCORE = 0.01
NUMBERS = tuple(f"number {each}" for each in range(21))


class Meaning:
    def __init__(self, embed_text: EmbedText) -> None:
        self._embed_text = embed_text
        self._known: dict[tuple[str, ...], Array] = {}
        self._vocabulary = load_vocabulary()

    def prepare(self) -> None:
        """Embed the vocabulary now, so that no instruction has to wait for it."""
        for language in LANGUAGES:
            self._rivals(language)

    def label_scores(
        self,
        embedding: Array,
        size: Array | None = None,
        hidden: float = 0.0,
        hollow: bool = False,
    ) -> dict[str, float]:
        """The probability of each label, given the sides of its box and how much was hidden.

        A picture has no scale, so without the size a book passes for an eraser. Nor does it
        have depth, which shows that a mug is `hollow` and no can.
        """
        cosines = np.append(self._rivals("en") @ embedding, [UNKNOWN_COSINE])
        if size is not None:
            short, middle, long = np.sort(np.maximum(size, 1e-3))
            shape = np.array([100 * long, long / middle, middle / short])
            least, most = self._shapes
            # What is partly hidden may be longer than it seems, and of any proportions.
            misfit = np.maximum(shape / most, least * (1 - 2 * hidden) / shape)
            misfit[:, 1:] = 1 + (misfit[:, 1:] - 1) * max(0.0, 1 - 2 * hidden)
            cosines[:-1] -= WRONG_SIZE_COSINE * np.clip((misfit.max(axis=1) - 1.05) / 0.4, 0, 1)
        cosines[:-1] -= SOLID_COSINE * hollow * self._solid
        cosines *= 1 - max(0.0, hidden - 0.15)
        scores: dict[str, float] = {}
        for label, score in zip(
            [*self._labels, UNKNOWN_LABEL], _softmax(cosines).tolist(), strict=True
        ):
            scores[label] = scores.get(label, 0.0) + score
        return {label: score for label, score in scores.items() if score >= WEAKEST_SCORE}

    def phrase_fit(self, phrase: str, node: Node) -> float:
        """The probability that words from no list name the node.

        They compete with every label, so the nearest object does not win just by being nearest.
        """
        if node.embedding is None:
            return 0.0
        language = language_of(phrase)
        rival = max(
            self._cosines(self._rivals(language), node.embedding).max() - PHRASE_MARGIN,
            UNKNOWN_COSINE,
        )
        cosine = self._embed((phrase,), language)[0] @ node.embedding
        if phrase in NUMBERS:  # any digit looks more like "number 3" than like any label
            rival = max(
                rival,
                np.delete(self._embed(NUMBERS, "en") @ node.embedding, NUMBERS.index(phrase)).max(),
            )
        fit = float(_softmax(np.array([cosine, rival]))[0])
        if node.label in self._vocabulary.packages and phrase in self._vocabulary.packaged:
            noun = self._vocabulary.noun(node.label, language)
            packaged = f"{phrase} {noun}" if language == "en" else phrase + noun
            fit = max(fit, self.detail_fit(packaged, noun, node, CONTENTS_MARGIN))
        return fit

    def detail_fit(
        self, phrase: str, noun: str, node: Node, margin: float = DETAIL_MARGIN
    ) -> float:
        """The probability that what a phrase adds to its noun is true of the node."""
        if node.embedding is None:
            return 0.0
        cosines = self._cosines(self._embed((phrase, noun), language_of(phrase)), node.embedding)
        return float(_softmax(cosines - (margin, 0))[0])

    def attribute(self, group: str, node: Node) -> dict[str, float]:
        """The probability of each of a group's values, such as the patterns."""
        values = self._vocabulary.attributes[group]
        if group in node.attributes:
            return {node.attributes[group]: 1.0}
        if group == "state" and node.cavity:
            return {"open": 1.0}
        if node.embedding is None or (group == "contents" and not node.cavity):
            return {}
        noun = self._vocabulary.looks(node.label)[0].removeprefix("open ")
        phrases = tuple(entry["looks"][0].format(noun) for entry in values.values())
        scores = _softmax(self._cosines(self._embed(phrases, "en"), node.embedding))
        return dict(zip(values, scores.tolist(), strict=True))

    @cached_property
    def _labels(self) -> list[str]:
        return [label for label in self._vocabulary.objects for _ in self._vocabulary.looks(label)]

    @cached_property
    def _shapes(self) -> Array:
        return np.array([self._vocabulary.shape_ranges(label) for label in self._labels]).transpose(
            2, 0, 1
        )

    @cached_property
    def _solid(self) -> Array:
        return np.array([not self._vocabulary.holds_things(label) for label in self._labels])

    def _rivals(self, language: str) -> Array:
        vocabulary = self._vocabulary
        if language == "en":
            looks = tuple(look for label in vocabulary.objects for look in vocabulary.looks(label))
        else:
            looks = tuple(vocabulary.noun(label, language) for label in vocabulary.objects)
        return self._embed(looks, language)

    @staticmethod
    def _cosines(texts: Array, embedding: Array) -> Array:
        if texts.shape[1] != len(embedding):
            raise BadInputError(
                f"A node's embedding has {len(embedding)} values, but the model's have "
                f"{texts.shape[1]}: perceive the scene again."
            )
        return np.asarray(texts @ embedding)

    def _embed(self, phrases: tuple[str, ...], language: str) -> Array:
        if phrases not in self._known:
            texts = [caption.format(phrase) for phrase in phrases for caption in CAPTIONS[language]]
            means = (
                self._embed_text(texts).reshape(len(phrases), len(CAPTIONS[language]), -1).mean(1)
            )
            self._known[phrases] = means / np.linalg.norm(means, axis=1, keepdims=True)
        return self._known[phrases]


def _softmax(cosines: Array) -> Array:
    weights = np.exp(SHARPNESS * (cosines - cosines.max()))
    return np.asarray(weights / weights.sum())
