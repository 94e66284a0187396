"""What comes of one utterance, and what the conversation carries to the next."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.grounding.grounder import Focus
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Command, Reference
from graphcot_ros.scene.graph import Node

DESTINATION = -1  # as a slot; a target's slot is its index


class Status(Enum):
    PLANNED = "planned"
    QUESTION = "question"
    ANSWER = "answer"
    REFUSED = "refused"


@dataclass(frozen=True)
class OpenQuestion:
    commands: tuple[Command, ...]
    index: int | None = None  # of the command asked about; None asks about the whole plan
    slot: int = 0
    candidates: tuple[int, ...] = ()
    focus: Focus = field(default_factory=Focus)  # what its pronouns meant
    guessed: bool = False  # the plan has still to be confirmed, once it is whole


@dataclass(frozen=True)
class Ban:
    ids: frozenset[int]
    kind: Reference | None = None  # also whatever comes to fit this, under any id
    skill: str = ""  # only this is forbidden; otherwise any touch
    destination: int | None = None


@dataclass(frozen=True)
class Context:
    focus: Focus = field(default_factory=Focus)
    question: OpenQuestion | None = None
    last: Command | None = None  # which "no, the other one" corrects
    bans: tuple[Ban, ...] = ()


@dataclass(frozen=True)
class Decision:
    status: Status
    reply: str
    voice: Voice
    context: Context | None = None  # None leaves it as it was
    chain: tuple[ReasoningStep, ...] = ()
    goals: tuple[Goal, ...] = ()
    about: tuple[int, ...] = ()  # the nodes asked for, or answered about
    forbidden: frozenset[int] = frozenset()
    to_remember: tuple[tuple[str, Node], ...] = ()  # with their owners
    to_forget: frozenset[str] = frozenset()
    signal: str = ""  # for a running task: "stop", or "taken" for talk of a hand-over
    unclear: Node | None = None  # a better look at it might settle the question
    task_id: int = 0

    @property
    def candidates(self) -> list[int]:
        question = self.context and self.status is Status.QUESTION and self.context.question
        return sorted(question.candidates) if question else []

    @property
    def destination(self) -> int | None:
        return next((g.destination.id for g in reversed(self.goals) if g.destination), None)

    @property
    def outcome(self) -> dict[str, Any]:
        """Under the names that the ROS interfaces and the command line use."""
        goals = [
            {
                "skill": g.skill,
                "target_id": g.target.id if g.target else 0,
                "relation": g.relation,
                "destination_id": g.destination.id if g.destination else 0,
            }
            for g in self.goals
        ]
        return {
            "status": self.status.value,
            "reply": self.reply,
            "targets": list(self.about) if self.status is not Status.REFUSED else [],
            "candidates": self.candidates,
            "goals": goals,
        }


class Interruption(Exception):
    """Ends the binding of an utterance with a question or a refusal."""

    def __init__(
        self, reply: str, slot: int | None = None, candidates: tuple[int, ...] = ()
    ) -> None:
        super().__init__(reply)
        self.slot, self.candidates = slot, candidates
