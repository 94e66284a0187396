"""What was said, before any of it is tied to the scene. Every interpreter gives these types."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

Word = Annotated[str, Meta(max_length=40)]
Viewer = Literal["", "user", "robot"]
Size = Literal[
    "big", "small", "tall", "short", "long", "stubby", "wide", "narrow", "thick", "thin", "medium"
]
Direction = Literal["left", "right", "front", "back", "middle", "top", "bottom", "near", "far"]
Placement = Literal["on", "inside", "next_to", "left_of", "right_of", "in_front_of", "behind"]
Relation = Literal[
    "near", "touching", "under", "above", "below", "between", "surrounded", "holding", "same_color"
]
# side: toward `by`. rank: the nth by `by`. exceeds: more `by` than the anchor. among: one of it.
Comparison = Literal["side", "rank", "exceeds", "among", "alone"]
Motion = Literal[
    "pick", "place", "stack", "deliver", "present", "pour", "tidy", "follow",
    "put_down", "let_go", "home", "custom",
]  # fmt: skip
# choose: an object or place named by itself, which answers, corrects or repeats.
Talk = Literal[
    "ask", "forbid", "allow", "remember", "forget", "choose", "mention",
    "yes", "no", "taken", "thanks", "stop", "unsupported",
]  # fmt: skip
Topic = Literal[
    "", "what", "where", "count", "color", "size", "pattern", "exists", "whether",
    "holding", "abilities",
]  # fmt: skip


class _Typed(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Constraint(_Typed, frozen=True):
    kind: Placement | Relation | Comparison
    anchors: Annotated[tuple["Reference", ...], Meta(max_length=4)] = ()
    by: Size | Direction | Literal[""] = ""
    nth: Annotated[int, Meta(ge=-9, le=20)] = 1  # negative: from the other end
    viewer: Viewer = ""  # whose left, or near whom
    directly: bool = False


class Reference(_Typed, frozen=True):
    """Which objects are meant. With no noun, any kind fits."""

    noun: Word = ""  # "one" is whatever kind was last spoken of
    colors: Annotated[tuple[Word, ...], Meta(max_length=4)] = ()  # any of them
    constraints: Annotated[tuple[Constraint, ...], Meta(max_length=6)] = ()
    quantity: Literal["the", "any", "all"] = "the"
    count: Annotated[int, Meta(ge=0, le=20)] = 0
    excluded: Annotated[tuple["Reference", ...], Meta(max_length=6)] = ()
    pronoun: Literal["", "it", "them", "this", "there"] = ""
    other: bool = False  # than those last spoken of
    owner: Word = ""  # "my", "my usual" or a name
    purpose: Word = ""  # a key of `purposes` in nouns.yaml
    attributes: Annotated[tuple[Word, ...], Meta(max_length=3)] = ()  # "pattern striped"
    detail: Word = ""  # words from no list, for the pictures to judge
    ids: Annotated[tuple[int, ...], Meta(max_length=20)] = ()  # only these nodes

    def parts(self) -> Iterator["Reference"]:
        """Itself, and every reference within it."""
        yield self
        for inner in (*self.excluded, *(a for each in self.constraints for a in each.anchors)):
            yield from inner.parts()


class Command(_Typed, frozen=True):
    intent: Motion | Talk
    targets: Annotated[tuple[Reference, ...], Meta(max_length=8)] = ()
    relation: Placement | Literal["", "to", "between"] = ""  # to the destination, once done
    destination: Reference | None = None
    viewer: Viewer = ""  # of `relation`
    topic: Topic = ""
    claim: Reference | None = None  # what a "whether" question says of its target
    word: Word = ""  # the action if unsupported, custom or forbidden; the name to remember
    serve: bool = False  # what was filled is handed over
    follows: Literal["", "corrects", "repeats", "narrows"] = ""  # the command before it

    def parts(self) -> Iterator[Reference]:
        for reference in (*self.targets, self.destination, self.claim):
            if reference:
                yield from reference.parts()


class Query(_Typed, frozen=True):
    """One reading of an utterance."""

    commands: Annotated[tuple[Command, ...], Meta(max_length=8)]
    unknown: Annotated[tuple[Word, ...], Meta(max_length=6)] = ()  # these call for a confirmation


class Reading(Struct, frozen=True):
    query: Query
    cost: int = 0  # the lowest that fits the scene is taken
    asides: tuple[str, ...] = ()  # remarks that ask for nothing
    guessed: bool = False  # so the user has to confirm it
    seconded_by: tuple["Reading", ...] = ()  # a model's is held against the built-in ones


TABLE = Reference("table")
IT = Reference(pronoun="it")
MOTIONS: tuple[str, ...] = Motion.__args__  # type: ignore[attr-defined]
SIZES: tuple[str, ...] = Size.__args__  # type: ignore[attr-defined]
PLACEMENTS: tuple[str, ...] = Placement.__args__  # type: ignore[attr-defined]
