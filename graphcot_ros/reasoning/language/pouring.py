"""Reads what is poured from and into. The source is the command's target."""

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.commands import DIRECTED, Choices, has_role, only, reference_of
from graphcot_ros.reasoning.language.parts import Place
from graphcot_ros.reasoning.query import IT, TABLE, Command, Reference


def is_pouring(clause: Clause) -> bool:
    """Also "get me water from the dispenser"."""
    sources = (
        p.anchors[0]
        for each in clause.phrases
        for p in each.places
        if p.link == "from" and p.anchors
    )
    return bool(clause.verbs & {"pour", "fill"}) or any(
        has_role(s.reference, "taps") for s in sources
    )


def pouring(clause: Clause) -> Choices:
    filling, ordered = "fill" in clause.verbs, False
    sources: list[Reference] = []
    destination: Reference | None = None
    for phrase in clause.phrases:
        places = phrase.places
        marks = [index for index, place in enumerate(places) if _role(place, phrase)]
        for start, end in zip(marks, [*marks[1:], len(places)], strict=False):
            vessel = reference_of(places[start].anchors[0], places[start + 1 : end])
            if _role(places[start], phrase) == "into":
                destination = vessel
            else:
                sources.insert(0, vessel)
        if phrase.thing is None:
            continue
        named = _vessel(reference_of(phrase.thing, places[: marks[0] if marks else None]))
        # "A cup of water" and 倒杯水 are ordered as from a waiter: the cup is what is filled.
        measured = bool(named.attributes) and phrase.after_verb and phrase.thing.chinese
        as_drink = has_role(named, "cups") and (named.quantity == "any" or measured)
        fronted = not (phrase.after_verb or clause.has("object_mark")) and len(clause.things) > 1
        if destination is None and not _is_substance(named) and (filling or fronted or as_drink):
            destination, ordered = replace(named, attributes=(), quantity="the"), as_drink
            sources += [
                Reference(each.split()[1]) for each in named.attributes if "contents" in each
            ]
        else:
            sources.append(named)
    if destination == TABLE or clause.has("particle", meaning="away"):
        return only(Command("unsupported", word="spill"))
    unnamed = Reference("water") if filling or destination is None else IT
    source = replace(min(sources, key=_is_substance, default=unnamed), quantity="the")
    for_user = ordered or clause.has("viewer", meaning="user") or "give" in clause.verbs
    serve = destination is None or (
        for_user and not (destination.colors or destination.constraints)
    )
    return only(Command("pour", (source,), "inside", destination, serve=serve))


def _role(place: Place, phrase: Phrase) -> str:
    """ "From", "into", or nothing for a place that only describes."""
    if place.describes or not place.anchors:
        return ""
    later = phrase.places[phrase.places.index(place) + 1 :]
    goes_on = any(each.link in (*DIRECTED, "in") for each in later)
    if place.link in ("from", "with", "of"):
        return "from"
    if place.link in DIRECTED:
        return "into"
    if place.constraint.kind == "inside":
        return "from" if goes_on else "into"  # "the water in the bottle into the cup"
    is_only = len(phrase.places) == 1
    return "into" if is_only and place.constraint.kind in ("on", "above") else ""


def _vessel(reference: Reference) -> Reference:
    """瓶子里的水 is poured by tipping the bottle."""
    within = [each.anchors[0] for each in reference.constraints if each.kind == "inside"]
    return within[0] if within and not has_role(reference, "cups", "pourers") else reference


def _is_substance(reference: Reference) -> bool:
    return has_role(reference, "substances") or not (reference.noun or reference.pronoun)
