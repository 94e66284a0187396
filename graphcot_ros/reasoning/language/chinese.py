"""Folds what Chinese says before a noun into that noun: 盒子里的托盘上的杯子."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.lexicon import Token
from graphcot_ros.reasoning.language.parts import Item, Place, Thing, is_word, item_at, merged
from graphcot_ros.reasoning.language.places import INVERSE, OPPOSITE, RELATION_OF
from graphcot_ros.reasoning.language.senses import BREAKS
from graphcot_ros.reasoning.query import SIZES, TABLE, Constraint, Reference


def fold_modifiers(items: Sequence[Item]) -> list[Item]:
    stack: list[Item] = []
    for index, item in enumerate(items):
        following = item_at(items, index + 1)
        if isinstance(item, Thing):
            _push_thing(stack, item, following is not None and not is_word(following, *BREAKS))
        elif not (isinstance(item, Token) and item.chinese):
            stack.append(item)
        elif item.kind == "direction":
            _push_direction(stack, item.meaning)
        elif item.kind == "reach":
            _push_reach(stack, item, following)
        elif item.kind == "relation" and _ends(stack, "and", Thing):  # 跟瓶子挨着
            stack[-2:] = [_place(item.meaning, _last_things(stack))]
        elif item.kind == "directly" and isinstance(place := item_at(stack, len(stack) - 1), Place):
            place.constraint = replace(place.constraint, directly=True)
        elif item.kind == "alone":
            stack.append(_place("alone"))
        elif item.kind == "possessive":
            _close_clause(stack)
            stack.append(item)
            describes = isinstance(following, Thing) or is_word(
                following, "direction", "most", "viewer", "reach", "link", "relation", "not"
            )
            if not describes and _ends(stack, Place, "possessive"):
                _push_thing(stack, Thing(Reference("one"), ""))
        else:
            stack.append(item)
    return [item for item in stack if not is_word(item, "possessive")]


def _ends(stack: Sequence[Item], *pattern: str | type) -> bool:
    """Whether the stack ends so. A text stands for a word's kind or meaning."""
    return len(stack) >= len(pattern) and all(
        isinstance(item, wanted)
        if isinstance(wanted, type)
        else isinstance(item, Token) and wanted in (item.kind, item.meaning)
        for item, wanted in zip(stack[-len(pattern) :], pattern, strict=True)
    )


def _pop(stack: list[Item], wanted: str) -> str | None:
    """The meaning of the last word, which is taken off if it is the one wanted."""
    word = stack.pop() if _ends(stack, wanted) else None
    return word.meaning if isinstance(word, Token) else None


def _last_things(stack: Sequence[Item], count: int = 1) -> list[Thing]:
    return [item for item in stack if isinstance(item, Thing)][-count:]


def _place(kind: Any, anchors: Sequence[Thing] = (), by: Any = "", viewer: Any = "") -> Place:
    return Place(Constraint(kind, by=by, viewer=viewer), list(anchors), chinese=True)


def _push_direction(stack: list[Item], direction: str) -> None:
    last = item_at(stack, len(stack) - 2)
    if (
        _ends(stack, Place, "to")
        and isinstance(last, Place)
        and OPPOSITE.get(direction) == last.constraint.by
    ):
        stack.pop()  # 从左往右
        last.constraint = replace(last.constraint, kind="rank")
        return
    utmost = _pop(stack, "most") is not None
    _pop(stack, "reach")  # 靠左
    directly = _pop(stack, "directly") is not None
    _pop(stack, "possessive")
    if (
        _ends(stack, Thing)
        and _last_things(stack)[0].reference == TABLE
        and direction not in ("top", "inside")
    ):
        stack.pop()
    anchors = _last_things(stack) if _ends(stack, Thing) and not utmost else []
    # A lone 那个 or 都 belongs to what follows.
    if (
        anchors
        and anchors[0].reference.noun == "one"
        and anchors[0].text in ("那个", "这个", "那", "都")
    ):
        stack.pop()
        anchors = []
    if anchors:
        if direction in ("middle", "between") and _ends(stack, Thing, "and", Thing):
            anchors = _last_things(stack, 2)
        del stack[1 - 2 * len(anchors) :]
        among = direction in ("inside", "middle") and len(anchors) == 1
        among &= anchors[0].grouped or anchors[0].reference.count > 1 + (direction == "middle")
        place = _place("among" if among else RELATION_OF[direction], anchors)
        place.constraint = replace(place.constraint, directly=directly)
        place.negated = direction == "outside"
        stack += [
            place,
            *([_place("side", by="middle")] if among and direction == "middle" else []),
        ]
        return
    given = _ends(stack, "give", "viewer")  # 给我左边的杯子: the 我 receives
    viewer = None if given else _pop(stack, "viewer")
    _pop(stack, "near")  # 靠你右边
    utmost |= not _ends(stack, "verb", "from") and _pop(stack, "from") is not None
    by = (
        "near"
        if direction in ("beside", "around") or (viewer and direction == "front")
        else direction
    )
    place = _place(
        "rank" if utmost else "side",
        by={"between": "middle", "inside": "back", "outside": "front"}.get(by, by),
        viewer=viewer or "",
    )
    place.link = "" if viewer or utmost else f"bare {direction}"
    stack.append(place)


