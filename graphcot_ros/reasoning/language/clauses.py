"""Cuts a sentence into clauses."""

from collections.abc import Iterator, Sequence

from graphcot_ros.reasoning.language.clause import STARTERS, VERBS, Clause
from graphcot_ros.reasoning.language.lexicon import Token
from graphcot_ros.reasoning.language.parts import Item, Place, Thing, any_word, is_word
from graphcot_ros.reasoning.language.phrasing import gather_phrases

_ENDS = ("stop_mark", "query_mark")
_REPLIES = ("yes", "taken", "thanks", "cancel")
_PREDICATES = (*VERBS, *_REPLIES, "is", "there_is", "ask", "need", "mine", "report")


def find_clauses(items: Sequence[Item]) -> list[Clause]:
    clauses: list[Clause] = []
    for run in (run for part in _by_punctuation(items) for run in _by_verb(part)):
        if clauses and _continues(clauses[-1].items, run):
            clauses[-1].items += run
        else:
            clauses.append(Clause(run))
    for index, clause in enumerate(clauses):
        later = [item for each in clauses[index + 1 :] for item in each.items]
        clause.followed = any_word(later, "verb", "ask", "mine")
        clause.final = all(isinstance(item, Token) for item in later)
        gather_phrases(clause)
    return _in_order(clauses)


def _by_punctuation(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Also before the words that open a clause, and after those that close one in Chinese."""
    run: list[Item] = []
    for item in items:
        word = item if isinstance(item, Token) else Token("", "")
        closes = word.chinese and word.kind in ("before", "condition") and any_word(run, *VERBS)
        opens = word.kind in ("comma", *STARTERS) or word.text == "without"
        if opens and not closes and not all(is_word(i, *STARTERS, "and", "comma") for i in run):
            yield run
            run = []
        run.append(item)
        if word.kind in _ENDS or closes:
            yield run
            run = []
    if run:
        yield run


def _by_verb(items: list[Item]) -> Iterator[list[Item]]:
    run: list[Item] = []
    for item in items:
        if run and _starts_clause(run, item):
            cut = len(run)
            while cut > 1 and is_word(run[cut - 1], "and", "or", "not", "too", "allow", "except"):
                cut -= 1
            yield run[:cut]
            run = run[cut:]
        run.append(item)
    yield run


def _starts_clause(run: Sequence[Item], item: Item) -> bool:
    """A second verb does, unless it only adds to the first, as in 拿起来给我."""
    verb_at = next((index for index, each in enumerate(run) if is_word(each, "verb")), len(run))
    has_object = not all(isinstance(each, Token) for each in run[verb_at:])
    joins = is_word(run[-1], "and", "need", "mine")
    if is_word(item, "object_mark", "ask"):
        return not any_word(run, "report") and (
            joins or (has_object and is_word(item, "object_mark"))
        )
    if not is_word(item, "verb") or is_word(run[-1], "link"):  # "something to hold"
        return False
    if verb_at < len(run) and (is_word(run[-1], "not") or is_word(item, "verb", meaning="leave")):
        return not is_word(run[verb_at], "verb", meaning="want")  # "tidy up, but leave the vase"
    said = any_word(run, "need", "is", "mine", "viewer") or not all(
        isinstance(each, Token) for each in run
    )
    return has_object or (joins and said and not any_word(run, "ask"))


def _continues(before: Sequence[Item], run: Sequence[Item]) -> bool:
    """Whether what follows a comma is more of the same clause."""
    if all(is_word(item, *_ENDS, "comma") for item in run):
        return True
    if not is_word(run[0], "comma") or is_word(before[-1], *_ENDS):
        return False
    things = [item for item in before if isinstance(item, Thing)]
    bare = all(isinstance(item, Thing) or is_word(item, "object_mark", "comma") for item in before)
    resumed = any(isinstance(item, Thing) and item.reference.pronoun for item in run)
    if bare and not resumed and any(thing.chinese and thing.known for thing in things):
        # A list or a topic, whose verb is still to come.
        return not any_word(run, "need", "thanks", "no", "pause")
    if any_word(before, "ask") and any_word(run, "or") and not any_word(run, *VERBS):
        return True  # "which is taller, the cup or the can?"
    if any_word(run, *_PREDICATES, *STARTERS, "excepted"):
        return any_word(before, "object_mark") and not any_word(before, *VERBS)
    if not (things or any_word(before, *_PREDICATES)):
        return False
    first = next(item for item in run if not is_word(item, "comma"))
    if isinstance(first, Thing):
        listed = not (first.headless or first.reference.pronoun or first.chinese)
        return listed and any_word(before, "verb")
    return isinstance(first, Place) or is_word(
        first, "which", "and", "or", "except", "instead", "too", "handle"
    )


def _in_order(clauses: list[Clause]) -> list[Clause]:
    """As they are to be done: "B after A", "before B, A" and "B, but first A" all mean A first."""
    for index, clause in enumerate(list(clauses)):
        opens = index == 0 or is_word(clauses[index - 1].items[-1], "stop_mark")
        said = " ".join(word.text for word in clause.words("before"))
        if clause.verbs and not opens and (clause.has("after") or said.startswith("but")):
            clauses[index - 1 : index + 1] = [clause, clauses[index - 1]]
        elif clause.verbs and said and (opens or not said.isascii()):
            clauses[index : index + 2] = reversed(clauses[index : index + 2])
    return clauses
