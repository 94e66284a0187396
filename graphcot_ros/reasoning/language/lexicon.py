"""The known words, and the cutting of a text into them. English and Chinese may be mixed."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from opencc import OpenCC

from graphcot_ros.scene.vocabulary import (
    LANGUAGES,
    entries,
    language_of,
    load_vocabulary,
    read_config,
)

UNKNOWN = "unknown"
Pieces = tuple[str, ...]

# Latin words, "'s", single other letters, and the punctuation that means something.
_PIECES = re.compile(r"[a-z0-9à-öø-ÿ]+|'s\b|[^\W_]|[,.!?;:()—、。]")
_SHORT_FORMS = [
    (re.compile(pattern, re.ASCII), full)
    for pattern, full in (
        (r"\b(can'?t|cannot)\b", "can not"),
        (r"\bdonot\b", "do not"),
        (r"\bwon'?t\b", "will not"),
        (r"\b(do|does|did|is|are|should|must|would|could)n'?t\b", r"\1 not"),
        (r"n't\b", " not"),
        (r"\b(what|where|that|there|which)'?s\b|\b(it|here|everything)'s\b", r"\1\2 is"),
        (r"'s(?= (not?|a|an|the|my|in|on|too|\w+ing)\b)", " is"),
        (r"\blet'?s\b", "let us"),
        (r"\bi'?m\b", "i am"),
        (r"\bid like\b", "i would like"),
        (r"'re\b", " are"),
        (r"'d\b", " would"),
        (r"'ll\b", " will"),
        (r"'ve\b", " have"),
        (r"\bu\b(?!盘)", "you"),
        (r"\bur\b", "your"),
        (r"\b(?:to|on|at) its (left|right)\b(?! and right)(?: hand)?(?: side)?", r"\1 of it"),
        (r"\b(north|south)(east|west)", r"\1 \2"),
        (r" -+ |--|…|\n", ","),
        (r"&|\+", " and "),
        (r"-+>|→", " to "),
        (r"(?<=[看想找数])一(?=[看想找数])", ""),
    )
]
_LONGEST_ENTRY = 9
_NOUN_COST, _WORD_COST, _UNKNOWN_COST = 0.9, 1.0, 2.5


@dataclass(frozen=True)
class Token:
    text: str
    kind: str
    meaning: str = ""
    plural: bool = False
    moved: bool = False  # to after the noun that it stood before
    doubtful: bool = False  # a guess at a misspelt word

    @property
    def chinese(self) -> bool:
        return not self.text.isascii()


Lexicon = Mapping[Pieces, tuple[Token, ...]]  # every sense of each entry


def simplified(text: str) -> str:
    if text.isascii():
        return text
    return str(_converter("t2s").convert(text.encode(errors="replace").decode()))


def traditional(text: str) -> str:
    return str(_converter("s2tw").convert(text))


def pieces_of(text: str) -> Pieces:
    text = simplified(unicodedata.normalize("NFKC", text).casefold())
    text = re.sub("[’‘`]", "'", text).replace("著", "着").replace("甚么", "什么")
    for short, full in _SHORT_FORMS:
        text = short.sub(full, text)
    return tuple(_PIECES.findall(text))


def joined(words: Iterable[str]) -> str:
    return re.sub(r"(?<![ -~]) (?![ -~])", "", " ".join(words))


def cut(pieces: Pieces, lexicon: Lexicon) -> list[tuple[Token, ...]]:
    """Into the fewest entries, each with all its senses. What is not known stays, as UNKNOWN."""
    best: list[tuple[float, list[tuple[Token, ...]]]] = [(0.0, [])] * (len(pieces) + 1)
    for start in reversed(range(len(pieces))):
        options = [(_UNKNOWN_COST, start + 1, tuple([Token(pieces[start], UNKNOWN)]))]  # noqa: C409
        for end in range(start + 1, min(start + _LONGEST_ENTRY, len(pieces)) + 1):
            if senses := lexicon.get(pieces[start:end]):
                is_noun = senses[0].kind == "noun"
                options.append((_NOUN_COST if is_noun else _WORD_COST, end, senses))
        # Of equal cuts, the one with the longer word first.
        cost, end, senses = min(options, key=lambda o: (round(o[0] + best[o[1]][0], 3), -o[1]))
        best[start] = cost + best[end][0], [senses, *best[end][1]]
    return best[0][1]


def noun_entries(words: Iterable[str]) -> dict[Pieces, tuple[Token, ...]]:
    words = list(words)
    plurals = {
        pieces_of(plural): (Token(plural, "noun", word, plural=True),)
        for word in words
        if language_of(word) == "en" and (plural := _plural(word))
    }
    return plurals | {pieces_of(word): (Token(word, "noun", word),) for word in words}


def entries_of(tokens: Iterable[Token]) -> dict[Pieces, tuple[Token, ...]]:
    lexicon: dict[Pieces, tuple[Token, ...]] = {}
    for token in tokens:
        pieces = pieces_of(token.text)
        lexicon[pieces] = (*lexicon.get(pieces, ()), token)
    return lexicon


@cache
def base_lexicon() -> Lexicon:
    vocabulary = load_vocabulary()
    tokens = [senses[0] for senses in noun_entries(vocabulary.labels_by_word).values()]
    tokens += _spoken("color", vocabulary.colors)
    for group, values in vocabulary.attributes.items():
        tokens += _spoken("attribute", {f"{group} {value}": e for value, e in values.items()})
    tokens += [
        Token(word, kind, meaning.strip("_"))
        for kind, meanings in read_config("language/words.yaml").items()
        for meaning, words in meanings.items()
        for word in entries(words)
    ]
    listed = {token.text for token in tokens}
    tokens += [  # "the five greens"
        Token(f"{color}s", "color", color, plural=True)
        for color in vocabulary.colors
        if f"{color}s" not in listed
    ]
    tokens += [
        Token(gerund, "verb", token.meaning)
        for token in tokens
        if token.kind == "verb" and not token.chinese
        for gerund in _gerunds(token.text)
        if gerund not in listed
    ]
    tokens += [Token(str(number), "number", str(number)) for number in range(1, 21)]
    return entries_of(tokens)


def _spoken(kind: str, table: Mapping[str, Mapping[str, Sequence[str]]]) -> list[Token]:
    return [
        Token(word, kind, meaning)
        for meaning, entry in table.items()
        for language in LANGUAGES
        for word in entry[language]
    ]


def _gerunds(verb: str) -> list[str]:
    """For "would you mind fetching". The misspelt one of the two does no harm."""
    word, space, rest = verb.partition(" ")
    if word.endswith("ing"):
        return []
    return [f"{stem}ing{space}{rest}" for stem in (word.removesuffix("e"), word + word[-1])]


def _plural(word: str) -> str:
    for ending, plural in (
        ("(?<=[^s]s)", None),  # scissors, keys
        ("fe?(?<=ife|elf|oaf)", "ves"),
        ("mouse", "mice"),
        ("(?<=[^aeou])y", "ies"),
        ("(?<=ss|sh|ch|ox|to)", "es"),
    ):
        if re.search(f"{ending}$", word):
            return re.sub(f"{ending}$", plural, word, count=1) if plural else ""
    return f"{word}s"


@cache
def _converter(direction: str) -> OpenCC:
    return OpenCC(direction)
