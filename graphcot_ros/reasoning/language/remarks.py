"""Clauses without a verb of action: replies, statements, and bare things or places."""

from typing import Any

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.commands import (
    GUESS_COST,
    PUTTING,
    only,
    simple,
    with_fields,
)
from graphcot_ros.reasoning.language.lexicon import UNKNOWN
from graphcot_ros.reasoning.language.negation import rule_out
from graphcot_ros.reasoning.language.parts import Thing, is_word, merged
from graphcot_ros.reasoning.language.placing import is_directed, placing
from graphcot_ros.reasoning.language.utterance import Utterance
from graphcot_ros.reasoning.query import TABLE, Command, Reference


def is_small_talk(clause: Clause) -> bool:
    """It has words from no list, and neither names a known thing nor has a known verb."""
    telling = ("verb", "use", "need", "ask", "mine", "object_mark", "taken", "cancel")
    pointed = any(
        item.reference.pronoun or (not item.known and item.text.startswith(("the ", "那", "这")))
        for item in clause.items
        if isinstance(item, Thing)
    )
    return clause.has(UNKNOWN) and not (clause.has(*telling) or clause.named or pointed)


def read_remark(utterance: Utterance, clause: Clause) -> None:
    replies = {word.kind for word in clause.words("yes", "taken", "thanks", "cancel")}
    subject = clause.things[0] if clause.things else None
    about_it = bool(subject and subject.reference.pronoun) or is_word(clause.leads(), "which", "is")
    # "Whichever is nearest", "the one is the red one".
    blank = subject and subject.reference in (Reference("one"), Reference("one", quantity="any"))
    stranger = subject and not subject.known and (utterance.choices or clause.followed)
    if owner := _claimed(clause):
        utterance.refer_back(clause)
        utterance.add(simple(clause, "remember", word=owner))
    elif clause.excluded and not clause.phrases:
        rule_out(utterance, clause, clause.excluded)
    elif "cancel" in replies and subject:
        rule_out(utterance, clause, clause.phrases)
    elif "cancel" in replies:
        utterance.need, utterance.follows, utterance.cancelled = (
            None,
            "corrects",
            len(utterance.choices),
        )
    elif (replies and not clause.phrases) or ("yes" in replies and about_it):
        intent: Any = min(replies, key=("taken", "yes", "thanks").index)
        utterance.fallback = utterance.fallback or only(Command(intent))
    elif clause.has("is", "which") and (about_it or (blank and clause.predicate)):
        _elaborate(utterance, clause)
    elif (
        clause.has("is", "there_is")
        or clause.personal
        or stranger
        or _is_exclaimed(utterance, clause)
    ):
        utterance.note(clause)
    elif clause.phrases:
        _fragment(utterance, clause)


def _is_exclaimed(utterance: Utterance, clause: Clause) -> bool:
    """ "Careful, the knife!", "thanks for the apple" and 好漂亮的花瓶 ask for nothing."""
    praised = any(
        t.chinese and t.reference.owner and not t.reference.owner.startswith("my")
        for t in clause.things
    )
    return bool(clause.things) and (utterance.wary or is_word(clause.leads(), "thanks") or praised)


def _elaborate(utterance: Utterance, clause: Clause) -> None:
    """ "It is the green one", "it is next to the bottle"."""
    said = clause.predicate or [
        p for p in clause.phrases if not (p.thing and p.thing.reference.pronoun)
    ]
    said = [
        p for p in said if p.places or (p.thing and p.thing.known and not p.thing.reference.detail)
    ]
    if not said or clause.has(UNKNOWN):
        utterance.asides.append(clause.text)
        return
    more, mention = said[0], utterance.mention
    if more.thing:
        more.thing.change(quantity="the")
    if mention and mention.thing:
        mention.places += more.places
        if more.thing:
            mention.thing.reference = merged(mention.thing.reference, more.thing.reference)
    else:
        clause.phrases = [more]
        narrows = utterance.choices and utterance.follows != "corrects"
        utterance.add(simple(clause, "choose", follows="narrows" if narrows else ""), clause)


def _fragment(utterance: Utterance, clause: Clause) -> None:
    """An answer, a correction, more of the same, a terse order, or the scope of what follows."""
    first, directed = clause.phrases[0], is_directed(clause)
    if clause.has(UNKNOWN) and first.thing and not directed:  # a remark: 刀很危险
        utterance.note(clause)
        utterance.unknown += clause.unknown_words if utterance.moves else []
        utterance.fallback = only(Command("unsupported", word=clause.unknown_words[-1]))
        return
    second = first.places[1] if len(first.places) == 2 else None
    if not first.thing and second and second.link == "with" and second.anchors:
        first.thing = first.places.pop().anchors[0]  # "Into the basket with the mug."
    if clause.followed and not (
        utterance.follows or utterance.choices or (directed and first.thing)
    ):
        _set_scene(utterance, clause, first)
        return
    utterance.refer_back(clause)
    narrows = utterance.choices and not utterance.follows
    chosen = [] if directed else simple(clause, "choose", follows="narrows" if narrows else "")
    going, thing = placing(clause, "place"), first.thing
    if thing is None:
        going = with_fields(going, 1, intent="choose", targets=())
    elif directed or (utterance.verbs & PUTTING and utterance.follows == "repeats"):
        going = with_fields(going, 1)
    elif thing.headless:
        going = []
    else:  # "Mug in box" is an order. "The mug in the box" may be one.
        worded = thing.folded or thing.text.startswith(("the", "that"))
        going = with_fields(going, GUESS_COST if worded else 1)
    utterance.add(chosen + going or simple(clause, "choose"), clause)


def _set_scene(utterance: Utterance, clause: Clause, first: Phrase) -> None:
    group = next(
        (place for place in first.places if place.anchors and place.anchors[0].several), None
    )
    if first.thing:
        utterance.note(clause)
    elif group is None:
        utterance.scope += [
            p for p in first.places if not p.anchors or p.anchors[0].reference != TABLE
        ]
    elif not (utterance.mention and group.anchors[0].headless):  # "Of the three on your left, …"
        utterance.mention = Phrase(group.anchors[0], first.places[first.places.index(group) + 1 :])


def _claimed(clause: Clause) -> str:
    """Whose the clause says something is: "the green mug is mine", "my cup is the white one"."""
    said = [item for item in clause.items if not is_word(item, "stop_mark", "comma")]
    if clause.has("mine") or (clause.has("is") and is_word(said[-1], "viewer", meaning="user")):
        return "my"  # also 是我的, whose 的 has gone
    for owned, other in ((clause.predicate, clause.phrases), (clause.phrases, clause.predicate)):
        named, described = (side[0].thing if side else None for side in (owned, other))
        if (
            named
            and named.reference.owner
            and described
            and described.known
            and not described.reference.detail
        ):
            if described.reference.noun == "one":
                described.change(noun=named.reference.noun)
            clause.phrases = other
            return named.reference.owner
    return ""
