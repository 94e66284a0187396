"""Clauses that name a need and not a thing: "I am thirsty", "something to write with"."""

from graphcot_ros.reasoning.language.clause import Clause
from graphcot_ros.reasoning.language.commands import references_of, simple
from graphcot_ros.reasoning.language.parts import is_word
from graphcot_ros.reasoning.language.utterance import Utterance
from graphcot_ros.reasoning.query import Reference

# "I want to eat the apple" asks for the apple; "I need to cut the paper" does not.
_CONSUMING = ("eat", "drink", "read", "play")


def is_need(clause: Clause) -> bool:
    if clause.has("need") and not clause.verbs - {"want"}:
        return True
    uses = clause.words("use")
    if not uses:
        return False
    commanded = is_word(clause.leads(), "use") and not uses[0].chinese  # "cut the paper"
    vague = any(thing.headless for thing in clause.things)
    wished = vague or clause.verbs & {"want", "give", "pick"} or clause.has("there_is", "ask")
    explains = clause.followed and not clause.named  # 写错字了, before the request itself
    return explains or bool(wished and not commanded)


def read_need(utterance: Utterance, clause: Clause) -> None:
    word = clause.words("use", "need")[0]
    consumed, fetched = word.meaning in _CONSUMING, bool(clause.verbs & {"give", "pick"})
    after = clause.items[clause.items.index(word) :]
    wanted = [
        phrase
        for phrase in clause.phrases
        if phrase.thing
        and phrase in clause.named
        and not phrase.thing.headless
        and (consumed or phrase.thing not in after)
    ]
    ordered = clause.verbs and (fetched or not clause.has("object_mark"))
    if word.kind == "use" and wanted and (consumed or ordered):
        clause.phrases = wanted
        if utterance.moves:
            utterance.asides.append(clause.text)
        else:
            utterance.refer_back(clause)
            utterance.add(simple(clause, "deliver"))
    elif word.kind == "use" or not utterance.need:
        colors = tuple(
            c for thing in clause.things if thing.headless for c in thing.reference.colors
        )
        utterance.need = Reference(colors=colors, purpose=word.meaning)
        utterance.unwanted += references_of(clause.excluded)
