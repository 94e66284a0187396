"""Gathers a clause's things and places into phrases. Each place goes with the last thing named."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import VERBS, Clause, Phrase
from graphcot_ros.reasoning.language.commands import receives
from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token
from graphcot_ros.reasoning.language.parts import (
    Item,
    Place,
    Thing,
    any_word,
    has_ordinal,
    is_word,
    item_at,
    merged,
)
from graphcot_ros.reasoning.language.places import INVERSE
from graphcot_ros.reasoning.query import IT, SIZES, TABLE, Constraint, Reference
from graphcot_ros.scene.vocabulary import load_vocabulary

_ALL, _ANY = Reference("one", quantity="all"), Reference("one", quantity="any")
_THAT = Reference("one", pronoun="this")


def gather_phrases(clause: Clause) -> None:
    gatherer = _Gatherer(clause, clause.phrases)
    for index, item in enumerate(clause.items):
        gatherer.take(index, item)
    _demote_strays(clause)
    for phrases in (clause.phrases, clause.excluded):
        _share_nouns(phrases)
    for phrase in clause.phrases:  # "that one on the left" is told by its place, not by pointing
        told = phrase.places and (phrase.places[0].describes or not phrase.places[0].anchors)
        if phrase.thing and phrase.thing.reference == _THAT and told:
            phrase.thing.change(pronoun="")


@dataclass
class _Gatherer:
    clause: Clause
    into: list[Phrase]  # the clause's phrases, what it excludes, or its predicate
    after_verb: bool = False

    def take(self, index: int, item: Item) -> None:
        clause, items = self.clause, self.clause.items
        last = self.into[-1].places[-1] if self.into and self.into[-1].places else None
        if isinstance(item, Token):
            if last and last is item_at(items, index - 1) and _turn_round(last, item):
                items[index] = Token(item.text, "filler")
            self._switch(item)
            return
        negated = bool(self.into or clause.has("ask")) and is_word(item_at(items, index - 1), "not")
        marker = item_at(items, index - 1 - negated)
        if isinstance(item, Thing):
            if last and last.inverted and _is_about_it(item_at(items, index + 1)):
                # "With a cup behind it and a can in front of it."
                self.into[-1].places.append(Place(Constraint("holding"), [item], rises=True))
                return
            goes_on = is_word(marker, "and") and is_word(item_at(items, index + 1), "is")
            if goes_on and item.reference == IT and clause.things:  # "… is red and it is in front"
                return
            everything = item.reference.quantity == "all" and not item.reference.colors
            if (
                self.into is clause.excluded
                and self.into
                and everything
                and not is_word(marker, "and")
            ):
                self.into = clause.phrases  # 除了红的所有积木
            self._add_thing(item, marker, negated)
            return
        item.negated |= negated
        item.describes = is_word(marker, "which") or item.negated
        listed = any_word(items[max(index - 3, 0) : index], "and", "comma")
        item.rises |= listed and is_word(marker, "and", "comma", "which", "is", "too")
        # "In the pile, take the one nearest to you": the pile is not what is nearest.
        item.rises |= bool(last and self.into[-1].thing is marker and marker is not None)
        if self.into is clause.excluded and self.into and _is_destination(item, clause):
            self.into = clause.phrases
        if not self.into:
            self.into.append(Phrase(None, after_verb=self.after_verb))
        self._add_place(self.into[-1], item)

    def _switch(self, word: Token) -> None:
        clause = self.clause
        if word.kind in VERBS:
            self.into, self.after_verb = clause.phrases, True
        elif word.kind == "except":
            self.into = clause.excluded
        elif word.kind == "excepted" and self.into and not clause.has("except"):  # 绿的除外
            clause.excluded.append(self.into.pop())
        elif word.kind in ("excepted", "object_mark"):
            self.into = clause.phrases
        elif (
            word.kind == "is" and clause.things and not (self.after_verb or clause.has("there_is"))
        ):
            self.into = clause.predicate

    def _add_place(self, phrase: Phrase, place: Place) -> None:
        last, kind = phrase.places[-1] if phrase.places else None, place.constraint.kind
        about_it = _is_about_it(place)
        if (
            last
            and last.constraint.kind == "holding"
            and (about_it or place.constraint.by == "top")
        ):
            # "The cup with a spoon next to it."
            kind = INVERSE.get(kind, kind) if about_it else "holding"
            last.constraint = replace(last.constraint, kind=kind, viewer=place.constraint.viewer)
            last.inverted = about_it
        elif kind == "exceeds" and last and last.constraint.kind == "rank" and not last.anchors:
            # "Farther from you than the cup."
            last.constraint, last.anchors = replace(last.constraint, kind=kind), place.anchors
        elif phrase.thing and place.link == "from" and _counts_from(phrase.thing, place):
            phrase.places.append(Place(Constraint("rank", by="near"), place.anchors))
        elif kind == "holding" and phrase.thing and not place.anchors[0].known:
            phrase.thing.change(detail=place.anchors[0].reference.noun)  # "with wheels"
        else:
            own = phrase.thing.reference.constraints if phrase.thing else ()
            if kind == "exceeds" and phrase.thing and own and own[-1].by in SIZES:  # "taller than"
                place.constraint = replace(place.constraint, by=own[-1].by)
                phrase.thing.change(constraints=own[:-1])
            if place.chinese and self.after_verb and place.anchors and not place.link:
                place.link = "to"
            phrase.places.append(place)

    def _add_thing(self, thing: Thing, marker: Item | None, negated: bool) -> None:
        clause, said = self.clause, thing.reference
        last = self.into[-1] if self.into else Phrase(None)
        adjacent = not isinstance(marker, Token) or marker.kind in (
            "which",
            "is",
            "comma",
            "too",
            "particle",
        )
        if self._floats(thing, marker):
            return
        if negated and last.thing and adjacent and thing.headless and not thing.chinese:
            unwanted = replace(said, noun="", quantity="the")  # "that is not red"
            last.thing.change(excluded=(*last.thing.reference.excluded, unwanted))
        elif negated and (self.into is clause.phrases or clause.has("ask")):
            clause.excluded.append(Phrase(thing))
        elif last.thing and self._narrows_topic(last, thing):
            last.thing.reference = merged(last.thing.reference, said)
        elif adjacent and (described := _described(last, thing, is_word(marker, "which"))):
            described.reference = merged(described.reference, replace(said, quantity="the"))
        elif (
            self.into
            and not last.thing
            and not any(p.link == "to" and p.anchors for p in last.places)
        ):
            last.thing, last.after_verb = thing, self.after_verb  # "On your left, the red cup."
        else:
            self.into.append(Phrase(thing, [], self.after_verb, is_word(marker, "or")))

    def _floats(self, thing: Thing, marker: Item | None) -> bool:
        """ "All", 都 and 随便 may stand apart from the things that they are about."""
        clause = self.clause
        if thing.reference == _ALL and clause.things and self.into is not clause.predicate:
            if thing.chinese or thing.text in ("all", "both"):
                for each in clause.things:
                    each.change(quantity="the" if each.reference.count else "all")
                return True
            return False
        nouns = [item for item in clause.items if isinstance(item, Thing) and not item.headless]
        floats = thing.reference == _ANY and thing.chinese and not is_word(marker, "and")
        for each in nouns if floats else ():
            each.change(quantity="any")
        return floats and bool(nouns)

    def _narrows_topic(self, topic: Phrase, thing: Thing) -> bool:
        """红积木我要大的."""
        fronted = self.after_verb and not (
            topic.after_verb or topic.places or self.clause.has("object_mark")
        )
        return fronted and thing.chinese and thing.headless


def _is_about_it(item: Item | None) -> bool:
    anchors = item.anchors if isinstance(item, Place) and item.constraint.kind != "between" else []
    return bool(anchors) and anchors[0].reference.pronoun in ("it", "them")


def _turn_round(place: Place, word: Token) -> bool:
    """Gives "with a cup underneath" the relation that its last word implies, if there is one."""
    relation = {"flanking": "between", "relation": INVERSE.get(word.meaning)}.get(word.kind)
    if place.constraint.kind != "holding" or not relation:
        return False
    # "Above" is also said of what is on a thing, and unlike "on", of things spread flat.
    kind: Any = "above" if relation == "on" else relation
    place.constraint, place.inverted = replace(place.constraint, kind=kind), True
    return True


def _counts_from(thing: Thing, place: Place) -> bool:
    """ "The second block from the red one", but not "the second block from the tray"."""
    if place.constraint.kind != "on" or place.anchors[0].several:
        return False
    said, start = thing.reference, place.anchors[0].reference
    alike = start.noun in ("one", said.noun, *load_vocabulary().colors) or thing.headless
    # In "the second from the leftmost", people differ on whether that one counts.
    alike &= start.colors != said.colors or start.noun not in ("one", said.noun)
    return has_ordinal(said) and alike and start != TABLE and not receives(start)


def _described(last: Phrase, thing: Thing, relative: bool) -> Thing | None:
    """What "that is red", "with stripes" or "second from the left" says more about."""
    anchors = last.places[-1].anchors if last.places else []
    nearest = anchors[-1] if anchors else last.thing
    if nearest is None or thing.reference.pronoun or not (thing.headless or relative):
        return None
    if thing.reference.noun not in ("one", nearest.reference.noun):
        return None
    ranked = any(each.kind == "rank" for each in thing.reference.constraints)
    return last.thing if last.thing and ranked and not relative else nearest


def _is_destination(place: Place, clause: Clause) -> bool:
    """In "put all but the red one in the box", the last place is not about the red one."""
    last = next(item for item in reversed(clause.items) if isinstance(item, Place))
    anchors = (a for phrase in clause.phrases for each in phrase.places for a in each.anchors)
    placed = any(anchor.reference != TABLE for anchor in anchors)
    goes = place.link in ("into", "onto", "to") or (place is last and not placed)
    return goes and bool(clause.verbs & {"put", "stack", "throw", "drop", "tidy", "return"})


def _demote_strays(clause: Clause) -> None:
    """An unknown word beside a known noun, and not listed with it, names no second thing."""
    if clause.has("and", "or") or not any(thing.known for thing in clause.things):
        return
    for phrase in list(clause.phrases):
        thing = phrase.thing
        bare = thing and not thing.known and thing.reference.noun == thing.text
        if thing and bare and phrase.after_verb and not phrase.places:
            clause.phrases.remove(phrase)
            clause.items[clause.items.index(thing)] = Token(thing.text, UNKNOWN)


def _share_nouns(phrases: list[Phrase]) -> None:
    """In "the red and the blue block", both are blocks."""
    things = [phrase.thing for phrase in phrases if phrase.thing]
    for thing, following in reversed(list(pairwise(things))):
        if thing.reference.noun == "one" and thing.reference.colors and not following.headless:
            many = following.reference.quantity == "all"
            thing.change(
                noun=following.reference.noun, quantity="all" if many else thing.reference.quantity
            )
