"""Mends typos. A real word is left alone: "cap" is no misspelt "cup"."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graphcot_ros.reasoning.language.lexicon import (
    UNKNOWN,
    Lexicon,
    Pieces,
    Token,
    base_lexicon,
    cut,
)

COMMON = 250  # uses in the dictionary's corpus, from which a word counts as real
# Real words that are never meant, where a robot is told what to do.
_SLIPS = {"form": "from", "pic": "pick", "pu": "up", "cub": "cup", "bowel": "bowl", "tale": "table"}
_SLIPS |= {
    "th": "the",
    "pas": "pass",
    "thee": "the",
    "n": "in",
    "p": "up",
    "ad": "and",
    "nd": "and",
}
_SLIPS |= {"blew": "blue", "greed": "green", "bock": "block", "tot": "to", "fro": "from"}
_LONGEST_CHINESE = 3


def mended(pieces: Pieces, lexicon: Lexicon, present: Collection[str]) -> list[tuple[Token, ...]]:
    """`cut`, with misspelt words replaced. Of two near words, one that is `present` wins."""
    pieces = _closed_up(pieces, lexicon)
    words = cut(pieces, lexicon)
    unknown = {senses[0].text for senses in words if senses[0].kind == UNKNOWN}
    if latin := {word: _english(word, lexicon, present) for word in unknown if word.isascii()}:
        pieces = tuple(new for piece in pieces for new in latin.get(piece, (piece,)))
    sounds = _sound_alikes(pieces, unknown - latin.keys())
    return cut(pieces, {**lexicon, **sounds} if sounds else lexicon) if unknown else words


def _closed_up(pieces: Pieces, lexicon: Lexicon) -> Pieces:
    """ "Screw driver" is one noun."""
    for at, pair in enumerate(pairwise(pieces)):
        senses = lexicon.get(("".join(pair),))
        if senses and senses[0].kind == "noun" and min(map(len, pair)) > 2:
            return (*pieces[:at], "".join(pair), *_closed_up(pieces[at + 2 :], lexicon))
    return pieces


def _english(word: str, lexicon: Lexicon, present: Collection[str]) -> Pieces:
    if word in _SLIPS:
        return (_SLIPS[word],)
    counts = _dictionary()
    if len(word) < 3 or counts[word] >= COMMON * (6 if len(word) == 3 else 1) or not word.isalpha():
        return (word,)
    known = [*_known_words(), *present]
    most = 1 if len(word) < 6 else 2
    near = process.extract(word, known, scorer=OSA.distance, score_cutoff=most, limit=None)
    # A rare but real word, such as "trowel", is one edit from a known one by chance.
    near = [each for each in near if not counts[word] or (each[1] == 1 and len(word) < 6)]
    halves = [(word[:at], word[at:]) for at in range(2, len(word) - 1)]
    apart = [pair for pair in halves if all((half,) in lexicon for half in pair)]
    if apart and not counts[word] and not any(edits == 1 for _, edits, _ in near):
        return apart[0]

    def likelihood(match: tuple[str, float, int]) -> tuple[object, ...]:
        meant, edits, _ = match
        same_letters = set(meant) == set(word)
        return -edits, same_letters, meant[0] == word[0], meant in present, counts[meant]

    return (max(near, key=likelihood)[0],) if near else (word,)


def _sound_alikes(pieces: Pieces, unknown: set[str]) -> dict[Pieces, tuple[Token, ...]]:
    """Chinese is mistyped by sound. With another tone it may be another word, which is a doubt."""
    found: dict[Pieces, tuple[Token, ...]] = {}
    suspects = unknown | (set("蓝篮红黄") & set(pieces) if "子" in unknown else set())
    for size in range(2, _LONGEST_CHINESE + 1) if unknown else ():
        for span in zip(*(pieces[start:] for start in range(size)), strict=False):
            if suspects.isdisjoint(span) or any(piece.isascii() for piece in span):
                continue
            for word in _by_sound().get(_sound(span, tones=False), ()):
                if span not in found and sum(map(str.__ne__, span, word)) == 1:
                    doubtful = _sound(span, tones=True) != _sound(word, tones=True)
                    senses = base_lexicon()[word]
                    found[span] = tuple(replace(each, doubtful=doubtful) for each in senses)
    return found


@cache
def _known_words() -> list[str]:
    return sorted({p for pieces in base_lexicon() for p in pieces if p.isascii() and len(p) > 1})


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker  # a fifth of a second, and only for an unknown word

    return SpellChecker()


@lru_cache(maxsize=4096)
def _sound(characters: Pieces, tones: bool) -> tuple[str, ...]:
    from pypinyin import Style, lazy_pinyin

    return tuple(lazy_pinyin(list(characters), Style.TONE3 if tones else Style.NORMAL))


@cache
def _by_sound() -> dict[tuple[str, ...], list[Pieces]]:
    words: dict[tuple[str, ...], list[Pieces]] = {}
    for pieces, senses in base_lexicon().items():
        telling = senses[0].kind in ("noun", "color", "direction", "verb")
        if telling and senses[0].chinese and 1 < len(pieces) <= _LONGEST_CHINESE:
            words.setdefault(_sound(pieces, tones=False), []).append(pieces)
    return words
