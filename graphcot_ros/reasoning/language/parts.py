"""The pieces that a sentence is built of, between its words and its commands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.lexicon import Token
from graphcot_ros.reasoning.query import SIZES, Constraint, Reference

MOST_READINGS = 12
Options = list[tuple[int, Reference]]  # each with its cost


@dataclass
class Thing:
    """A noun phrase, with whatever was said before its noun."""

    reference: Reference
    text: str
    known: bool = True  # its noun is in a list, or it has none
    grouped: bool = False
    twice: bool = False  # two such groups
    folded: bool = False  # it has taken in the Chinese phrases that stood before it

    def change(self, **fields: Any) -> "Thing":
        self.reference = replace(self.reference, **fields)
        return self

    @property
    def headless(self) -> bool:
        return self.reference.noun in ("", "one") and not self.reference.pronoun

    @property
    def chinese(self) -> bool:
        return self.folded or not self.text.isascii()

    @property
    def several(self) -> bool:
        return self.reference.quantity == "all" or self.reference.count > 1


@dataclass
class Place:
    """A phrase that says where something is, or is to go."""

    constraint: Constraint  # without its anchors
    anchors: list[Thing] = field(default_factory=list)
    link: str = ""  # the preposition's meaning
    chinese: bool = False  # so it stands before what it describes
    negated: bool = False
    bound: bool = False  # to the noun just before it
    rises: bool = False  # it follows "and" or a comma, so it is about the first noun
    describes: bool = False  # it follows "that is", so it is no destination
    inverted: bool = False  # it was said of the anchor: "with a cup behind it"

    def added_to(self, reference: Reference, anchors: Sequence[Reference] = ()) -> Reference:
        anchors = anchors or [settled(anchor.reference) for anchor in self.anchors]
        constraint = replace(self.constraint, anchors=tuple(anchors))
        if self.negated:
            return replace(
                reference, excluded=(*reference.excluded, Reference(constraints=(constraint,)))
            )
        return replace(reference, constraints=(*reference.constraints, constraint))


Item = Token | Thing | Place


def is_word(item: Item | None, *kinds: str, meaning: str | None = None) -> bool:
    return isinstance(item, Token) and item.kind in kinds and meaning in (None, item.meaning)


def any_word(items: Sequence[Item], *kinds: str) -> bool:
    return any(is_word(item, *kinds) for item in items)


def item_at(items: Sequence[Item], index: int) -> Item | None:
    return items[index] if 0 <= index < len(items) else None


def merged(first: Reference, second: Reference) -> Reference:
    """Both descriptions of one thing. Where they differ, the second holds."""
    named = second.noun not in ("", "one")
    return replace(
        first,
        noun=second.noun if named else first.noun,
        colors=second.colors or first.colors,
        constraints=first.constraints + second.constraints,
        excluded=first.excluded + second.excluded,
        attributes=first.attributes + second.attributes,
        quantity=first.quantity if second.quantity == "the" else second.quantity,
        count=second.count or first.count,
        other=first.other or second.other,
        owner=second.owner or first.owner,
        detail=second.detail or first.detail,
    )


def has_ordinal(reference: Reference) -> bool:
    """One that has yet to be told which way it counts."""
    return any(each.kind == "rank" and not each.by for each in reference.constraints)


def settled(reference: Reference) -> Reference:
    """An ordinal counts along the first direction that was named with it."""
    if (
        reference.noun == "whatever"
    ):  # "whatever is in the box", but one thing "in front of the cup"
        within = any(each.kind in ("on", "inside") for each in reference.constraints)
        reference = replace(reference, noun="", quantity="all" if within else "the")
    ordinal = next((c for c in reference.constraints if c.kind == "rank" and not c.by), None)
    axes = [c for c in reference.constraints if c.kind in ("rank", "side") and c.by]
    if not (ordinal and axes):
        return reference
    axis = min(axes, key=lambda c: (c.kind != "rank", c.by in SIZES))
    # "The last on the left" is at the left end, and "the last from the left" at the other.
    counted = replace(
        axis, kind="rank", nth=abs(ordinal.nth) if axis.kind == "side" else ordinal.nth
    )
    rest = (counted if c is axis else c for c in reference.constraints if c is not ordinal)
    return replace(reference, constraints=tuple(rest))


def attachments(head: Reference, places: Sequence[Place]) -> Options:
    """In "the cup by the bottle on the left", either may be on the left. Likeliest first."""
    options = islice(_attach(head, places), 4 * MOST_READINGS)
    return sorted(((cost, settled(each)) for cost, each in options), key=lambda o: o[0])[
        :MOST_READINGS
    ]


def _attach(head: Reference, places: Sequence[Place]) -> Iterator[tuple[int, Reference]]:
    if not places:
        yield 0, head
        return
    first, *rest = places
    if not first.anchors or first.anchors[-1].reference.noun == "table":
        yield from _attach(first.added_to(head), rest)
        return
    *others, last = (anchor.reference for anchor in first.anchors)
    for taken in reversed(range(len(rest) + 1)):
        inner, outer = rest[:taken], rest[taken:]
        if outer and outer[0].bound:
            continue
        cost = sum(place.rises for place in inner) + bool(outer and not outer[0].rises)
        for inner_cost, anchor in _attach(last, inner):
            described = first.added_to(head, [*map(settled, others), settled(anchor)])
            for outer_cost, reference in _attach(described, outer):
                yield cost + inner_cost + outer_cost, reference


def combinations(choices: Sequence[Sequence[tuple[int, Any]]]) -> list[tuple[int, tuple[Any, ...]]]:
    """One option from each list, with the summed cost. Likeliest first."""
    found: list[tuple[int, tuple[Any, ...]]] = [(0, ())]
    for options in choices:
        longer = ((a + b, (*chosen, each)) for (a, chosen), (b, each) in product(found, options))
        found = sorted(longer, key=lambda option: option[0])[:MOST_READINGS]
    return found
