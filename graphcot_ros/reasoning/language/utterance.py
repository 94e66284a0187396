"""What an utterance has asked for so far, and what its later clauses may refer back to."""

from dataclasses import dataclass, field
from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.commands import (
    GUESS_COST,
    Choices,
    only,
    references_of,
    simple,
)
from graphcot_ros.reasoning.language.lexicon import UNKNOWN
from graphcot_ros.reasoning.language.parts import Place, Thing, combinations, has_ordinal, merged
from graphcot_ros.reasoning.query import IT, MOTIONS, Command, Constraint, Query, Reading, Reference
from graphcot_ros.scene.vocabulary import load_vocabulary

_CATEGORY_SIZE = 5  # labels; a word that covers so many, as "tool" does, leaves the choice open


@dataclass
class Utterance:
    unknown: list[str]
    choices: list[Choices] = field(default_factory=list)  # one entry for each clause that asks
    fallback: Choices = field(default_factory=list)  # if nothing else is asked for
    asides: list[str] = field(default_factory=list)
    mention: Phrase | None = None  # named since the last command, as in "there is a red cup"
    scope: list[Place] = field(default_factory=list)  # "On your left, …"
    unwanted: list[Reference] = field(default_factory=list)
    need: Reference | None = None  # "something yellow to eat"
    follows: Any = ""  # how the next command stands to the last
    verbs: set[str] = field(default_factory=set)  # of the last order
    negation: bool = False  # a "not" that has yet to meet its verb
    wary: bool = False  # "careful, the knife!"
    retracted: bool = False  # by a "no" that nothing has followed yet
    cancelled: int = 0  # of the choices; a correction may yet go back to them

    @property
    def commands(self) -> list[Command]:
        """In the likeliest reading."""
        return [command for choices in self.choices for command in choices[0][1]]

    @property
    def moves(self) -> bool:
        return any(command.intent in MOTIONS for command in self.commands)

    def add(self, choices: Choices, acting: Clause | None = None) -> None:
        """Of a clause that is `acting`, every word has to be understood."""
        if self.mention:  # also where the clause leaves out even the "it"
            named = references_of([self.mention])[:1]
            choices = [
                (cost, tuple(replace(c, targets=named) if c.targets == (IT,) else c for c in each))
                for cost, each in choices
            ]
        if acting:
            self.unknown += acting.unknown_words
            excludes = any(part.excluded for each in choices[0][1] for part in each.parts())
            self.unknown += [] if excludes else [w.text for w in acting.words("not", "except")]
        if not all(command.intent in (*MOTIONS, "choose") for command in choices[0][1]):
            del self.choices[: self.cancelled]
        self.choices.append(
            [
                (cost, (replace(first, follows=first.follows or self.follows), *rest))
                for cost, (first, *rest) in choices
            ]
        )
        self.follows, self.mention, self.scope, self.cancelled = "", None, [], 0
        self.retracted = False

    def leave_aside(self, clause: Clause) -> None:
        """After an order, "I will get it myself" may take that back, which calls for a question."""
        about_it = not clause.named or any(thing.reference.pronoun for thing in clause.things)
        (self.unknown if self.moves and about_it else self.asides).append(clause.text)

    def note(self, clause: Clause, topic: Any = "") -> None:
        """A clause that asks for no motion. With a `topic`, it is a question if nothing follows."""
        named = clause.named
        if clause.has("except", "excepted"):
            self.unwanted += references_of(clause.excluded)
        if named:
            said_of_it = [p for each in clause.predicate if not each.thing for p in each.places]
            self._as_landmark(named[0])
            named[0].places += self.scope + ([] if clause.has("not") else said_of_it)
            self.mention, self.scope, clause.phrases = named[0], [], named[:1]
            self.fallback = simple(clause, "ask" if topic else "mention", topic=topic)
        elif clause.has(UNKNOWN) or clause.things:
            self.asides.append(clause.text)
            if topic and clause.things and not self.mention:
                self.fallback = simple(clause, "ask", topic=topic)

    def refer_back(self, clause: Clause) -> None:
        """Tie a clause's things to what was named, needed or ruled out before it."""
        mention = references_of([self.mention])[0] if self.mention else None
        if (mention or self.need) and not clause.phrases:
            clause.phrases.append(Phrase(Thing(IT, "")))
        destinations = [place for place in self.scope if place.link in ("into", "onto")]
        for phrase in clause.phrases:
            if mention and not phrase.thing:
                goes = any(p.anchors and p.constraint.kind != "among" for p in phrase.places)
                phrase.thing = Thing(IT if goes else Reference("one"), "")
            landmark = self._as_landmark(phrase)
            if phrase.thing:
                reference = (
                    _within(phrase, phrase.thing.reference, mention)
                    if mention and not landmark
                    else phrase.thing.reference
                )
                if reference.noun == "one" and self.unwanted:
                    reference = replace(reference, noun=self.unwanted[0].noun or "one")
                reference = self._meeting_need(reference)
                phrase.thing.reference = replace(
                    reference, excluded=(*reference.excluded, *self.unwanted)
                )
                phrase.places = (
                    [p for p in self.scope if p not in destinations] + phrase.places + destinations
                )
        self.unwanted = [] if clause.things else self.unwanted

    def readings(self) -> list[Reading]:
        del self.choices[: None if self.retracted and not self.unwanted else self.cancelled]
        asks = any(each.intent in (*MOTIONS, "choose", "unsupported") for each in self.commands)
        if self.need and not asks:
            self.choices.append(
                only(Command("deliver", (replace(self.need, excluded=tuple(self.unwanted)),)))
            )
        elif self.unwanted and (asks or not (self.choices or self.fallback)):
            other = Reference("one", excluded=tuple(self.unwanted))
            self.choices.append(
                only(Command("choose", (other,), follows="narrows" if asks else "corrects"))
            )
        fallback = self.fallback or (
            only(Command("no")) if self.follows == "corrects" else [(0, ())]
        )
        unknown, asides = tuple(self.unknown), tuple(dict.fromkeys(self.asides))
        return [
            Reading(
                Query(tuple(c for commands in chosen for c in commands), unknown),
                cost,
                asides,
                cost >= GUESS_COST,
            )
            for cost, chosen in combinations(self.choices or [fallback])
        ]

    def _as_landmark(self, phrase: Phrase) -> bool:
        """Puts what was mentioned in the place of "behind it" or "next to those two"."""
        thing = phrase.thing
        if not (self.mention and thing) or thing.reference.pronoun or phrase is self.mention:
            return False
        mention = references_of([self.mention])[0]
        mention = replace(mention, quantity="the") if mention.quantity == "any" else mention
        anchors = [
            anchor
            for place in phrase.places
            if place.constraint.kind not in ("among", "inside", "on")
            for anchor in place.anchors
            if _names_again(anchor, mention)
        ]
        for anchor in anchors:
            anchor.reference = mention
        return bool(anchors)

    def _meeting_need(self, reference: Reference) -> Reference:
        """After "I am hungry", "something" and "it" are food."""
        labels = load_vocabulary().labels(reference.noun, perceived=False)
        vague = reference.noun in ("", "one") or len(labels) >= _CATEGORY_SIZE
        if not (self.need and vague) or reference.colors or (reference.pronoun and self.moves):
            return reference
        return replace(reference, purpose=self.need.purpose, quantity="the", pronoun="")


