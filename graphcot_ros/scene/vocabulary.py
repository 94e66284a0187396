"""The names of things and colours, in English and Chinese, from `config/vocabulary.yaml`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from graphcot_ros.core.resources import read_yaml, share_directory

LANGUAGES = ("en", "zh")


def language_of(text: str) -> str:
    return "zh" if any("\u4e00" <= character <= "\u9fff" for character in text) else "en"


@dataclass(frozen=True)
class Vocabulary:
    objects: Mapping[str, Mapping[str, list[str]]]  # label -> language (or "looks") -> words
    colors: Mapping[str, Mapping[str, list[str]]]
    attributes: Mapping[str, Mapping[str, Mapping[str, list[str]]]]  # group -> value -> …
    containers: list[str]
    packages: list[str]
    packaged: list[str]

    def noun(self, label: str, language: str) -> str:
        return self.objects[label][language][0] if label in self.objects else label

    def color(self, color: str, language: str) -> str:
        return self.colors[color][language][0] if color in self.colors else color

    def looks(self, label: str) -> list[str]:
        """How a caption would describe the thing."""
        entry = self.objects.get(label, {"en": [label]})
        return entry.get("looks", entry["en"][:1])

    def length_range_m(self, label: str) -> tuple[float, float]:
        shortest, longest = self.objects[label].get("cm", (0, 1000))
        return float(shortest) / 100, float(longest) / 100

    def holds_things(self, label: str) -> bool:
        return label in self.containers

    def read_color(self, text: str) -> str:
        text = text.strip().casefold()
        words = {
            word: name
            for name, entry in self.colors.items()
            for language in LANGUAGES
            for word in entry[language]
        }
        return words.get(text, text)

    def read_label(self, text: str) -> tuple[str, str]:
        """The colour and the label in a name such as "red_mug". A name it lacks stays as it is."""
        words = text.casefold().replace("_", " ").split()
        color = self.read_color(words[0]) if len(words) > 1 else ""
        color, words = (color, words[1:]) if color in self.colors else ("", words)
        name = " ".join(words)
        labels = self.labels_by_word.get(name, ())
        likeliest = next((label for label in self.objects if label in labels), name)
        return color, name if name in self.objects else likeliest

    @cached_property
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
    return Vocabulary(**content)