def _push_reach(stack: list[Item], word: Token, following: Item | None) -> None:
    by = word.meaning.removesuffix("est")
    mark = len(stack) - _ends(stack, "most")
    ordinal = (
        stack[mark - 1]
        if _ends(stack[:mark], "away", "viewer", Thing) or _ends(stack[:mark], "away", Thing, Thing)
        else None
    )
    mark -= ordinal is not None
    if _ends(stack[:mark], "away", "viewer") or _ends(stack[:mark], "away", Thing):
        origin = stack[mark - 1]
        anchors, viewer = (
            ([origin], "") if isinstance(origin, Thing) else ([], getattr(origin, "meaning", ""))
        )
        stack[mark - 2 :] = [place := _place("rank", anchors, by, viewer)]
        if isinstance(ordinal, Thing) and ordinal.reference.constraints:
            place.constraint = replace(place.constraint, nth=ordinal.reference.constraints[0].nth)
    elif is_word(following, "possessive") or following is None:
        stack[mark:] = [_place("rank", by=by)]
    else:
        stack.append(word)  # 靠近: what it is near follows


def _close_clause(stack: list[Item]) -> None:
    """At 的: what was said since a word of relation describes the noun to come."""
    last = item_at(stack, len(stack) - 2)
    if _ends(stack, "reach", "viewer"):
        stack[-2:] = [_place("rank", by="near", viewer=_pop(stack[:], "viewer"))]
    elif _ends(stack, "reach", Thing) and isinstance(last, Token):
        nearest = last.meaning == "nearest"
        stack[-2:] = [_place("rank" if nearest else "near", _last_things(stack), "near" * nearest)]
    elif _ends(stack, "relation", Thing) and isinstance(last, Token):
        stack[-2:] = [_place(last.meaning, _last_things(stack))]
    elif _ends(stack, "there_is", Thing) and not any(is_word(item, "ask") for item in stack):
        where = item_at(stack, len(stack) - 3)
        bare = where.link.removeprefix("bare ") if isinstance(where, Place) else ""
        relation = INVERSE.get(RELATION_OF.get(bare, ""))  # 上面有橙子的盘子
        if relation or _ends(stack[:-2], "object_mark"):
            stack[-2 - bool(relation) :] = [_place(relation or "holding", _last_things(stack))]


def _push_thing(stack: list[Item], thing: Thing, goes_on: bool = False) -> None:
    """`goes_on`: more of the clause follows it."""
    sizes = [each.by for each in thing.reference.constraints if each.by in SIZES]
    if sizes and _ends(stack, "than", Thing):  # 比杯子高的
        thing.change(constraints=())
        stack[-2:] = [_place("exceeds", _last_things(stack), sizes[0])]
    elif thing.text.startswith(("那", "这")) and not _ends(stack, "there_is", Thing):
        _close_clause(stack)  # 挨着瓶子那个杯子, without 的
    if thing.text != "都":
        _absorb_places(stack, thing)
    _absorb_opening(stack, thing)
    _absorb_negation(stack, thing, goes_on)
    stack.append(thing)


def _is_ranked(thing: Thing) -> bool:
    return any(each.kind == "rank" for each in thing.reference.constraints)


def _absorb_places(stack: list[Item], thing: Thing) -> None:
    while True:
        linked = _ends(stack, "possessive")
        place = item_at(stack, len(stack) - 1 - linked)
        if not (isinstance(place, Place) and place.chinese):
            return
        del stack[-1 - linked :]
        if (
            place.constraint.kind == "inside"
            and thing.headless
            and _is_ranked(thing)
            and not linked
        ):
            place.constraint = replace(place.constraint, kind="among")  # 杯子里最高的
            place.anchors[0].change(quantity="all")
        leads_there = _ends(stack, "verb", "at") or _ends(stack, Thing, "at")
        located = not leads_there and _pop(stack, "at") is not None
        if place.constraint.kind == "between":
            _pop(stack, "between")  # 夹在
        if located or (len(stack) > 1 and not _ends(stack, "comma", "not")):
            place.negated ^= _pop(stack, "not") is not None
        thing.reference = place.added_to(replace(thing.reference, pronoun=""))
        thing.folded = True


def _absorb_opening(stack: list[Item], thing: Thing) -> None:
    """那个 or 所有 that stood before its modifiers, or the group of which it is the 最上面的."""
    linked = _ends(stack, "possessive")
    earlier = item_at(stack, len(stack) - 1 - linked)
    if not (isinstance(earlier, Thing) and thing.chinese) or earlier.reference == TABLE:
        return
    if earlier.reference.noun == "one" and thing.folded and not earlier.folded:
        thing.reference = merged(replace(earlier.reference, pronoun=""), thing.reference)
    elif thing.headless and _is_ranked(thing) and (earlier.several or earlier.grouped or linked):
        thing.reference = _place("among", [earlier]).added_to(thing.reference)
    else:
        return
    del stack[-1 - linked :]


def _absorb_negation(stack: list[Item], thing: Thing, goes_on: bool) -> None:
    """In 把不是红色的积木…, the 不是 is about the colour."""
    negation, before = item_at(stack, len(stack) - 1), item_at(stack, len(stack) - 2)
    if not (isinstance(negation, Token) and negation.kind == "not" and thing.reference.colors):
        return
    within = isinstance(before, Thing) or is_word(
        before, "object_mark", "viewer", "verb", "particle"
    )
    opens = goes_on and "的" in thing.text
    if negation.text in ("不是", "非") and not thing.headless and (within or opens):
        stack.pop()
        unwanted = Reference(colors=thing.reference.colors)
        thing.change(colors=(), excluded=(*thing.reference.excluded, unwanted))
        thing.folded = True
        _absorb_opening(stack, thing)
