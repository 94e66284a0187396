"""Reads an utterance's clauses in turn, each by what kind of clause it is."""

from collections.abc import Sequence

from graphcot_ros.reasoning.language.actions import action
from graphcot_ros.reasoning.language.clause import Clause
from graphcot_ros.reasoning.language.commands import PUTTING, only
from graphcot_ros.reasoning.language.lexicon import UNKNOWN, Token
from graphcot_ros.reasoning.language.needs import is_need, read_need
from graphcot_ros.reasoning.language.negation import forbid, is_prohibition, read_negative
from graphcot_ros.reasoning.language.parts import Thing, is_word
from graphcot_ros.reasoning.language.placing import placing
from graphcot_ros.reasoning.language.questions import is_question, question
from graphcot_ros.reasoning.language.remarks import is_small_talk, read_remark
from graphcot_ros.reasoning.language.utterance import Utterance
from graphcot_ros.reasoning.query import Command, Reading


def read_clauses(clauses: Sequence[Clause], doubts: Sequence[str]) -> list[Reading]:
    utterance = Utterance(list(doubts))
    for earlier, clause in zip([None, *clauses], clauses, strict=False):
        if earlier and not earlier.acts and clause.has("then"):  # 吃完饭再…
            clause.items += earlier.words("later")
        goes_on = clause.has("too", "then") or is_word(clause.items[0], "and")
        if clause.has("no", "instead", "pause") and not clause.has("too"):
            utterance.follows = "corrects"
            utterance.retracted = clause.has("no", "pause") and utterance.moves
        elif goes_on and not utterance.follows:
            utterance.follows = "repeats"
        _carry_negation(utterance, clause)
        _read(utterance, clause)
    return utterance.readings()


def _carry_negation(utterance: Utterance, clause: Clause) -> None:
    """It reaches past a break in "never, ever, take it" and "do not take this or lift that"."""
    alternative = any(is_word(item, "or") for item in clause.items[:2])
    forbade = any(command.intent == "forbid" for command in utterance.commands[-1:])
    if clause.acts and not clause.has("not") and (utterance.negation or (alternative and forbade)):
        clause.items.insert(0, Token("not", "not"))
    bare = any(word.text not in ("不", "no") for word in clause.words("not")) and all(
        is_word(i, "not", "comma", "and", "viewer") for i in clause.items
    )
    said = clause.acts or clause.phrases or is_word(clause.items[-1], "stop_mark")
    utterance.negation = bare or (utterance.negation and not said)
    utterance.wary |= clause.has("wary")


def _is_told_of(clause: Clause) -> bool:
    """It speaks of an action without asking for it: "did you …", "are you picking it up?"."""
    inverted = is_word(clause.leads(), "is") and not clause.words("is")[0].chinese
    return clause.acts and (clause.has("report") or inverted) and not is_need(clause)


def _read(utterance: Utterance, clause: Clause) -> None:
    orders = clause.verbs - {"leave"} or (utterance.moves and not clause.things)
    timed = clause.has("later") or (
        clause.has("after", "before") and clause.has(UNKNOWN) and not clause.verbs
    )
    if is_prohibition(clause):
        forbid(utterance, clause)
    elif (timed and orders) or (clause.has("condition") and not clause.has("there_is", "ask")):
        word = clause.words("condition", "later")[0].text
        utterance.choices.append(only(Command("unsupported", word=word)))
    elif is_small_talk(clause):
        utterance.asides.append(clause.text)
    elif clause.has("later") and not clause.verbs:
        utterance.note(clause)
    elif _is_told_of(clause):
        utterance.leave_aside(clause)
        for phrase in clause.phrases:  # "Did you put the mug in the box?" is about the mug
            phrase.places = []
        utterance.note(clause, "where" if clause.has("query_mark") else "")
    elif clause.has("condition") or (clause.verbs == {"look"} and not clause.has("ask")):
        utterance.note(clause, "where")  # "if there is a cup, …", "find the cup"
    elif is_question(clause):
        utterance.refer_back(clause)
        utterance.add(question(clause))
    elif clause.has("cancel") and clause.acts:
        forbid(utterance, clause)
    elif clause.has("not") and read_negative(utterance, clause):
        return
    elif is_need(clause) and _is_of_another(clause):
        utterance.asides.append(clause.text)
    elif is_need(clause):
        read_need(utterance, clause)
    elif clause.acts or clause.has("use") or _has_unknown_verb(clause):
        _read_order(utterance, clause)
    else:
        read_remark(utterance, clause)


def _is_of_another(clause: Clause) -> bool:
    """ "Are you hungry?" is no need of the speaker's."""
    asks_robot = clause.has("viewer", meaning="robot") and not clause.has("viewer", meaning="user")
    return clause.has("need") and (
        asks_robot or (clause.has("report") and clause.has("query_mark"))
    )


def _has_unknown_verb(clause: Clause) -> bool:
    leads = is_word(clause.leads(), UNKNOWN) and any(thing.known for thing in clause.things)
    marked = clause.has("object_mark") and not clause.has("usual")
    return (leads or marked) and not clause.has("is", "there_is", "mine")


def _read_order(utterance: Utterance, clause: Clause) -> None:
    """Not every clause with a verb is one: "I put it there", "the pen has run dry"."""
    verbs, first = clause.verbs - {"look"}, clause.leads()
    told_of = isinstance(first, Thing) and not first.chinese and verbs <= {"touch", "unsupported"}
    stated = clause.personal or told_of or (clause.has("is") and verbs <= {"touch"})
    about_it = utterance.moves and any(thing.reference.pronoun for thing in clause.things[:1])
    if verbs == {"want"} and clause.predicate:  # "The one I want is the red one."
        telling = max(
            clause.predicate, clause.phrases, key=lambda side: len(Clause([], side).named)
        )
        read_remark(
            utterance, Clause([i for i in clause.items if not isinstance(i, Token)], telling)
        )
    elif verbs == {"want"} and not clause.phrases and clause.has(UNKNOWN):  # 要开会了
        utterance.asides.append(clause.text)
    elif stated and not verbs & {"want", "give"}:
        utterance.leave_aside(clause)
        utterance.note(clause)
    elif verbs == {"leave"} and about_it and (going := placing(clause, "place")):
        utterance.add(going, clause)  # "… and leave them on the tray"
    elif "leave" in verbs and not verbs & PUTTING:
        forbid(utterance, clause)
    else:
        utterance.refer_back(clause)
        utterance.verbs = verbs
        utterance.add(action(clause, verbs), clause)
