"""Which skill a clause's verbs, particles and places call for."""

from graphcot_ros.reasoning.language.clause import Clause
from graphcot_ros.reasoning.language.commands import (
    GUESS_COST,
    PUTTING,
    Choices,
    only,
    receives,
    simple,
    with_fields,
)
from graphcot_ros.reasoning.language.lexicon import UNKNOWN
from graphcot_ros.reasoning.language.placing import is_directed, placing
from graphcot_ros.reasoning.language.pouring import is_pouring, pouring
from graphcot_ros.reasoning.query import IT, TABLE, Command, Constraint, Reference

EVERYTHING = Reference(quantity="all")


def action(clause: Clause, verbs: set[str]) -> Choices:
    """For a clause whose verbs are not negated."""
    if custom := next((verb for verb in verbs if verb.startswith("custom ")), None):
        choices = placing(clause, "custom") + with_fields(simple(clause, "custom", None), 1)
        return with_fields(choices, word=custom.removeprefix("custom "))
    if "unsupported" in verbs or clause.has("use") or not verbs:
        said = (
            w
            for w in clause.words("verb", "use", UNKNOWN)
            if w.kind != "verb" or w.meaning == "unsupported"
        )
        return only(Command("unsupported", word=next((word.text for word in said), clause.text)))
    if verbs & {"home", "release"}:
        return only(Command("home" if "home" in verbs else "let_go"))
    if "forget" in verbs:
        return simple(clause, "forget")
    if clause.has("handle") or "present" in verbs:
        return _presenting(clause)
    if is_pouring(clause):
        return pouring(clause)
    if "follow" in verbs:
        return simple(clause, "follow", None if clause.has("viewer", meaning="user") else IT)
    put_away = any(w.text == "put" for w in clause.words("verb")) and clause.has(
        "particle", meaning="away"
    )
    return _tidying(clause) if "tidy" in verbs or put_away else _moving(clause, verbs)


def _presenting(clause: Clause) -> Choices:
    """ "The handle of the mug", "the mug with its handle toward me"."""
    for phrase in clause.phrases:
        if not phrase.thing and phrase.places and phrase.places[0].constraint.kind == "among":
            phrase.thing = phrase.places.pop(0).anchors[0]
    clause.phrases = [p for p in clause.phrases if p.thing and p.thing.text not in ("the", "its")]
    return simple(clause, "present")


def _tidying(clause: Clause) -> Choices:
    emptied = any(
        w.text in ("clear", "clear off", "clean off", "清空", "清理") for w in clause.words("verb")
    )
    for thing in clause.things:
        if thing.reference == TABLE:
            thing.reference = EVERYTHING
        elif emptied and receives(thing.reference):  # "clear the plate"
            thing.reference = Reference(
                quantity="all", constraints=(Constraint("on", (thing.reference,)),)
            )
        elif thing.chinese and not thing.reference.pronoun and thing.reference.quantity == "the":
            thing.change(quantity="all")  # Chinese marks no plural
    return placing(clause, "tidy", EVERYTHING) + with_fields(simple(clause, "tidy", EVERYTHING), 1)


def _moving(clause: Clause, verbs: set[str]) -> Choices:
    directed, wished = is_directed(clause), "want" in verbs and not clause.has("too")
    going = placing(clause, "place") if verbs & PUTTING or directed or wished else []
    for_user = clause.has("viewer", meaning="user") or clause.has("here")
    if verbs & PUTTING and not going:  # "put it in front of me"
        for_user |= _take_users_side(clause)
    if (
        clause.has("allow")
        and not (going or for_user or clause.has("query_mark"))
        and verbs <= {"touch", "put", "pick"}
    ):
        return simple(clause, "allow")
    if going and (directed or (verbs & PUTTING and not (for_user and "give" in verbs))):
        return going
    if verbs & {"give", "want"} or (for_user and verbs & {"pick", "put", "throw", "return"}):
        # "I want the cup in the box" asks for the cup that is there, or else for it to go there.
        chinese = clause.words("verb")[0].chinese
        return simple(clause, "deliver") + with_fields(going, GUESS_COST if chinese else 1)
    return _without_destination(clause, verbs)


def _take_users_side(clause: Clause) -> bool:
    places = clause.phrases[-1].places if clause.phrases else []
    if places and (places[-1].constraint.viewer, places[-1].constraint.by) == ("user", "near"):
        return not places.pop().describes
    return False


def _without_destination(clause: Clause, verbs: set[str]) -> Choices:
    particles = {word.meaning for word in clause.words("particle")}
    if "stack" in verbs:
        for thing in clause.things if len(clause.things) == 1 else ():
            thing.change(quantity="all")
        return simple(clause, "stack")
    if "throw" in verbs:
        return simple(clause, "place", relation="inside", destination=Reference("bin"))
    if verbs & {"drop", "return"} or ("put" in verbs and particles & {"down", "back"}):
        return simple(clause, "put_down")
    if "put" in verbs and "away" in particles:
        return simple(clause, "place", relation="on", destination=TABLE)
    if "put" in verbs:
        return simple(clause, "place")
    if "pick" not in verbs:
        return only(Command("unsupported", word=clause.words("verb")[0].text))
    # "The block next to the red one and the blue one" may be one block.
    earlier = (place for phrase in clause.phrases[:-1] for place in phrase.places)
    unsure = any(place.anchors and not (place.link or place.chinese) for place in earlier)
    return with_fields(simple(clause, "pick"), GUESS_COST * unsure)
