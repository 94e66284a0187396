"""Reads the words that pick out one object."""

from collections.abc import Sequence
from dataclasses import replace

from graphcot_ros.reasoning.lexicon import UNKNOWN, Token, joined
from graphcot_ros.reasoning.query import IT, TABLE, Description
from graphcot_ros.scene.graph import USER_FRAME

Tokens = Sequence[Token]
_POSTPOSITION_SIDES = {"left_of": "left", "right_of": "right"}
_NAMING = ("noun", "thing", "taught", UNKNOWN)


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
        return TABLE if kinds == ["table"] else IT
    colors, sides, attributes = (
        [token for token in tokens if token.kind == kind] for kind in ("color", "side", "attribute")
    )
    names = [token for token in tokens if token.kind in _NAMING]
    if len(colors + sides + attributes + names) != len(tokens) or not tokens:
        return None
    if colors and colors[-1].labels and not names:
        names = [replace(colors.pop(), kind="noun")]  # "the orange"
    elif colors and len(colors[-1].text) == 1 and names and names[0].kind == UNKNOWN:
        names.insert(0, replace(colors.pop(), kind=UNKNOWN))  # 红薯 is not a red 薯
    named = _named(names)
    if named is None or len(colors) > 1 or len(sides) > 1:
        return None
    frame, side = sides[0].meaning.split() if sides else (USER_FRAME, "")
    color = colors[0].meaning if colors else ""
    return replace(named, color=color, side=side, side_frame=frame, attributes=tuple(attributes))


def _named(tokens: Tokens) -> Description | None:
    """Known nouns go by their labels. Other words are left for the pictures to judge."""
    kinds = [token.kind for token in tokens]
    if kinds in ([], ["thing"]):
        return Description()
    if kinds == ["taught"]:
        return Description(word=tokens[0].text, taught=tokens[0].text)
    if "taught" in kinds or "thing" in kinds[:-1]:
        return None
    if kinds[-1] == UNKNOWN:  # "mustard", "can of soup"
        nouns = [token for token in tokens if token.kind == "noun"]
        return Description(
            word=joined(tokens), bare_noun=nouns[0].text if nouns else "", is_phrase=True
        )
    if len(tokens) == 1:
        return Description(word=tokens[0].text, labels=tokens[0].labels)
    # "mustard bottle"
    return Description(word=joined(tokens), labels=tokens[-1].labels, bare_noun=tokens[-1].text)
