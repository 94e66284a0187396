"""Reads a clause that asks about the scene."""

from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.commands import Choices, only, references_of, simple
from graphcot_ros.reasoning.language.parts import Thing, attachments, is_word, merged
from graphcot_ros.reasoning.query import IT, Command, Constraint, Reference

_OF_ARM, _OF_ONE = ("abilities", "holding"), ("color", "size", "pattern", "where")
# Where a clause has several words of asking, the first of these decides.
_TOPICS = (*_OF_ARM, "count", *_OF_ONE, "what", "exists", "whether")


def is_question(clause: Clause) -> bool:
    """ "Could you pass the cup?" and 能把杯子给我吗 are none."""
    asked = {word.meaning for word in clause.words("ask")}
    if asked & {"count", *_OF_ONE} and is_word(clause.leads("viewer"), "ask"):
        return True
    acts = clause.verbs - {"look", "leave"}
    if acts:
        lying_there = acts <= {"put", "stack"} and asked & {"where", "what", "count"}  # 放在哪
        return bool(lying_there or (acts <= {"pick"} and asked & set(_OF_ARM)))
    inverted = is_word(clause.leads(), "is") and not clause.words("is")[0].chinese
    marks = clause.words("query_mark")
    doubting = any(thing.text.startswith(("any", "something")) for thing in clause.things)
    marked = marks and (clause.has("is", "there_is") or marks[0].chinese or doubting)
    marked = marked or any(word.text == "还是" for word in clause.words("or"))
    return bool(asked or inverted or marked) and not clause.has("need", "use")


def question(clause: Clause) -> Choices:
    asked = {word.meaning for word in clause.words("ask")}
    states = clause.has("is") or not (clause.has("there_is") or clause.text.isascii())
    topic: Any = next(
        (each for each in _TOPICS if each in asked), "whether" if states else "exists"
    )
    if topic in _OF_ARM:
        return only(Command("ask", topic=topic))
    of_contents = any(thing.headless and thing.reference.attributes for thing in clause.things[:1])
    if topic == "whether" or (topic == "exists" and of_contents):
        return _whether(clause)
    clause.phrases += clause.predicate
    if topic in _OF_ONE:
        return simple(clause, "ask", topic=topic)
    places = [place for phrase in clause.phrases for place in phrase.places]
    has_in_it = "exists" in asked and any(a.reference == IT for p in places for a in p.anchors)
    stranded = clause.has("link", "relation") and not clause.has("link", meaning="at")
    stranded |= any(place.link.startswith("bare") for place in places)
    if (
        topic == "what"
        and clause.named
        and (has_in_it or clause.has("relation", meaning="holding"))
    ):
        holder = references_of([Phrase(clause.named[0].thing)])  # "What has the bowl got in it?"
        return only(
            Command("ask", (Reference(constraints=(Constraint("inside", holder),)),), topic=topic)
        )
    if topic == "what" and stranded and clause.things and not clause.things[0].headless:
        # "What is the orange on?" and 橙子在什么上面 ask where it is.
        clause.phrases = [
            Phrase(clause.things[0], [p for p in clause.phrases[0].places if p.anchors])
        ]
        return simple(clause, "ask", topic="where")
    clause.phrases = _one_subject(clause)
    return simple(clause, "ask", Reference(), topic=topic)


def _one_subject(clause: Clause) -> list[Phrase]:
    """ "Which cup is red" and 盘子上有几个水果 describe one set of things, in several parts."""
    things = clause.things
    if len(things) > 1 and clause.has("and", "or"):
        # "Which is taller, the cup or the can?"
        ranks = [
            t for t in things if t.headless and t.reference.constraints and not t.reference.colors
        ]
        rivals = [
            Phrase(p.thing, p.places, alternative=bool(ranks))
            for p in clause.phrases
            if p.thing not in ranks
        ]
        if not (ranks and rivals):
            return rivals
        among = replace(references_of(rivals)[0], quantity="the")
        return [Phrase(Thing(merged(among, ranks[0].reference), ""))]
    subject = Reference()
    for said in (thing.reference for thing in things):
        subject = (
            said
            if said.pronoun in ("it", "them")
            else merged(subject, replace(said, quantity="the"))
        )
    return [Phrase(Thing(subject, ""), [place for each in clause.phrases for place in each.places])]


def _whether(clause: Clause) -> Choices:
    """ "Is the cup by the bottle on the tray?": the last thing said of it is what is asked."""
    subject = clause.phrases[0] if clause.phrases else Phrase(None)
    head = subject.thing.reference if subject.thing else IT
    places, rest = list(subject.places), clause.phrases[1:] + clause.predicate
    claim: Reference | None
    if not subject.thing and places and places[0].anchors:
        head, places = places[0].anchors[0].reference, []
    if rest:
        claim = references_of(rest[:1])[0]
    elif places:
        claim = places.pop().added_to(Reference())
    else:
        head, claim = _last_said(head)
    if claim is None:
        return simple(clause, "ask", topic="exists")
    return [
        (cost, (Command("ask", (target,), topic="whether", claim=claim),))
        for cost, target in attachments(head, places)
    ]


def _last_said(said: Reference) -> tuple[Reference, Reference | None]:
    """A reference without the last thing that describes it, and that thing."""
    holders = [anchor for each in said.constraints for anchor in each.anchors]
    if said.noun == "one" and said.attributes and holders:  # 杯子里有水吗
        return holders[0], Reference(attributes=said.attributes)
    for field in ("attributes", "constraints", "colors"):
        if values := getattr(said, field):
            return replace(said, **{field: values[:-1]}), Reference(**{field: values[-1:]})
    return said, None
