"""Completes answers, corrections and "the blue one too" from the command that they go back to."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from graphcot_ros.reasoning.dialogue.decision import DESTINATION, Context, OpenQuestion
from graphcot_ros.reasoning.language.commands import receives
from graphcot_ros.reasoning.language.parts import MOST_READINGS, merged
from graphcot_ros.reasoning.query import MOTIONS, Command, Constraint, Reference
from graphcot_ros.scene.vocabulary import load_vocabulary


@dataclass(frozen=True)
class Revision:
    commands: tuple[Command, ...]
    cost: int = 0
    answers: bool = False  # the open question


def revisions(commands: Sequence[Command], context: Context) -> list[Revision]:
    """The ways to make every command whole, likeliest first."""
    found = [Revision(())]
    for command in commands:
        longer = (each for so_far in found for each in _continued(so_far, command, context))
        found = sorted(longer, key=lambda each: each.cost)[:MOST_READINGS]
    return found


def with_slot(
    commands: Sequence[Command], index: int, slot: int, reference: Reference
) -> tuple[Command, ...]:
    command = commands[index]
    if slot == DESTINATION:
        command = replace(command, destination=reference, relation=command.relation or "to")
    else:
        command = replace(
            command, targets=(*command.targets[:slot], reference, *command.targets[slot + 1 :])
        )
    return (*commands[:index], command, *commands[index + 1 :])


def asked_about(question: OpenQuestion) -> Reference:
    """The reference in doubt, narrowed to the candidates."""
    command = question.commands[question.index or 0]
    said = command.destination if question.slot == DESTINATION else command.targets[question.slot]
    return Reference(
        ids=question.candidates, owner=said.owner if said else "", count=said.count if said else 0
    )


def _continued(so_far: Revision, command: Command, context: Context) -> list[Revision]:
    done, cost = so_far.commands, so_far.cost
    question = None if done else context.question
    answers = _answers(question, command) if question and question.index is not None else []
    if done and _completes(done[-1], command):
        return [
            Revision(
                (
                    *done[:-1],
                    replace(done[-1], relation=command.relation, destination=command.destination),
                ),
                cost,
                so_far.answers,
            )
        ]
    if command.intent != "choose":
        withdrawn = (
            command.follows == "corrects"
            and done
            and {done[-1].intent, command.intent} <= set(MOTIONS)
        )
        if withdrawn and any(target.pronoun for target in command.targets):
            command = replace(command, targets=done[-1].targets)
        elif withdrawn and len(command.targets) == len(done[-1].targets) == 1:
            command = replace(
                command, targets=(_replacements(done[-1].targets[0], command.targets[0])[-1],)
            )
        return [
            *answers,
            Revision(
                (*done[: -1 if withdrawn else None], command), cost + len(answers), so_far.answers
            ),
        ]
    base = (
        done[-1] if done else question.commands[question.index or -1] if question else context.last
    )
    fragment = command.targets[0] if command.targets else None
    fresh = (
        not (done or question or command.follows) and fragment and fragment.noun not in ("", "one")
    )
    if base is None or fresh or base.intent not in (*MOTIONS, "ask", "forbid", "allow", "remember"):
        # A name alone asks for the thing, but a correction of nothing asks for nothing.
        named = (
            fragment
            and (fragment.noun != "one" or (fragment.colors and not context.focus.noun))
            and command.follows != "corrects"
        )
        return [
            Revision(
                (
                    *done,
                    replace(command, intent="pick" if named else "mention" if fragment else "no"),
                ),
                cost,
            )
        ]
    kept = done if command.follows == "repeats" else done[:-1]
    if not done and question and question.index:
        kept = question.commands[: question.index]
    return answers + [
        Revision((*kept, amended), cost + len(answers) + rank, so_far.answers)
        for rank, amended in enumerate(_amended(base, command))
    ]


def _completes(earlier: Command, command: Command) -> bool:
    """ "Put the cans away. They go in the bowl." """
    open_ended = earlier.intent in ("tidy", "place") and earlier.destination is None
    same = all(each.pronoun or each == Reference("one", quantity="all") for each in command.targets)
    return (
        open_ended
        and same
        and command.intent in ("place", "choose")
        and command.destination is not None
    )


def _answers(question: OpenQuestion, command: Command) -> list[Revision]:
    index = question.index or 0
    pending = question.commands[index]
    if question.slot == DESTINATION and command.destination and not command.targets:
        command_ = replace(pending, relation=command.relation)
        commands = (*question.commands[:index], command_, *question.commands[index + 1 :])
        reference = (
            merged(asked_about(question), command.destination)
            if question.candidates
            else command.destination
        )
        return [Revision(with_slot(commands, index, DESTINATION, reference), 0, True)]
    restates = command.intent == "remember" or (
        command.intent in (pending.intent, "pick" * (pending.intent == "deliver"))
        and command.destination in (None, pending.destination)
    )
    if not command.targets or not (
        command.intent == "choose" or (restates and question.slot != DESTINATION)
    ):
        return []
    said = command.targets[0]
    if len(command.targets) > 1:
        said = Reference(quantity="all", constraints=(Constraint("among", command.targets),))
    if not question.candidates:
        # "In the box" names the place, not something that is there.
        located = said.noun == "one" and any(each.anchors for each in said.constraints)
        return (
            []
            if located
            else [Revision(with_slot(question.commands, index, question.slot, said), 0, True)]
        )
    reference = merged(asked_about(question), said)
    if said.pronoun == "them":
        reference = replace(reference, quantity="all")
    if len(question.candidates) == 1 and said.other:
        return []
    return [Revision(with_slot(question.commands, index, question.slot, reference), 0, True)]


def _amended(base: Command, change: Command) -> list[Command]:
    if not change.targets:
        intent = "place" if base.intent in ("pick", "deliver", "put_down") else base.intent
        old, new = base.destination or Reference(), change.destination or Reference()
        return [
            replace(base, intent=intent, relation=change.relation, destination=each, serve=False)
            for each in _replacements(old, new)
        ]
    fragment = change.targets[0]
    old = base.targets[-1] if base.targets else Reference()
    narrows = change.follows == "narrows" and (
        fragment.noun in ("", "one", old.noun) or old.noun in ("", "one") or old.pronoun
    )
    if narrows:
        options = [replace(base, targets=(*base.targets[:-1], merged(old, fragment)))]
        if base.destination and not fragment.excluded:
            options.append(replace(base, destination=merged(base.destination, fragment)))
        return options
    if change.follows == "narrows":  # "give me the cup, the plate": a list
        return [replace(base, targets=base.targets + change.targets)]
    if base.destination and change.follows != "repeats" and _is_receptacle(fragment, base):
        return [
            replace(base, destination=each, relation="to")
            for each in _replacements(base.destination, fragment)
        ]
    options = [
        replace(base, targets=(each, *change.targets[1:])) for each in _replacements(old, fragment)
    ]
    if (
        base.destination
        and base.destination.colors
        and fragment.noun == "one"
        and fragment.colors
        and change.follows != "repeats"
    ):
        # "… in the white bowl. No, the black one."
        options.insert(
            len(options) * bool(old.colors),
            replace(base, destination=_replacements(base.destination, fragment)[0]),
        )
    return options


def _replacements(old: Reference, new: Reference) -> list[Reference]:
    """ "The other one" keeps as much of the old description as still finds something."""
    if new.noun not in ("one", old.noun) or new.pronoun:
        return [new]
    plain = replace(new, noun=old.noun or new.noun, purpose=old.purpose)
    if new.colors or not old.colors:
        return [plain]
    return [replace(plain, colors=old.colors), plain]


def _is_receptacle(fragment: Reference, base: Command) -> bool:
    """Whether "no, the bowl" is about where things go."""
    vocabulary = load_vocabulary()
    labels, target, destination = (
        vocabulary.labels(each.noun, perceived=False) if each else frozenset()
        for each in (fragment, base.targets[0] if base.targets else None, base.destination)
    )
    return labels.isdisjoint(target) and (receives(fragment) or not labels.isdisjoint(destination))
