"""Tells the places that describe a thing from the one that it is to go to."""

from collections.abc import Sequence
from typing import Any

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.commands import DIRECTED, Choices, receives, targets_of
from graphcot_ros.reasoning.language.parts import Place, Thing, attachments, combinations
from graphcot_ros.reasoning.query import IT, PLACEMENTS, TABLE, Command, Constraint, Reference

_ALIKE = {"near": "next_to", "touching": "next_to", "above": "on"}
_NO_SKILL = ("under", "below", "between")
Split = tuple[Phrase, list[Place]]  # what is described, and the places from its destination on


def placing(clause: Clause, intent: Any, default: Reference = IT) -> Choices:
    """Every way to do so; none if the clause names no destination."""
    choices: Choices = []
    for cost, splits in combinations(
        [_splits(each) for each in _with_destination(clause, default)]
    ):
        goes = [index for index, (_, places) in enumerate(splits) if places]
        groups = []
        for start, end in zip([-1, *goes], goes, strict=False):
            # Those named after the last destination go there too.
            members = splits[start + 1 : None if end == goes[-1] else end + 1]
            groups.append(_going(clause, intent, [phrase for phrase, _ in members], splits[end][1]))
        cost += 2 * (bool(goes) and goes[-1] != len(splits) - 1)
        choices += [(cost + more, commands) for more, commands in combinations(groups) if goes]
    return sorted(choices, key=lambda choice: choice[0])


def is_directed(clause: Clause) -> bool:
    """Whether it names somewhere to go, whatever its verb: "take the cup to the sink"."""
    return any(_leads_there(place) for phrase in clause.phrases for place in phrase.places)


def _leads_there(place: Place) -> bool:
    plain = place.chinese or place.constraint.kind in ("on", "inside")  # not "to the left of"
    return bool(place.anchors) and place.link in DIRECTED and plain


def _with_destination(clause: Clause, default: Reference) -> list[Phrase]:
    """Its phrases, with a destination that is fronted, bare or only implied put at the end."""
    phrases = [Phrase(p.thing, list(p.places), p.after_verb) for p in clause.phrases] or [
        Phrase(None)
    ]
    if len(phrases) > 1 and not phrases[0].thing:  # "Into the box, put the mug."
        phrases[-1].places += phrases.pop(0).places
    last = phrases[-1]
    if last.thing and not any(phrase.places for phrase in phrases):
        topic_first = not phrases[0].after_verb  # 杯子放篮子
        alone = (
            len(phrases) == 1 and last.thing.chinese and receives(last.thing.reference)
        )  # 扔垃圾桶
        if last.thing.reference.pronoun == "there" or (last.after_verb and (topic_first or alone)):
            phrases = phrases[:-1] or [Phrase(None)]
            phrases[-1].places.append(Place(Constraint("on"), [last.thing], "to"))
    places = phrases[-1].places
    if not any(place.anchors for place in places) and (implied := _implied(clause, places)):
        places[:] = [place for place in places if place.constraint.by not in ("top", "back")]
        places.append(Place(Constraint("on"), [Thing(implied, "")], "onto"))
    return [Phrase(phrase.thing or Thing(default, ""), phrase.places) for phrase in phrases]


def _implied(clause: Clause, places: Sequence[Place]) -> Reference | None:
    """ "Put the blue one in, too", 放上去: where the last thing went. "On top": on that thing."""
    if places and places[-1].constraint.by == "top" and places[-1].link == "on":
        return IT
    goes_in = any(word.meaning in ("in", "into", "on", "onto") for word in clause.words("link"))
    goes_on = bool(places) and places[-1].link in ("bare top", "bare inside")
    return Reference(pronoun="there") if goes_in or goes_on or clause.has("too") else None


def _splits(phrase: Phrase) -> list[tuple[int, Split]]:
    places = phrase.places
    able = [
        index
        for index, place in enumerate(places)
        if place.anchors
        and place.constraint.kind in (*PLACEMENTS, *_ALIKE, *_NO_SKILL)
        and not (place.describes or place.link == "from")
    ]
    directed = [index for index in able if _leads_there(places[index])]
    splits: list[tuple[int, Split]] = []
    for index in directed[:1] or able:
        sources = [place for place in places[index:] if place.link == "from"]
        going = [place for place in places[index:] if place.link != "from"]
        on_table = going[0].anchors[0].reference == TABLE and len(able) > 1  # more likely describes
        splits.append((int(on_table), (Phrase(phrase.thing, places[:index] + sources), going)))
    return splits if directed else [*splits, (0, (phrase, []))]


def _going(
    clause: Clause, intent: Any, phrases: list[Phrase], places: list[Place]
) -> list[tuple[int, Command]]:
    first, *rest = places
    kind, there = first.constraint.kind, first.anchors[0].reference
    if kind in _NO_SKILL:
        return [(0, Command("unsupported", word=f"put {kind}"))]
    vague = first.link == "to" and kind == "on" and not first.chinese
    relation: Any = "to" if vague else _ALIKE.get(kind, kind)
    rest = [place for place in rest if not (place.negated and place.rises)]  # "…, not on the plate"
    destinations = attachments(there, [] if there == TABLE else rest)
    landmarks = [place.anchors[0].reference for place in phrases[-1].places if place.anchors]
    if there == IT and landmarks:  # "the pen nearest the box goes in it"
        destinations.append((1, landmarks[-1]))
    for phrase in phrases:
        phrase.alternative = any(each.alternative for each in clause.phrases)
    return [
        (cost, Command(intent, targets, relation, destination, first.constraint.viewer))
        for cost, (targets, destination) in combinations(
            [targets_of(clause, phrases), destinations]
        )
    ]
