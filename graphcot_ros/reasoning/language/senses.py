"""Chooses among a word's senses by its neighbours: "can you" or "the can", "right" or "right"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token, joined

BREAKS = frozenset(("stop_mark", "comma", "query_mark"))
_OPENERS = BREAKS | {"then", "no", "yes", "pause", "thanks", "cancel", "before", "after"}
_MODIFIERS = frozenset(
    ("article", "color", "size", "owner", "ordinal", "number", "attribute", "usual", "measure")
)
_HEADS = frozenset(("noun", "thing", "color", "size", "group", UNKNOWN))
_OBJECTS = frozenset(("article", "owner", "pronoun", "viewer", "number", "particle", "thing"))
_EDGE = Token("", "stop_mark")


@dataclass(frozen=True)
class _Context:
    word: Token
    rivals: frozenset[str]  # the kinds of all its senses
    earlier: Sequence[Token]
    later: Sequence[tuple[Token, ...]]  # with all their senses, and without mere padding

    @property
    def previous(self) -> Token:
        return self.earlier[-1] if self.earlier else _EDGE

    def next_is(self, kinds: frozenset[str] | set[str]) -> bool:
        return any(sense.kind in kinds for sense in (self.later[0] if self.later else [_EDGE]))

    @property
    def opens(self) -> bool:
        return self.previous.kind in _OPENERS

    @property
    def alone(self) -> bool:
        return self.opens and self.next_is(BREAKS | {"thanks"})

    @property
    def nominal(self) -> bool:
        """It stands within a noun phrase."""
        return self.previous.kind in _MODIFIERS and self.previous.meaning != "all"

    @property
    def after_all(self) -> bool:
        return any(
            t.meaning in ("all", "any", "things", "something") or t.plural for t in self.earlier
        )


def _is_verb(at: _Context) -> bool:
    word, previous = at.word, at.previous
    if word.chinese:
        if "group" in at.rivals:
            return not at.nominal
        return not ("particle" in at.rivals and previous.kind == "verb") and not (
            "attribute" in at.rivals and at.next_is({"possessive", "query_mark"})
        )
    if "relation" in at.rivals:  # "nobody touches it", but "the block that is not touching it"
        return previous.kind == "not" and not any(each.kind in _HEADS for each in at.earlier)
    if "not" in at.rivals:  # "avoid the vase", but "avoid moving it"
        return not at.next_is({"verb"})
    if previous.text in ("the", "a", "an") or previous.kind == "owner":
        return False
    if at.rivals <= {"verb", "use"}:
        return True
    wanted = word.kind == "use" and previous.text in ("to", "i")
    leads = at.opens or previous.kind in ("and", "not", "viewer", "allow")
    takes_object = at.next_is(_OBJECTS | ({"color"} if "noun" not in at.rivals else set()))
    return wanted or (leads and (takes_object or at.rivals <= {"verb", "group"}))


def _is_color(at: _Context) -> bool:
    """ "The orange" is a fruit; "the orange one" and "the orange and the red block" are not."""
    listed = at.next_is({"or"}) or (
        at.next_is({"and"})
        and len(at.later) > 1
        and any(sense.kind == "color" for sense in at.later[1])
    )
    predicate = at.previous.kind in ("is", "which")
    follows = at.next_is(_HEADS - {UNKNOWN} | {"possessive"}) and at.later[0][0].text != "'s"
    return "noun" not in at.rivals or follows or listed or predicate


def _is_correction(at: _Context) -> bool:
    if "not" in at.rivals and at.word.chinese:
        return at.alone
    if "not" in at.rivals:  # "no, the blue one", but "it is no use" and "no cups"
        return at.previous.kind not in (
            "is",
            "there_is",
            "link",
            "and",
            "possessive",
        ) and not at.next_is({"noun"})
    return at.opens or "or" not in at.rivals


def _is_asking(at: _Context) -> bool:
    """Not in "the cup which is red", nor in "give me what is on the plate"."""
    if "thing" in at.rivals:
        return not any(each.kind == "verb" and each.meaning != "look" for each in at.earlier[-2:])
    return "which" not in at.rivals or at.previous.kind not in (
        "noun",
        "thing",
        "comma",
        "and",
        "viewer",
        "direction",
    )


def _is_exactly(at: _Context) -> bool:
    placed = at.previous.kind in ("article", "owner", "most", "reach", "link")
    leads = at.next_is({"relation", "here", "pronoun"}) or any(
        sense.text in ("in", "on top of", "at", "near", "to") for sense in (at.later or [()])[0]
    )
    return not placed and leads


def _is_spatial(at: _Context) -> bool:
    """ "The block that is before the red one", but "take the block before the red one"."""
    said_of_it = any(each.kind in ("which", "is") for each in at.earlier[-2:])
    follows = at.previous.kind in ("which", "is", "directly") and said_of_it
    return not at.rivals & {"before", "after"} or follows


# The first kind whose test passes is taken. A kind without a test always passes, after these.
_TESTS: dict[str, Callable[[_Context], bool]] = {
    "yes": lambda at: at.alone or at.rivals == {"yes"},
    "cancel": lambda at: at.alone or "not" not in at.rivals,
    "no": _is_correction,
    "measure": lambda at: (
        at.rivals == {"measure"}
        or (
            at.previous.kind in ("article", "number", "ordinal", "ask", "verb")
            and at.previous.meaning not in ("all", "give", "want")
            and ("noun" not in at.rivals or at.next_is({"noun"}))
            and (at.previous.meaning != "any" or at.word.text != "把")
        )
    ),
    "use": _is_verb,
    "verb": _is_verb,
    "ask": lambda at: at.alone if "filler" in at.rivals else _is_asking(at),
    "color": _is_color,
    "directly": lambda at: _is_exactly(at) or at.rivals == {"directly"},
    "ordinal": lambda at: (
        "then" not in at.rivals
        or at.nominal
        or (at.next_is(_HEADS | {"link"}) and not at.next_is({"verb"}))
    ),
    "number": lambda at: (
        "thing" not in at.rivals
        or (
            at.next_is({"noun", "color", "size", "group"})
            and at.previous.kind not in ("color", "size")
        )
    ),
    "which": lambda at: (
        "article" not in at.rivals
        or (at.previous.kind in ("noun", "thing") and not at.next_is(_HEADS - {UNKNOWN}))
    ),
    "except": lambda at: (
        at.rivals == {"except"}
        or (at.after_all and at.next_is(_OBJECTS | _HEADS) and not at.next_is({"verb"}))
        or (at.opens and "relation" in at.rivals)
    ),
    "article": lambda at: "filler" not in at.rivals or at.opens or not at.next_is(BREAKS),
    "noun": lambda at: (
        "filler" not in at.rivals
        or (at.previous.kind == "noun" and not at.next_is({"verb"}))
        or at.previous.kind in _MODIFIERS | {"verb", "link", "relation", "direction"}
        or at.next_is({"link", "attribute"})
    ),
    "direction": lambda at: (
        "particle" not in at.rivals or at.nominal or at.previous.kind in ("link", "most", "reach")
    ),
    "relation": _is_spatial,
    "groups": lambda at: any(each.meaning in ("between", "middle") for each in at.earlier[-4:]),
}


def choose_senses(words: Sequence[tuple[Token, ...]]) -> list[Token]:
    """One sense for each word. Padding is left out, and runs of unknown words are joined."""
    words = [senses for senses in words if any(sense.kind != "filler" for sense in senses)]
    tokens: list[Token] = []
    for index, senses in enumerate(words):
        rivals = frozenset(sense.kind for sense in senses)
        order = [*_TESTS, *(kind for kind in sorted(rivals) if kind != "filler"), "filler"]
        passing = (
            sense
            for sense in sorted(senses, key=lambda sense: order.index(sense.kind))
            if sense.kind not in _TESTS
            or _TESTS[sense.kind](_Context(sense, rivals, tokens, words[index + 1 :]))
        )
        token = _in_chinese(
            next(passing, Token(senses[0].text, UNKNOWN)), tokens, words[index + 1 :]
        )
        if token.kind == UNKNOWN and tokens and _runs_on(tokens[-1], token):
            token = replace(token, text=joined([tokens.pop().text, token.text]))
        if token.text == "one of" and tokens and _describes_one(tokens[-1]):
            tokens += [Token("one", "thing", "one"), Token("of", "link", "of")]
        elif token.kind != "filler":
            tokens.append(token)
    return tokens


def _describes_one(earlier: Token) -> bool:
    """ "The left one of the cups" is not any one of them."""
    return earlier.kind in ("direction", "utmost", "reach", "color", "size", "ordinal")


def _runs_on(earlier: Token, unknown: Token) -> bool:
    """The 长 of 长颈鹿 is no size."""
    prefix = earlier.kind in ("size", "color") and earlier.chinese and len(earlier.text) == 1
    return earlier.kind == UNKNOWN or (prefix and unknown.chinese)


def _in_chinese(token: Token, earlier: list[Token], later: Sequence[tuple[Token, ...]]) -> Token:
    previous = earlier[-1] if earlier else _EDGE
    rest = [senses[0] for senses in later]
    rest = rest[: next((i for i, each in enumerate(rest) if each.kind in BREAKS), len(rest))]
    described = bool(rest) and rest[0].kind == "possessive"
    if token.kind == "relation" and described and previous.kind == "direction":
        return replace(token, kind="directly")  # 下面紧挨着的
    pours = any(each.meaning in ("pour", "fill") for each in rest)
    if pours and token.text in ("给", "拿") and rest[0].kind not in ("viewer", "verb"):
        return replace(token, kind="link", meaning="into" if token.text == "给" else "with")
    if (
        token.text in ("没", "没有")
        and not rest
        and any(each.kind == "there_is" for each in earlier)
    ):
        return replace(token, kind="query_mark")
    if token.text == "离" and any(each.meaning == "leave" for each in rest):  # 离花瓶远点
        return replace(token, kind="filler")
    if token.text == "再" and previous.kind == "not":  # 别再…
        return replace(token, kind="filler")
    if token.text == "来" and previous.kind == "verb" and previous.text[-1] in "起出下":
        return replace(token, kind="filler")
    if token.text == "被" and described:
        return replace(token, kind="direction", meaning="bottom")  # 被压着的
    if token.text == "后" and not described and any(each.kind == "verb" for each in earlier):
        return replace(token, kind="then")
    # In 放在盘子上的橙子, the verb says where the orange is, and asks for nothing.
    if (
        token.chinese
        and token.meaning in ("put", "stack")
        and [each.meaning for each in rest[:1]] == ["at"]
        and any(each.kind == "possessive" for each in rest)
        and (
            previous.kind in ("object_mark", "viewer", "verb", "particle", "is")
            or any(each.kind in ("verb", "ask") for each in rest)
            or rest[-1].kind in ("possessive", "measure")
        )
        and previous.kind not in ("noun", "pronoun", "possessive")
    ):
        return replace(token, kind="filler")
    return token
