"""The names of things and colours, in English and Chinese, from `config/vocabulary.yaml`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from graphcot_ros.core.resources import read_yaml, share_directory

LANGUAGES = ("en", "zh")


@dataclass(frozen=True)
class Vocabulary:
    objects: Mapping[str, Mapping[str, list[str]]]  # label -> language (or "looks") -> words
    colors: Mapping[str, Mapping[str, list[str]]]

    def noun(self, label: str, language: str) -> str:
        return self.objects[label][language][0] if label in self.objects else label

    def color(self, color: str, language: str) -> str:
        return self.colors[color][language][0] if color in self.colors else color

    def looks(self, label: str) -> list[str]:
        """How a caption would describe the thing."""
        entry = self.objects[label]
        return entry.get("looks", entry["en"][:1])

    def labels_by_word(self) -> dict[str, frozenset[str]]:
        """One word may cover several labels, as "fruit" does."""
        labels: dict[str, frozenset[str]] = {}
        for label, entry in self.objects.items():
            for word in (word for language in LANGUAGES for word in entry[language]):
                labels[word] = labels.get(word, frozenset()) | {label}
        return labels


@cache
def load_vocabulary() -> Vocabulary:
    path = share_directory() / "config" / "vocabulary.yaml"
    content = read_yaml(path, "vocabulary", "restore it from the repository")
    return Vocabulary(content["objects"], content["colors"])