def _names_again(anchor: Thing, mention: Reference) -> bool:
    said, several = anchor.reference, mention.quantity == "all" or mention.count > 1
    if said.pronoun:
        return said.pronoun == "them" if several else said.pronoun in ("it", "this")
    pointed = anchor.text.startswith(("that ", "this ", "those ", "these "))
    by_color = (said.noun,) == mention.colors  # "the orange", after an orange block
    return (
        (by_color or said.noun in ("one", mention.noun))
        and (by_color or said.colors == mention.colors != () or (pointed and not said.colors))
        and (anchor.several, said.count or mention.count) == (several, mention.count)
        and not (said.constraints or said.other or said.quantity == "any")
    )


def _within(phrase: Phrase, reference: Reference, mention: Reference) -> Reference:
    """ "It", "one" and "the middle one", after a thing or a group was named."""
    if reference.pronoun in ("it", "them", "this"):
        several = reference.pronoun == "them" or reference.quantity == "all"
        several |= reference.pronoun == "it" and mention.quantity == "all"
        count = mention.count if several else 0
        return replace(mention, quantity="all" if several and not count else "the", count=count)
    if replace(reference, quantity="the") == Reference("one") and not phrase.places:
        return replace(mention, quantity=reference.quantity, count=0)
    same_noun = reference.noun in ("one", mention.noun) or mention.noun == "one"
    same_color = not (reference.colors and mention.colors) or reference.colors == mention.colors
    if (
        (mention.count or mention.quantity == "all")
        and same_noun
        and same_color
        and not reference.other
    ):
        phrase.places = [p for p in phrase.places if not _is_of_those(p)]
        axes = [each for each in mention.constraints if each.kind == "rank" and each.by]
        if has_ordinal(reference) and axes and not (mention.count or phrase.places):
            # "Counting the cups from the left, take the second."
            return replace(merged(mention, reference), quantity="the")
        group = Constraint("among", (replace(mention, quantity="the" if mention.count else "all"),))
        return replace(reference, constraints=(group, *reference.constraints))
    return replace(reference, noun=mention.noun) if reference.noun == "one" else reference


def _is_of_those(place: Place) -> bool:
    if place.constraint.kind == "inside":  # "in that area"
        return place.link == "in" and place.anchors[0].reference.pronoun == "this"
    return place.constraint.kind == "among" and place.anchors[0].headless
