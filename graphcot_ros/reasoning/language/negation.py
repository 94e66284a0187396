"""Clauses that forbid something, or rule something out."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import VERBS, Clause, Phrase
from graphcot_ros.reasoning.language.commands import (
    PUTTING,
    only,
    references_of,
    simple,
    with_fields,
)
from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token
from graphcot_ros.reasoning.language.parts import Place, Thing, any_word, is_word, item_at
from graphcot_ros.reasoning.language.placing import placing
from graphcot_ros.reasoning.language.utterance import Utterance
from graphcot_ros.reasoning.query import IT, Command, Reference


def is_prohibition(clause: Clause) -> bool:
    """A negated verb that is plainly meant for the arm, however it is framed or timed."""
    for negation, following in pairwise(
        i for i in clause.items if not is_word(i, "link", "viewer", "too")
    ):
        if isinstance(negation, Token) and negation.kind == "not" and is_word(following, "verb"):
            addressed = clause.has("viewer", meaning="robot") or negation.text not in (
                "not",
                "never",
                "不",
                "没",
                "没有",
            )
            return not is_word(following, "verb", meaning="want") and (
                addressed or not clause.personal
            )
    # "I do not want the vase moved."
    return (
        clause.has("not")
        and "want" in clause.verbs
        and bool(clause.verbs & {"put", "touch", "pick"})
    )


def read_negative(utterance: Utterance, clause: Clause) -> bool:
    """Take a clause with "not" in it. False if that only describes: "the one that is not red"."""
    items, negation = clause.items, clause.words("not")[0]
    at = items.index(negation)
    following = next(
        (i for i in items[at + 1 :] if not is_word(i, "viewer", "too", "allow", "is")), None
    )
    verb_later, verb_earlier = any_word(items[at:], *VERBS), any_word(items[:at], "verb")
    relative = clause.has("which") and clause.things and not clause.predicate
    about_it = clause.things and clause.things[0].reference.pronoun
    lacks = isinstance(item_at(items, at - 1), Thing) and negation.text in (
        "没",
        "没有",
        "不",
    )  # 黑笔没水了
    unwished = clause.verbs == {"want"} and all(thing.reference == IT for thing in clause.things)
    if utterance.moves and unwished and clause.things:  # "Actually, I do not need it."
        utterance.retracted, utterance.follows = True, "corrects"
    elif clause.has("need", "report") or (clause.personal and "want" not in clause.verbs):
        utterance.note(clause)
    elif verb_later and clause.verbs - {"want"} and not isinstance(following, Place):
        forbid(utterance, clause)
    elif negation.text == "不是" and isinstance(following, Thing) and not clause.final:
        rule_out(utterance, clause, clause.predicate or clause.phrases + clause.excluded)
    elif not verb_later and (verb_earlier or relative):
        return False
    elif (
        utterance.moves
        and clause.final
        and not (clause.phrases or clause.followed or clause.has(UNKNOWN))
    ):
        utterance.choices, utterance.follows = [], "corrects"  # "… no, don't."
    elif clause.has("is") and not (is_word(clause.leads(), "is") or about_it):
        utterance.note(clause)
    elif isinstance(following, Place) and (verb_later or clause.things):
        return False
    elif lacks and (isinstance(following, Thing) or is_word(following, UNKNOWN)):
        utterance.note(clause)
    elif clause.has(UNKNOWN) and isinstance(following, Token | None) and clause.things:
        forbid(utterance, clause)  # with a verb from no list
    elif clause.has(UNKNOWN) and isinstance(following, Token | None):
        utterance.asides.append(clause.text)
    else:
        rule_out(utterance, clause, clause.predicate or clause.phrases + clause.excluded)
    return True


def rule_out(utterance: Utterance, clause: Clause, phrases: Sequence[Phrase]) -> None:
    """ "Not the red one": of the command before it, or else of the one to come."""
    for place in (place for phrase in phrases for place in phrase.places):
        place.negated = False
    said = references_of([Phrase(phrase.thing, phrase.places) for phrase in phrases])
    unwanted = tuple(each for one in said for each in (replace(one, excluded=()), *one.excluded))
    last = utterance.commands[-1] if utterance.choices else Command("forbid")
    if unwanted and last.targets and last.intent != "forbid" and utterance.follows != "corrects":
        narrower = Reference("one", excluded=unwanted)
        utterance.choices.append(only(Command("choose", (narrower,), follows="narrows")))
        return
    utterance.unwanted += unwanted
    if not any(thing.headless or thing.reference.pronoun for thing in clause.things):
        utterance.fallback = only(Command("no"))  # "I do not want the bottle" asks for no other
    if not unwanted or (clause.has("not") and "want" not in clause.verbs):
        utterance.follows = "corrects"


def forbid(utterance: Utterance, clause: Clause) -> None:
    if (
        utterance.mention is None
        and utterance.moves
        and "leave" in clause.verbs
        and len(utterance.choices) > 1
    ):
        utterance.unknown += [clause.text] * any(thing.reference == IT for thing in clause.things)
    utterance.refer_back(clause)
    verbs = clause.verbs
    puts = verbs & (PUTTING | {"pour"}) and not verbs & {"leave", "touch"}
    going = placing(clause, "forbid") if puts else []
    # "… but don't drop it" and "… and leave it there" are about what was just asked for.
    afterthought = bool(utterance.choices) and all(thing.reference == IT for thing in clause.things)
    afterthought &= bool(clause.things) or not utterance.moves
    careful = verbs & {"release", "drop", "touch"}
    if afterthought and utterance.moves and clause.has("not") and not (careful or clause.followed):
        utterance.choices = []  # "… no, don't pick it up."
    if "leave" in verbs and afterthought and utterance.follows == "corrects":
        utterance.choices = []  # "On second thought, leave it."
    if not going and (afterthought or verbs & {"release", "drop"}):
        utterance.asides.append(clause.text)
    elif going and going[0][1][0].intent == "forbid":
        first = with_fields(going, word="place")
        if anywhere := clause.has("or"):
            first = with_fields(first, destination=None, relation="")
        utterance.add([(cost, each[:1] if anywhere else each) for cost, each in first])
    elif clause.things or ("touch" in verbs and clause.has("viewer")):
        for phrase in clause.phrases:  # "leave it alone"
            phrase.places = [place for place in phrase.places if place.constraint.kind != "alone"]
        utterance.add(simple(clause, "forbid", word="deliver" if "give" in verbs else ""))
    else:
        utterance.add(only(Command("stop")))
