"""The built-in interpreter: a lexicon, a spelling corrector and a chunk parser."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Protocol

from msgspec.structs import replace

from graphcot_ros.reasoning.language.chinese import fold_modifiers
from graphcot_ros.reasoning.language.clauses import find_clauses
from graphcot_ros.reasoning.language.discourse import read_clauses
from graphcot_ros.reasoning.language.lexicon import (
    Lexicon,
    Token,
    base_lexicon,
    cut,
    entries_of,
    noun_entries,
    pieces_of,
)
from graphcot_ros.reasoning.language.nouns import find_things
from graphcot_ros.reasoning.language.places import find_places
from graphcot_ros.reasoning.language.senses import choose_senses
from graphcot_ros.reasoning.language.spelling import mended
from graphcot_ros.reasoning.query import Reading
from graphcot_ros.scene.graph import SceneGraph

_MOST_HEARD = 1000  # characters in which a word for stopping is looked for
_HARMLESS = ("thanks", "yes", "stop_mark", "comma")
_POLITE = ("please", "now", "great", "good", "perfect", "请", "了", "吧", "啦")


class Interpreter(Protocol):
    is_answering: bool

    def read(self, text: str, graph: SceneGraph) -> list[Reading]:
        """The ways to read a text, likeliest first. Raises GraphCotError if it cannot."""


@dataclass(frozen=True)
class Grammar:
    skills: Mapping[str, Sequence[str]] = field(default_factory=dict)  # users' own, and their verbs

    def read(self, text: str, graph: SceneGraph) -> list[Reading]:
        """The graph lends only its names, so that a scene's own labels are known words."""
        labels = frozenset(node.label for node in graph.nodes.values() if node.label)
        colors = frozenset(node.color for node in graph.nodes.values() if node.color)
        verbs = tuple((name, word) for name, words in self.skills.items() for word in words)
        lexicon = _lexicon(labels, colors, graph.taught_names, verbs)
        present = {word for name in labels | colors for word in name.split()}
        tokens = choose_senses(mended(pieces_of(text), lexicon, present))
        viewer: Any = next((token.meaning for token in tokens if token.kind == "viewpoint"), "")
        items = find_things([token for token in tokens if token.kind != "viewpoint"])
        items = find_places(fold_modifiers(items))
        readings = read_clauses(find_clauses(items), [t.text for t in tokens if t.doubtful])
        return (
            [replace(each, query=seen_by(each.query, viewer)) for each in readings]
            if viewer
            else readings
        )


def seen_by(value: Any, viewer: str) -> Any:
    """Any part of a query, with `viewer` wherever it leaves open whose left is meant."""
    if isinstance(value, tuple):
        return tuple(seen_by(each, viewer) for each in value)
    names = getattr(value, "__struct_fields__", ())
    changes = {name: seen_by(getattr(value, name), viewer) for name in names}
    if changes.get("viewer") == "":
        changes["viewer"] = viewer
    return replace(value, **changes) if names else value


def says(text: str, *kinds: str) -> bool:
    """Whether a word of one of these kinds is in the text, whatever stands around it."""
    words = cut(pieces_of(text[:_MOST_HEARD])[:_MOST_HEARD], base_lexicon())
    return any(sense.kind in kinds for senses in words for sense in senses)


def says_only(text: str, *wanted: str, beside: Sequence[str] = ()) -> bool:
    """Whether it has a word of such a kind or meaning, and nothing that could qualify it."""
    words = cut(pieces_of(text[:_MOST_HEARD]), base_lexicon())
    said = [{part for each in senses for part in (each.kind, each.meaning)} for senses in words]
    harmless = (
        each & {*wanted, *beside, *_HARMLESS} or senses[0].text in _POLITE
        for each, senses in zip(said, words, strict=True)
    )
    return any(each & set(wanted) for each in said) and all(harmless)


@lru_cache(maxsize=8)
def _lexicon(
    labels: frozenset[str],
    colors: frozenset[str],
    taught: tuple[str, ...],
    verbs: tuple[tuple[str, str], ...],
) -> Lexicon:
    own = noun_entries(labels) | entries_of(Token(color, "color", color) for color in colors)
    named = entries_of(Token(name, "noun", name) for name in taught)
    skills = entries_of(Token(word, "verb", f"custom {name}") for name, word in verbs)
    return {**own, **base_lexicon(), **named, **skills}
