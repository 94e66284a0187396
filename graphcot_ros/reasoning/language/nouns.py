"""Finds the noun phrases among the words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token, joined
from graphcot_ros.reasoning.language.parts import Item, Thing
from graphcot_ros.reasoning.query import TABLE, Constraint, Reference
from graphcot_ros.scene.vocabulary import load_vocabulary

_DESCRIBING = ("color", "size", "attribute", "usual", "ordinal", "number", "measure")
_SPATIAL = ("most", "utmost", "reach", "direction")
_HEADS = ("noun", "thing", "table", "group")
_END = Token("", "stop_mark")


def find_things(tokens: Sequence[Token]) -> list[Item]:
    """ "The closest block to you" comes out as "the block", "closest", "to", "you"."""
    items: list[Item] = []
    index = 0
    while index < len(tokens):
        scanner = _Scanner(tokens, index, bool(items) and isinstance(items[-1], Thing))
        if thing := scanner.scan():
            items += [thing, *(replace(each, moved=True) for each in scanner.spatial)]
            index = scanner.index
        else:
            if tokens[index].kind not in ("article", "measure"):
                items.append(tokens[index])
            index += 1
    return items


class _Scanner:
    def __init__(self, tokens: Sequence[Token], start: int, after_thing: bool) -> None:
        self.index = start
        self.spatial: list[Token] = []  # English words of place that stand before the noun
        self._tokens, self._start, self._after_thing = tokens, start, after_thing
        self._words: list[Token] = []
        self._heads: list[Token] = []
        self._contents = ""
        self._owner = ""
        self._grouped = False
        self._groups: Token | None = None  # "pairs", in "two pairs of"

    def scan(self) -> Thing | None:
        first = self._peek()
        if first.kind == "pronoun":
            self.index += 1
            pronoun: Any = first.meaning
            return Thing(Reference(pronoun=pronoun), first.text)
        while self._take_modifier():
            self.index += 1
        self._take_heads()
        if self._heads or self._grouped:
            return self._build()
        # "The left" and "your right" are places, and "the" alone is nothing.
        telling = [w for w in self._words if w.text != "the" and w.kind != "measure"]
        if self.spatial:
            self.index = self._tokens.index(self.spatial[0], self._start)
            self.spatial.clear()
            return self._build() if any(w.kind != "article" for w in telling) else None
        return self._build() if telling or self._owner == "mine" else None

    def _peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        return self._tokens[index] if index < len(self._tokens) else _END

    def _take_modifier(self) -> bool:
        token, following, started = self._peek(), self._peek(1), self.index > self._start
        described = any(word.kind in ("color", "size", "attribute") for word in self._words)
        if token.kind == "article":
            if (described or self.spatial) and not token.chinese:
                return False
            self._words.append(token)
        elif token.kind in _DESCRIBING:
            self._words.append(token)
        elif (token.kind == "owner" and following.kind not in _SPATIAL) or (
            token.kind == "viewer" and token.chinese and self._owns()
        ):
            self._owner = "my" if token.meaning == "user" else ""
        elif token.kind == UNKNOWN and following.kind == "possessive" and self._is_name():
            self._owner = token.text
        elif token.kind == "group" and (following.meaning == "of" or token.chinese):
            self._grouped, self._words = True, []  # "a small group": no small things
            self.index += following.meaning == "of"
        elif token.kind == "groups":
            self._grouped, self._groups, self._words = True, token, []
            self.index += following.meaning == "of"
        elif token.kind in _SPATIAL and not token.chinese:
            if (self._after_thing and not started) or (described and token.kind != "most"):
                return False
            self.spatial += [] if following.kind == "size" and token.kind == "most" else [token]
        elif token.kind == "most":
            return following.kind == "size"
        elif token.kind == UNKNOWN and following.kind in ("color", "size", "noun", "thing"):
            if not started and not self._opens_phrase():
                return False
            self._heads.append(token)
        else:
            between_colors = token.kind in ("or", "comma") and described and not token.chinese
            return (
                (
                    token.kind == "possessive"
                    and started
                    and (
                        described
                        or not self._words
                        or self._words[-1].kind == "usual"
                        or following.kind in (*_HEADS, "color")
                    )
                )
                or (token.kind == "or" and described and following.kind == "color")
                or (
                    between_colors
                    and following.kind in ("color", "size")
                    and self._words[-1].kind == "size"
                )
                or (token.text == "away" and bool(self.spatial))
            )
        return True

    def _owns(self) -> bool:
        """我的杯子 and 我常用的, but not 我的左边."""
        following = self._peek(1)
        nominal = (*_HEADS, *_DESCRIBING, "article", UNKNOWN)
        return following.kind == "usual" or (
            following.kind == "possessive" and self._peek(2).kind in nominal
        )

    def _is_name(self) -> bool:
        return self._peek(1).text == "'s" or self._peek(2).kind in (*_HEADS, "color", "article")

    def _opens_phrase(self) -> bool:
        """An unknown word at the start of a clause is more likely a verb."""
        before = self._tokens[self.index - 1] if self.index else _END
        return before.kind in ("verb", "link", "relation", "viewer", "object_mark", "possessive")

    def _take_heads(self) -> None:
        named = False
        while True:
            token = self._peek()
            if token.kind == UNKNOWN:
                within = self.index > self._start or self._opens_phrase()
                # After a noun it is the rest of a compound, unless a verb or adverb is due there.
                if not (self._is_compound() if named else within):
                    return
            elif token.kind == "noun" and named and self._heads[-1].kind != "noun":
                return
            elif token.kind == "group" and named and not (token.chinese or self._heads[-1].plural):
                self._grouped = True  # "the green block cluster"
                self.index += 1
                return
            elif token.kind not in _HEADS or (named and token.kind != "noun"):
                break
            elif named and self._heads[-1].plural:
                return
            if token.kind == "group":
                self._grouped = True
                self._words = [word for word in self._words if word.kind != "size"]
            else:
                self._heads.append(token)
            self.index, named = self.index + 1, token.kind != "group"
        following = self._peek(1)
        if (
            named
            and token.meaning == "of"
            and following.kind in ("noun", UNKNOWN)
            and self._heads[-1].kind == "noun"
        ):
            self._contents = following.meaning or following.text
            self.index += 2
        elif named and token.text == "们":
            self._words.append(token)
            self.index += 1

    def _is_compound(self) -> bool:
        """ "Pen holder" and 杯垫 name no pen and no cup."""
        token, head = self._peek(), self._heads[-1]
        if head.kind != "noun" or head.plural:
            return False
        if token.chinese:
            return token.text[0] in load_vocabulary().nouns["compound_endings"]
        return " " not in token.text and not token.text.endswith(("ly", "ed", "ing", "s"))

    def _build(self) -> Thing:
        words, heads = self._words, self._heads
        articles = {word.meaning for word in words if word.kind == "article"}
        count = next((int(word.meaning) for word in words if word.kind == "number"), 0)
        count = count or int(self._groups.meaning or 0 if self._groups else 0)
        noun, detail, contents = self._name()
        head = heads[-1] if heads else _END
        rest = "rest" in articles or head.meaning == "rest"
        measured = any(word.kind == "measure" for word in words)
        ranks: list[Any] = [("", int(w.meaning)) for w in words if w.kind == "ordinal"]
        ranks += [(w.meaning, 1) for w in words if w.kind == "size"]
        if len(self._tokens) == 1 and self._tokens[0].text.isdigit():  # an option, by its number
            ranks, count = [("", count)], 0
        if (
            [word.kind for word in words] == ["article", "number"]
            and words[1].text.isdigit()
            and not heads
        ):
            noun, count = f"number {count}", 0  # "the 3" is what has a 3 on it
        definite = bool(articles & {"the", "this", "other", "rest"} or ranks or self._owner)
        quantity: Any = "the"
        if (
            articles & {"any", "another"}
            or head.meaning == "something"
            or (head.text == "one" and not words and not self.spatial)
        ) or (not definite and "all" not in articles and (count or measured)):
            quantity = "any"
        elif not count and (
            "all" in articles
            or any(word.plural for word in (head, *words))
            or head.meaning in ("ones", "things", "rest")
            or self._grouped
            or (rest and not measured and (head.chinese or not heads))
        ):
            quantity = "all"
        usual = any(word.kind == "usual" for word in words)
        pointing = all(w.meaning in ("this", "1") or w.kind == "measure" for w in words)
        pointing &= (
            not self._grouped
            and "this" in articles
            and noun in ("", "one")
            and not (self._owner or detail)
        )
        reference = Reference(
            noun=noun,
            colors=tuple(word.meaning for word in words if word.kind == "color"),
            constraints=tuple(Constraint("rank", by=by, nth=nth) for by, nth in ranks),
            quantity=quantity,
            count=count if count > 1 else 0,
            pronoun="this" if pointing and not self.spatial else "",
            other=rest or bool(articles & {"other", "another"}),
            owner=f"{self._owner or 'my'} usual" if usual else self._owner,
            attributes=tuple(w.meaning for w in words if w.kind == "attribute") + contents,
            detail=detail,
        )
        text = joined(token.text for token in self._tokens[self._start : self.index])
        reference = TABLE if head.kind == "table" else reference
        return Thing(reference, text, head.kind != UNKNOWN, self._grouped, bool(self._groups))

    def _name(self) -> tuple[str, str, tuple[str, ...]]:
        """The noun, the unknown words that go with it, and what it is said to contain."""
        if not self._heads:
            return "one", "", ()
        *before, head = self._heads
        said = joined(each.meaning or each.text for each in before)
        if head.kind == "thing":
            return (
                {"one": "one", "ones": "one", "whatever": "whatever"}.get(head.meaning, ""),
                said,
                (),
            )
        if head.kind == UNKNOWN:
            return joined(each.text for each in self._heads), "", ()
        # 一杯咖啡, "coffee cup" and "cup of coffee" are all a container and what is in it.
        noun, contents = head.meaning, self._contents
        if before and before[-1].kind == "noun":
            if head.chinese and len(before[-1].text) == 1 and _substance(noun):
                noun, contents, said = before[-1].meaning, noun, ""
            elif _substance(before[-1].meaning):
                contents, said = before[-1].meaning, ""
        if contents and not _substance(contents):
            return noun, contents, ()
        return noun, said, (f"contents {_substance(contents)}",) if contents else ()


def _substance(word: str) -> str:
    vocabulary = load_vocabulary()
    labels = vocabulary.labels(word, perceived=False)
    return (
        min(labels) if len(labels) == 1 and vocabulary.has_role(min(labels), "substances") else ""
    )
