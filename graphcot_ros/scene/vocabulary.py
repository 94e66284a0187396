"""The names of things and colours, in English and Chinese, from the files in `config`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from graphcot_ros.core.resources import read_yaml, share_directory

LANGUAGES = ("en", "zh")


def language_of(text: str) -> str:
    return "zh" if any("\u4e00" <= character <= "\u9fff" for character in text) else "en"


def entries(text: str) -> list[str]:
    """Of a list that is written with commas."""
    return [entry.strip() for entry in text.split(",")]


def read_config(name: str) -> dict[str, Any]:
    return read_yaml(share_directory() / "config" / name, "word list", "restore it")


@dataclass(frozen=True)
class Vocabulary:
    objects: Mapping[str, Mapping[str, list[str]]]  # label -> language (or "looks") -> words
    colors: Mapping[str, Mapping[str, list[str]]]
    attributes: Mapping[str, Mapping[str, Mapping[str, list[str]]]]  # group -> value -> …
    containers: list[str]
    packages: list[str]
    packaged: list[str]
    nouns: Mapping[str, Any]  # language/nouns.yaml

    def noun(self, label: str, language: str) -> str:
        if label in self.objects:
            return self.objects[label][language][0]
        words = entries(self.nouns["kinds"].get(label, label))
        return next((word for word in words if language_of(word) == language), label)

    def color(self, color: str, language: str) -> str:
        return self.colors[color][language][0] if color in self.colors else color

    def looks(self, label: str) -> list[str]:
        """How a caption would describe the thing."""
        entry = self.objects.get(label, {"en": [label]})
        return entry.get("looks", entry["en"][:1])

    def shape_ranges(self, label: str) -> list[list[float]]:
        """The least and the most of `cm`, `slender` and `flat`."""
        entry = self.objects[label]
        return [
            [float(end) for end in entry.get(key, (0, 1e4))] for key in ("cm", "slender", "flat")
        ]

    def knows(self, label: str) -> bool:
        return label in self.objects or label in self.nouns["kinds"]

    def holds_things(self, label: str) -> bool:
        return label in self.containers

    def is_open(self, label: str) -> bool:
        """Whether a scene file's object of this label is taken to be an open container."""
        return self.holds_things(self.kind_of(label)) or self.has_role(label, "containers")

    def has_role(self, label: str, role: str) -> bool:
        """`role` is one of the plain lists in nouns.yaml, such as "storage"."""
        return self.kind_of(label) in entries(self.nouns[role])

    def kind_of(self, label: str) -> str:
        """A scene file's "storage box" is a box."""
        if self.knows(label) or " " not in label:
            return label
        return self.kind_of(self.read_label(label.split(" ", 1)[1])[1])

    def read_color(self, text: str) -> str:
        text = text.strip().casefold().replace("_", " ")
        words = {
            word: name
            for name, entry in self.colors.items()
            for language in LANGUAGES
            for word in entry[language]
        }
        return words.get(text.removeprefix("light ").removeprefix("dark "), text)

    def read_label(self, text: str) -> tuple[str, str]:
        """The colour and the label in a name such as "red_mug". A name it lacks stays as it is."""
        words = text.casefold().replace("_", " ").split()
        named = " ".join(words) in self.labels_by_word  # "orange juice"
        color = self.read_color(words[0]) if len(words) > 1 and not named else ""
        color, words = (color, words[1:]) if color in self.colors else ("", words)
        name = " ".join(words)
        if self.knows(name) or name in self._kind_by_word:
            return color, name if self.knows(name) else self._kind_by_word[name]
        labels = self._perceived.get(name, ())
        return color, next((label for label in self.objects if label in labels), name)

    def labels(self, word: str, perceived: bool) -> frozenset[str]:
        """What a word names. Perception calls a pencil a pen; a scene file need not."""
        labels = self.labels_by_word.get(word, frozenset())
        return labels | self._perceived.get(word, frozenset()) if perceived else labels

    def fallbacks(self, word: str, crowded: bool) -> frozenset[str]:
        in_crowd = _by_word(self.nouns["crowd_fallbacks"]) if crowded else {}
        return in_crowd.get(word) or self._fallbacks.get(word, frozenset())

    @cached_property
    def labels_by_word(self) -> dict[str, frozenset[str]]:
        """One word may cover several labels, as "fruit" does."""
        labels = self._perceived | {w: frozenset([kind]) for w, kind in self._kind_by_word.items()}
        for word, group in _by_word(self.nouns["groups"]).items():
            labels[word] = labels.get(word, frozenset()) | group
        return labels

    @cached_property
    def _perceived(self) -> dict[str, frozenset[str]]:
        labels: dict[str, frozenset[str]] = {}
        for label, entry in self.objects.items():
            for word in (word for language in LANGUAGES for word in entry[language]):
                labels[word] = labels.get(word, frozenset()) | {label}
        return labels

    @cached_property
    def _kind_by_word(self) -> dict[str, str]:
        return {w: kind for kind, words in self.nouns["kinds"].items() for w in entries(words)}

    @cached_property
    def _fallbacks(self) -> dict[str, frozenset[str]]:
        return _by_word(self.nouns["fallbacks"])


def _by_word(table: Mapping[str, str]) -> dict[str, frozenset[str]]:
    return {
        w: frozenset(entries(labels)) for words, labels in table.items() for w in entries(words)
    }


@cache
def load_vocabulary() -> Vocabulary:
    return Vocabulary(**read_config("vocabulary.yaml"), nouns=read_config("language/nouns.yaml"))
