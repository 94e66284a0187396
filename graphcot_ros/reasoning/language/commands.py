"""From a clause's phrases to commands, in each way that they can be read."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from graphcot_ros.reasoning.language.clause import Clause, Phrase
from graphcot_ros.reasoning.language.parts import (
    Options,
    Place,
    Thing,
    attachments,
    combinations,
)
from graphcot_ros.reasoning.query import IT, Command, Constraint, Reference
from graphcot_ros.scene.vocabulary import load_vocabulary

Choices = list[tuple[int, tuple[Command, ...]]]  # each with its cost
GUESS_COST = 10  # from here on, a reading has to be confirmed
PUTTING = {"put", "stack", "throw", "drop", "return"}
DIRECTED = ("into", "onto", "to")


def targets_of(
    clause: Clause, phrases: Sequence[Phrase]
) -> list[tuple[int, tuple[Reference, ...]]]:
    """The ways to read the things that a clause names, less those that it excepts."""
    options = combinations([_options(phrase) for phrase in phrases])
    excluded = tuple(_options(phrase)[0][1] for phrase in clause.excluded)
    found = []
    for cost, references in options:
        references = tuple(replace(each, excluded=each.excluded + excluded) for each in references)
        if len(references) > 1 and any(phrase.alternative for phrase in phrases):
            references = (_either(references),)
        found.append((cost, references))
    return found


def references_of(phrases: Sequence[Phrase]) -> tuple[Reference, ...]:
    """In their likeliest reading."""
    return targets_of(Clause([]), phrases)[0][1]


def only(command: Command) -> Choices:
    return [(0, (command,))]


def with_fields(choices: Choices, extra_cost: int = 0, **fields: Any) -> Choices:
    return [
        (cost + extra_cost, tuple(replace(c, **fields) for c in each)) for cost, each in choices
    ]


def _either(references: Sequence[Reference]) -> Reference:
    every = tuple(replace(each, quantity="all", count=0) for each in references)
    return Reference(quantity="any", constraints=(Constraint("among", every),))


def simple(clause: Clause, intent: Any, default: Reference | None = IT, **fields: Any) -> Choices:
    """A command with no destination, about all that the clause names."""
    phrases = clause.phrases or ([Phrase(Thing(default, ""))] if default else [])
    return [
        (cost, (Command(intent, targets, **fields),))
        for cost, targets in targets_of(clause, phrases)
    ]


def reference_of(thing: Thing, places: Sequence[Place]) -> Reference:
    return attachments(thing.reference, places)[0][1]


def has_role(reference: Reference, *roles: str) -> bool:
    """Whether its noun names something from one of these lists in nouns.yaml."""
    vocabulary = load_vocabulary()
    labels = vocabulary.labels(reference.noun, perceived=False)
    fitting = [any(vocabulary.has_role(label, role) for role in roles) for label in labels]
    return any(fitting) and 2 * sum(fitting) >= len(fitting)


def receives(reference: Reference) -> bool:
    """Whether things are commonly put in or on it."""
    return has_role(reference, "storage", "supports", "bowls")


def _options(phrase: Phrase) -> Options:
    return attachments(phrase.thing.reference if phrase.thing else Reference("one"), phrase.places)
