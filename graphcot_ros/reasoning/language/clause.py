"""One clause, with its things and places gathered into phrases."""

from dataclasses import dataclass, field

from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token, joined
from graphcot_ros.reasoning.language.parts import Item, Place, Thing, is_word

VERBS = ("verb", "use")
STARTERS = ("then", "no", "pause", "before", "after", "condition")


@dataclass
class Phrase:
    """A thing, and the places named after it. A place may also stand alone."""

    thing: Thing | None
    places: list[Place] = field(default_factory=list)
    after_verb: bool = False
    alternative: bool = False  # it follows "or"


@dataclass
class Clause:
    items: list[Item]
    phrases: list[Phrase] = field(default_factory=list)
    excluded: list[Phrase] = field(default_factory=list)
    predicate: list[Phrase] = field(default_factory=list)  # what follows "is"
    followed: bool = False  # by a clause that has a verb
    final: bool = True  # no later clause names anything

    def words(self, *kinds: str) -> list[Token]:
        return [item for item in self.items if isinstance(item, Token) and item.kind in kinds]

    def has(self, *kinds: str, meaning: str | None = None) -> bool:
        return any(is_word(item, *kinds, meaning=meaning) for item in self.items)

    @property
    def verbs(self) -> set[str]:
        return {word.meaning for word in self.words("verb")}

    @property
    def things(self) -> list[Thing]:
        return [phrase.thing for phrase in self.phrases if phrase.thing]

    @property
    def named(self) -> list[Phrase]:
        """Whatever it names by a known noun or a colour, in any role."""
        phrases = self.phrases + self.predicate + self.excluded
        if self.has("not") and not self.has("except", "which"):  # a remark excludes nothing
            phrases += [Phrase(item) for item in self.items if isinstance(item, Thing)]
            phrases.sort(key=lambda each: not each.thing or each.thing.headless)
        phrases += [Phrase(a) for each in phrases for place in each.places for a in place.anchors]
        return [
            each
            for each in phrases
            if each.thing
            and each.thing.known
            and (
                each.thing.reference.colors
                or each.thing.reference.noun not in ("", "one", "table")
                or (each.thing.headless and (each.places or each.thing.reference.constraints))
            )
        ]

    @property
    def personal(self) -> bool:
        """It is about the speaker: "I am done with the scissors"."""
        first = self.leads()
        return is_word(first, "report") or is_word(first, "viewer", meaning="user")

    @property
    def text(self) -> str:
        return joined(item.text for item in self.items if not isinstance(item, Place)).strip(
            " ,.。!，"
        )

    def leads(self, *kinds: str) -> Item | None:
        """The first item that is not of these kinds."""
        openers = (*STARTERS, "and", "or", "comma", "too", "instead", "wary", *kinds)
        return next((item for item in self.items if not is_word(item, *openers)), None)

    @property
    def acts(self) -> bool:
        return bool(self.verbs - {"look"})

    @property
    def unknown_words(self) -> list[str]:
        """What has no place in it: unknown words, and known ones that lead nowhere."""
        loose = self.words(UNKNOWN, "relation", "than", "reach", "flanking")
        return [word.text for word in loose if word.text not in ("over", "by", "past")]
