"""Reads the phrases of place that follow their noun, as English has them.

A run of words of place is a bag of features (which way, for whom, how far), not a fixed wording.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphcot_ros.reasoning.language.lexicon import Token
from graphcot_ros.reasoning.language.parts import Item, Place, Thing, has_ordinal, is_word, item_at
from graphcot_ros.reasoning.query import Constraint

RELATION_OF = {
    "left": "left_of",
    "right": "right_of",
    "front": "in_front_of",
    "back": "behind",
    "top": "on",
    "bottom": "under",
    "middle": "between",
    "between": "between",
    "inside": "inside",
    "beside": "next_to",
    "around": "near",
    "outside": "inside",
}
OPPOSITE = {"left": "right", "right": "left", "front": "back", "back": "front"}
# How the anchor stands to a thing, given how the thing stands to the anchor.
INVERSE: dict[str, Any] = {
    "left_of": "right_of",
    "right_of": "left_of",
    "in_front_of": "behind",
    "behind": "in_front_of",
    "on": "holding",
    "inside": "holding",
    "above": "below",
    "below": "above",
    "under": "on",
    "next_to": "next_to",
}
# These say where a thing is in a picture of the table, and not what it rests on.
_PICTURED = {"north": "above", "upper": "above", "south": "below", "lower": "below"}
_LINKED = {"in": "inside", "into": "inside", "of": "among", "among": "among", "with": "holding"}
_CODES = {
    "viewer": "v",
    "owner": "w",
    "most": "m",
    "utmost": "d",
    "reach": "k",
    "direction": "d",
    "relation": "r",
    "directly": "j",
    "alone": "a",
    "than": "h",
    "link": "l",
}
_LINK_CODES = {"to": "t", "from": "f", "of": "o", "for": "?"}
# One phrase, in the codes above. "Furthest to your left" is one; "closest on your left" is two.
_PHRASE = re.compile(
    r"j*r[to]?v?"
    r"|j*m?[ltf]?w?m*(k[tfo]?w?m*)?j*d+m?(tw?d)?([otf][vw]?)?"
    r"|j*l?w?m*k+([tf]?v|[tf]w|[tf]?)"
    r"|af?|hv?|j*[ltfo]|."
)


def find_places(items: Sequence[Item]) -> list[Item]:
    items = [
        item
        for index, item in enumerate(items)
        if not (is_word(item, "particle", meaning="away") and _follows_reach(items, index))
    ]
    codes = "".join(map(_code, items))
    found: list[Item] = []
    index = 0
    while match := _PHRASE.match(codes, index):
        words = [item for item in items[index : match.end()] if isinstance(item, Token)]
        if match[0] in ("?", "v", "w", "m", "j"):
            found += [items[index]] if match[0] in "?v" else []
            index += 1
            continue
        if counted := _counted_from_viewer(found, items, index):
            found.append(counted)
            index += 2
            continue
        index = match.end()
        anchors = _anchors(items, index, words) if match[0][-1] not in "vwdma" else []
        places, taken = _read(words, anchors)
        if not places and (stranded := _stranded(found, words)):
            found.append(stranded)
            continue
        index += 2 * len(anchors) - 1 if taken else 0
        for place in places:
            place.bound = words[0].moved
        # "In the pile on the left" names a group, and "in the front row" only a side.
        following = item_at(items, index)
        placed = isinstance(following, Token) and _code(following) != "?" and not following.moved
        found += [each for each in places if not _is_idle(each, placed)] if places else words
    return found


def _counted_from_viewer(found: Sequence[Item], items: Sequence[Item], index: int) -> Place | None:
    """ "The third block away from you"."""
    before = item_at(found, len(found) - 1 - is_word(item_at(found, len(found) - 1), "particle"))
    viewer = item_at(items, index + 1)
    if not (isinstance(before, Thing) and isinstance(viewer, Token) and viewer.kind == "viewer"):
        return None
    if not (is_word(items[index], "link", meaning="from") and has_ordinal(before.reference)):
        return None
    return Place(Constraint("rank", by="near", viewer=viewer_of([viewer])))


def _is_idle(place: Place, placed: bool) -> bool:
    """ "In the pile" and "with them" narrow nothing down."""
    anchor = place.anchors[0] if place.anchors else None
    if anchor and anchor.reference.pronoun:
        return place.link == "with"
    if placed or not (anchor and anchor.grouped and anchor.headless):
        return False
    said = anchor.reference
    return place.constraint.kind == "among" and not (said.colors or said.count or said.constraints)


def _stranded(found: list[Item], words: Sequence[Token]) -> Place | None:
    """In "the book that the phone is on", takes the phone off the end and gives the relation."""
    relation = _LINKED.get(words[-1].meaning, words[-1].meaning)
    start = len(found) - 2 - is_word(item_at(found, len(found) - 3), "which")
    anchor = item_at(found, len(found) - 2)
    relative = isinstance(item_at(found, start - 1), Thing) and is_word(found[-1], "is")
    if not (relative and relation in INVERSE and isinstance(anchor, Thing)):
        return None
    del found[start:]
    return Place(Constraint(INVERSE[relation]), [anchor], bound=True, describes=True)


def viewer_of(words: Sequence[Token]) -> Any:
    return next((word.meaning for word in words if word.kind in ("viewer", "owner")), "")


def _code(item: Item) -> str:
    if not isinstance(item, Token):
        return "?"
    return _LINK_CODES.get(item.meaning, "l") if item.kind == "link" else _CODES.get(item.kind, "?")


def _follows_reach(items: Sequence[Item], index: int) -> bool:
    return any(is_word(item_at(items, index - back), "reach", "alone") for back in (1, 2))


def _anchors(items: Sequence[Item], start: int, words: Sequence[Token]) -> list[Thing]:
    """The thing that follows; for "between", all that are listed."""
    listing = any(word.meaning in ("between", "middle", "surrounded", "of") for word in words)
    listing &= any(word.kind != "link" and word.meaning not in OPPOSITE for word in words)
    first, second = item_at(items, start), item_at(items, start + 2)
    if isinstance(first, Thing) and isinstance(second, Thing) and words[0].kind != "link":
        # "Next to a red block and a blue one", "behind the red and blue blocks".
        vague = first.reference.quantity == second.reference.quantity == "any"
        listing |= vague or (first.reference.noun == "one" and not first.text.endswith("one"))
    anchors: list[Thing] = []
    while isinstance(thing := item_at(items, start + 2 * len(anchors)), Thing):
        anchors.append(thing)
        pair = words[0].meaning == "between" and len(anchors) == 2
        if pair or not (listing and is_word(item_at(items, start + 2 * len(anchors) - 1), "and")):
            break
    return anchors


def _is_cluster(thing: Thing) -> bool:
    return thing.grouped and thing.reference.count != 2


def _read(words: Sequence[Token], anchors: list[Thing]) -> tuple[list[Place], bool]:
    """The places that one phrase names, and whether the anchors belong to it."""
    kinds = {word.kind: word.meaning for word in reversed(words)}
    viewer, directly, link = viewer_of(words), "directly" in kinds, kinds.get("link", "")
    on_table = bool(anchors) and anchors[0].reference.noun == "table"

    def place(kind: Any, things: list[Thing] | None = None, by: Any = "") -> Place:
        constraint = Constraint(kind, by=by, viewer=viewer, directly=directly)
        return Place(constraint, things or [], link if words[0].kind == "link" else "")

    if anchors and anchors[0].twice:
        ends = anchors[0].change(quantity="the" if anchors[0].reference.count else "all")
        return [place("between", [ends, replace(ends)])], True
    if kinds.get("relation") == "between" and len(anchors) == 1 and _is_cluster(anchors[0]):
        return [place("side", by="middle"), place("among", anchors)], True
    if "alone" in kinds:
        return [place("alone")], bool(anchors)
    if "than" in kinds:
        return ([place("exceeds", anchors)] if anchors else []), bool(anchors)
    if kinds.get("relation") == "outside":
        return ([replace(place("inside", anchors), negated=True)] if anchors else []), bool(anchors)
    if "relation" in kinds:
        if viewer and kinds["relation"] == "next_to":
            return [place("rank", by="near")], False
        return ([place(kinds["relation"], anchors)] if anchors else []), bool(anchors)
    reach = kinds.get("reach", "")
    directions = [word.meaning for word in words if word.kind in ("direction", "utmost")]
    if not directions:
        if reach == "near" and anchors and "most" not in kinds and not words[0].moved:
            return [place("near", anchors)], True
        if reach:
            by = reach.removesuffix("est").removesuffix("th")
            return [place("rank", [] if on_table else anchors, by)], bool(anchors)
        link = "in" if words[-1].text == "out of" else link
        grouped = anchors and anchors[0].grouped and link in ("in", "from")
        return (
            [place("among" if grouped else _LINKED.get(link, "on"), anchors)] if anchors else []
        ), bool(anchors)
    # "From left to right" counts from the left.
    directions = directions[:1] if OPPOSITE.get(directions[0]) == directions[-1] else directions
    counted = any(word.meaning == "from" for word in words[:-1])
    if reach.startswith("far") and counted and words[0].kind == "reach":
        directions = [OPPOSITE.get(each, each) for each in directions]
    if directions == ["front"] and words[-1].kind == "viewer":
        return [place("side", by="near")], False
    utmost = counted or bool(reach or kinds.keys() & {"most", "utmost"})
    sides = [place("rank" if utmost and len(directions) == 1 else "side", by=d) for d in directions]
    if not anchors or on_table:
        return sides, bool(anchors)
    within = anchors[0].grouped or (len(anchors) == 1 and anchors[0].reference.count > 2)
    within &= directions != ["front"]
    within |= words[0].moved or utmost or (len(directions) > 1 and anchors[0].several)
    within |= directions == ["middle"] and len(anchors) == 1 and not anchors[0].reference.count
    within |= words[0].text in ("upper", "lower") and anchors[0].several  # "the lower of the two"
    if words[-1].meaning == "of" and within:
        return [*sides, place("among", anchors)], True
    if words[-1].meaning != "of" and (utmost or words[0].moved):
        return [*sides, *_read(words[-1:], anchors)[0]], True
    pictured = {word.meaning: _PICTURED[word.text] for word in words if word.text in _PICTURED}
    places = [place(pictured.get(each, RELATION_OF[each]), anchors) for each in directions]
    for later in places[1:]:  # "to the upper left of" says both of one thing
        later.rises = True
    return places, True
