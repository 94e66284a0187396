"""Speaks in the user's language, from `config/language/phrases.yaml`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphcot_ros.reasoning.language.lexicon import simplified, traditional
from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.meaning import UNKNOWN_LABEL
from graphcot_ros.scene.vocabulary import LANGUAGES, language_of, load_vocabulary, read_config


class Phrase(str):
    """Text that knows which phrase gave its innermost reason, whatever the language."""

    cause = ""

    def __str__(self) -> str:
        return self  # so that it outlasts being an exception's text


def cause_of(text: object) -> str:
    return getattr(str(text), "cause", "")


@dataclass(frozen=True)
class Voice:
    language: str
    traditional: bool = False

    @staticmethod
    def answering(text: str) -> "Voice":
        return Voice(language_of(text), simplified(text) != text)

    def __call__(self, phrase: str, /, **parts: object) -> str:
        """A part that is a Node is spoken by its name."""
        parts = {key: self.name(it) if isinstance(it, Node) else it for key, it in parts.items()}
        text = str(_phrases()[phrase][LANGUAGES.index(self.language)].format(**parts))
        spoken = Phrase(traditional(text) if self.traditional else text)
        spoken.cause = cause_of(parts.get("reason")) or phrase
        return spoken

    def knows(self, phrase: str) -> bool:
        return phrase in _phrases()

    def sentence(self, phrase: str, /, **parts: object) -> str:
        text = self(phrase, **parts)
        spoken = Phrase(text[0].upper() + text[1:])
        spoken.cause = cause_of(text)
        return spoken

    def thing(self, color: str, noun: str) -> str:
        noun = noun or self("object")
        color = load_vocabulary().color(color, self.language)
        return self("colored", color=color, noun=noun) if color not in ("", noun) else noun

    def name(self, node: Node) -> str:
        if node.lesson:
            return f'"{node.lesson.name}"'
        noun = (
            "" if node.label == UNKNOWN_LABEL else load_vocabulary().noun(node.label, self.language)
        )
        return self("the", thing=self.thing(node.color, noun))

    def names(self, nodes: Iterable[Node]) -> str:
        return self("and").join(map(self.name, nodes)) or self("nothing")

    def tagged(self, node: Node) -> str:
        """For the chain, where a reader must be able to find the node."""
        return f"{self.name(node)} #{node.id}"

    def place(self, relation: str, destination: Node | None) -> str:
        return self(relation, node=destination or self("table"))


@cache
def _phrases() -> dict[str, Any]:
    return read_config("language/phrases.yaml")
