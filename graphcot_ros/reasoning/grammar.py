"""Reads tokens as queries. A sentence may have several readings; the graph picks among them."""

from collections.abc import Iterator

from graphcot_ros.reasoning.descriptions import Tokens, read_description
from graphcot_ros.reasoning.lexicon import Token
from graphcot_ros.reasoning.query import IT, TABLE, Description, Intent, Query

PLACE_RELATIONS = ("inside", "on", "next_to")


def read_queries(tokens: Tokens) -> list[Query]:
    kinds = [token.kind for token in tokens]
    if kinds == ["home"]:
        return [Query(Intent.HOME)]
    if "ask" in kinds or "is" in kinds:
        return list(_questions(tokens))
    if kinds.count("put") == 1:
        verb = kinds.index("put")
        return list(dict.fromkeys(_places(tokens[:verb], tokens[verb], tokens[verb + 1 :])))
    target = _picked(tokens)
    return [Query(Intent.PICK, target)] if target else []


def _questions(tokens: Tokens) -> Iterator[Query]:
    """ "What is in X", "what pattern is X" and "is X open", in either language's order."""
    asks = [token for token in tokens if token.kind == "ask"]
    rest = [token for token in tokens if token.kind not in ("ask", "is")]
    attribute = asks[0].meaning if asks else ""
    if not attribute and rest and rest[-1].kind == "attribute":
        attribute = rest.pop().meaning
    if attribute and len(asks) < 2 and (target := _movable(rest)):
        yield Query(Intent.ASK, target, attribute=attribute)


def _picked(tokens: Tokens) -> Description | None:
    """The object of "pick up X", "pick X up", "拿起X" or "把X拿起来"."""
    if tokens and tokens[0].kind == "pick":
        return _movable(tokens[1 : -1 if tokens[-1].kind == "up" else None])
    return (
        _movable(tokens[:-1])
        if tokens and tokens[-1].kind == "pick" and _follows_object(tokens[-1])
        else None
    )


def _follows_object(verb: Token) -> bool:
    """In Chinese it may. In English, words before the verb say something else."""
    return not verb.text.isascii()


def _movable(tokens: Tokens) -> Description | None:
    description = read_description(tokens)
    return None if description == TABLE else description


def _places(before: Tokens, verb: Token, after: Tokens) -> Iterator[Query]:
    joined = before[:-1] if before and before[-1].kind == "and" else before
    # "pick up X and put…", or "把X放…"
    earlier = _picked(joined) or (_movable(before) if _follows_object(verb) else None)
    if before and earlier is None:
        return
    for cut in range(len(after) + 1):
        named = _movable(after[:cut]) if cut else IT
        if named is None or (earlier and named != IT):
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
