"""Reads tokens as queries. A sentence may have several readings; the graph picks among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from graphcot_ros.reasoning.lexicon import Token
from graphcot_ros.reasoning.query import TABLE, Description, Intent, Query
from graphcot_ros.scene.graph import USER_FRAME

Tokens = Sequence[Token]
PLACE_RELATIONS = ("inside", "on", "next_to")
_POSTPOSITION_SIDES = {"left_of": "left", "right_of": "right"}
_IT = Description(is_pronoun=True)


def read_queries(tokens: Tokens) -> list[Query]:
    kinds = [token.kind for token in tokens]
    if kinds == ["home"]:
        return [Query(Intent.HOME)]
    if kinds.count("put") == 1:
        verb = kinds.index("put")
        return list(dict.fromkeys(_places(tokens[:verb], tokens[verb], tokens[verb + 1 :])))
    target = _picked(tokens)
    return [Query(Intent.PICK, target)] if target else []


def read_description(tokens: Tokens) -> Description | None:
    """An object, with at most one relation to another. Every token must be used."""
    tokens = [token for token in tokens if token.kind != "which"]
    relations = [i for i, token in enumerate(tokens) if token.kind.endswith("position")]
    if not relations:
        return _plain(tokens)
    index = relations[0]
    before, word, after = tokens[:index], tokens[index], tokens[index + 1 :]
    if word.kind == "postposition" and not before and word.meaning in _POSTPOSITION_SIDES:
        side = Token(word.text, "side", f"{USER_FRAME} {_POSTPOSITION_SIDES[word.meaning]}")
        return _plain([side, *after])
    head, anchor = map(_plain, (before, after) if word.kind == "preposition" else (after, before))
    if head is None or anchor is None or head.is_table or head.is_pronoun:
        return None
    if anchor.is_table and word.meaning != "on":
        return None
    return replace(head, relation=word.meaning, anchor=anchor)


def _plain(tokens: Tokens) -> Description | None:
    kinds = [token.kind for token in tokens]
    if kinds in (["table"], ["pronoun"]):
        return TABLE if kinds == ["table"] else _IT
    colors, nouns, sides, things = (
        [token for token in tokens if token.kind == kind]
        for kind in ("color", "noun", "side", "thing")
    )
    if len(colors + nouns + sides + things) != len(tokens) or not tokens:
        return None
    if colors and colors[-1].labels and not nouns and not things:
        nouns = [colors.pop()]
    if len(colors) > 1 or len(nouns + things) > 1 or len(sides) > 1:
        return None
    frame, side = sides[0].meaning.split() if sides else (USER_FRAME, "")
    return Description(
        word=nouns[0].text if nouns else "",
        labels=nouns[0].labels if nouns else frozenset(),
        color=colors[0].meaning if colors else "",
        side=side,
        side_frame=frame,
    )


def _picked(tokens: Tokens) -> Description | None:
    """The object of "pick up X", "pick X up", "拿起X" or "把X拿起来"."""
    if tokens and tokens[0].kind == "pick":
        return _movable(tokens[1 : -1 if tokens[-1].kind == "up" else None])
    return _movable(tokens[:-1]) if tokens and tokens[-1].kind == "pick" else None


def _movable(tokens: Tokens) -> Description | None:
    description = read_description(tokens)
    return None if description == TABLE else description


def _places(before: Tokens, verb: Token, after: Tokens) -> Iterator[Query]:
    joined = before[:-1] if before and before[-1].kind == "and" else before
    earlier = _picked(joined) or _movable(before)  # "pick up X and put…", or "把X放…"
    if before and earlier is None:
        return
    for cut in range(len(after) + 1):
        named = _movable(after[:cut]) if cut else _IT
        if named is None or (earlier and named != _IT):
            continue
        for relation, destination in _destinations(verb, after[cut:]):
            if relation in PLACE_RELATIONS and (relation == "on" or not destination.is_table):
                yield Query(Intent.PLACE, earlier or named, relation, destination)


def _destinations(verb: Token, tokens: Tokens) -> Iterator[tuple[str, Description]]:
    down = verb.meaning == "down"
    if tokens and tokens[0].kind == "down":
        down, tokens = True, tokens[1:]
    if not tokens:
        if down:
            yield "on", TABLE
        return
    if tokens[0].kind == "preposition":
        relation, tokens = tokens[0].meaning, tokens[1:]
    elif tokens[-1].kind == "postposition":
        relation, tokens = tokens[-1].meaning, tokens[:-1]
    else:
        relation = verb.meaning
    if destination := read_description(tokens):
        yield relation, destination
