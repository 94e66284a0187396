"""One conversation: text in; goals, a question, an answer or a refusal out."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from msgspec.structs import replace as replace_fields

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.dialogue.binding import Binder, plan_words
from graphcot_ros.reasoning.dialogue.decision import Ban, Context, Decision, OpenQuestion, Status
from graphcot_ros.reasoning.dialogue.revising import Revision, asked_about, revisions, with_slot
from graphcot_ros.reasoning.grounding.crowd import is_crowded, is_placed
from graphcot_ros.reasoning.grounding.grounder import Grounder
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.language.grammar import Grammar, Interpreter, says
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Command, Reading
from graphcot_ros.scene.graph import Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning

LONGEST_INSTRUCTION = 500
MOST_TRIED = 24  # readings of one utterance


def text_fault(text: str, voice: Voice) -> str:
    """Why the text cannot be an instruction at all, or nothing."""
    # One character may stand for many, as ﷺ does.
    length = (
        len(text) if len(text) > LONGEST_INSTRUCTION else len(unicodedata.normalize("NFKC", text))
    )
    if length > LONGEST_INSTRUCTION:
        return voice("too_long", length=length, limit=LONGEST_INSTRUCTION)
    return "" if text.strip() else voice("empty")


def says_stop(text: str) -> bool:
    return says(text, "stop")


def says_no(text: str) -> bool:
    """Any objection at all, which is enough to end a running task."""
    return says(text, "stop", "pause", "no", "not", "cancel")


@dataclass
class Conversation:
    meaning: Meaning
    memory: Memory = field(default_factory=lambda: Memory(None))
    grammar: Grammar = field(default_factory=Grammar)
    interpreter: Interpreter | None = None  # in place of the grammar
    context: Context = field(default_factory=Context)

    def say(self, text: str, graph: SceneGraph, held: Node | None = None) -> Decision:
        """A whole turn, for callers with no arm to watch over meanwhile."""
        voice = Voice.answering(text)
        try:
            decision = self.at_once(text, graph) or self.decide(
                self.read(text, graph), voice, graph, held
            )
            self.accept(decision)
        except GraphCotError as error:
            return Decision(
                Status.REFUSED, voice("impossible", reason=str(error).rstrip(".")), voice
            )
        return decision

    def at_once(self, text: str, graph: SceneGraph | None) -> Decision | None:
        """What needs no interpreter: "stop", and text that cannot be an instruction."""
        voice = Voice.answering(text[:LONGEST_INSTRUCTION])
        if says_stop(text):
            # "Stop touching the vase" also forbids. That is noted without grounding it.
            worded = re.sub(r"(?i)\bstop (?=\w+ing\b)", "do not ", text[:LONGEST_INSTRUCTION])
            commands = self.grammar.read(worded, graph)[0].query.commands if graph else ()
            kinds = (
                t for c in commands if c.intent == "forbid" for t in c.targets if t.noun != "one"
            )
            bans = (
                Ban(frozenset(), kind) for kind in kinds if not (kind.pronoun or kind.constraints)
            )
            self.context = replace(
                self.context, question=None, last=None, bans=(*self.context.bans, *bans)
            )
            return Decision(Status.ANSWER, voice("halting"), voice, signal="stop")
        fault = text_fault(text, voice)
        return Decision(Status.REFUSED, fault, voice) if fault else None

    def read(self, text: str, graph: SceneGraph) -> list[Reading]:
        """May be slow. A model is not troubled with answers to the planner's own questions."""
        readings = self.grammar.read(text, graph)
        intents = {command.intent for command in readings[0].query.commands}
        brief = intents and intents <= {"yes", "no", "thanks", "taken", "let_go"}
        if self.interpreter is None or brief or (self.context.question and intents == {"choose"}):
            return readings
        return [
            replace_fields(each, seconded_by=tuple(readings))
            for each in self.interpreter.read(text, graph)
        ]

    def decide(
        self, readings: Sequence[Reading], voice: Voice, graph: SceneGraph, held: Node | None
    ) -> Decision:
        """Changes nothing: `accept` does. The likeliest reading that fits the scene is taken."""
        question, commands = self.context.question, readings[0].query.commands
        if not commands:  # a garbled answer leaves the question open
            return Decision(
                Status.REFUSED, voice("no_reading", abilities=self._abilities(voice)), voice
            )
        if question and commands[0].intent == "yes" and len(commands) == 1:
            return self._confirmed(question, voice, graph, held)
        options = [
            (reading, revision)
            for reading in readings
            for revision in revisions(reading.query.commands, self.context)
        ]
        options.sort(key=lambda option: option[0].cost + option[1].cost)
        tried: list[tuple[int, Decision, Reading, Revision]] = []
        for reading, revision in options[:MOST_TRIED]:
            cost = reading.cost + revision.cost
            if any(each[1].goals and each[0] < cost for each in tried):
                break
            decision = self._bind(revision.commands, revision.answers, voice, graph, held)
            tried.append((cost, decision, reading, revision))
        cost, decision, reading, revision = min(
            tried, key=lambda each: (_rank(each[1], each[0] - tried[0][0], each[2]), each[0])
        )
        keys = [goal.key for goal in decision.goals]
        rival = next(
            (
                d
                for c, d, _, _ in tried
                if c == cost and d.goals and [g.key for g in d.goals] != keys
            ),
            None,
        )
        guessed = reading.guessed
        if reading.seconded_by:
            second = self.decide(reading.seconded_by, voice, graph, held)
            # What the words plainly forbid moves nothing, whatever a model makes of it.
            plain = {each.intent for each in reading.seconded_by[0].query.commands}
            if (second.goals and [goal.key for goal in second.goals] == keys) or "forbid" in plain:
                return second
            guessed |= bool(plain & {"ask", "stop"})
            if (
                guessed
                and not decision.goals
                and (
                    decision.to_remember
                    or decision.to_forget
                    or any(c.intent == "allow" for c in revision.commands)
                )
            ):
                return second  # nor does a model's word alone lift a ban or change the memory
        guessed |= bool(revision.answers and question and question.guessed)
        if decision.goals and is_crowded(graph):
            guessed |= _may_be_misheard(reading, revision.commands, decision)
        return self._checked(decision, reading, revision.commands, guessed, rival)

    def accept(self, decision: Decision) -> None:
        self.context = decision.context or self.context
        for owner, node in decision.to_remember:
            self.memory.remember(owner, node)
        if decision.to_forget:
            self.memory.forget(set(decision.to_forget))

    def _confirmed(
        self, question: OpenQuestion, voice: Voice, graph: SceneGraph, held: Node | None
    ) -> Decision:
        commands = question.commands
        if question.index is None:
            decision = self._bind(commands, True, voice, graph, held)
            # The "yes" was to the plan as it was said back.
            same = set(decision.about) == set(question.candidates)
            return self._checked(decision, None, commands, not same)
        if question.candidates:
            commands = with_slot(commands, question.index, question.slot, asked_about(question))
        return self._checked(
            self._bind(commands, True, voice, graph, held), None, commands, question.guessed
        )

    def _bind(
        self,
        commands: Sequence[Command],
        answers: bool,
        voice: Voice,
        graph: SceneGraph,
        held: Node | None,
    ) -> Decision:
        question, focus = self.context.question, self.context.focus
        focus = question.focus if answers and question else focus
        if held and (held.id in focus.referents or self.context.last is None):
            focus = replace(focus, referents=(held.id,))
        grounder = Grounder(Chain(graph, voice), self.meaning, self.memory, focus)
        return Binder(grounder, self.context, held, self._abilities(voice)).bind(commands)

    def _checked(
        self,
        decision: Decision,
        reading: Reading | None,
        commands: tuple[Command, ...],
        guessed: bool,
        rival: Decision | None = None,
    ) -> Decision:
        """A plan that rests on a guess is said back first, and no word is dropped in silence."""
        voice, context = decision.voice, decision.context or self.context
        unknown = voice("and").join(reading.query.unknown if reading else ())
        if context.question and (guessed or unknown):
            return replace(
                decision, context=replace(context, question=replace(context.question, guessed=True))
            )
        if decision.goals and (guessed or unknown or rival):
            plan = plan_words(decision.goals, voice)
            reply = voice("confirm_words" if unknown else "confirm_plan", words=unknown, plan=plan)
            if rival:
                reply = voice("either_plan", first=plan, second=plan_words(rival.goals, voice))
            question = OpenQuestion(commands, None, 0, decision.about, self.context.focus)
            return Decision(
                Status.QUESTION,
                reply,
                voice,
                replace(context, question=question),
                decision.chain,
                forbidden=decision.forbidden,
            )
        if reading and reading.asides and decision.goals:
            return replace(
                decision,
                reply=decision.reply + voice("aside", words=voice("and").join(reading.asides)),
            )
        return decision

    def _abilities(self, voice: Voice) -> str:
        return voice("abilities", more="".join(voice("and") + name for name in self.grammar.skills))


def _may_be_misheard(reading: Reading, commands: Sequence[Command], decision: Decision) -> bool:
    """In a crowd, a remark or a second thing to pick up is often more of the one description."""
    placed = any(is_placed(part) for command in commands for part in command.parts())
    picked = [
        t for each in commands if each.intent == "pick" for t in each.targets if not t.pronoun
    ]
    return placed and (bool(reading.asides) or min(len(picked), len(decision.about)) > 1)


def _rank(decision: Decision, extra_cost: int, reading: Reading) -> int:
    """A plan beats a question, and that beats "it is already so". A guess comes after all three."""
    ranks = {Status.PLANNED: 0, Status.QUESTION: 1, Status.ANSWER: 2, Status.REFUSED: 4}
    if decision.status is not Status.REFUSED and reading.guessed and extra_cost:
        return 3
    if (
        decision.status is Status.QUESTION
        and not extra_cost
        and decision.context
        and decision.context.question
    ):
        asked = decision.context.question
        narrowed = asked.index is not None and any(
            t.ids for t in asked.commands[asked.index].targets
        )
        return 0 if narrowed else 1  # an answer that still fits several is no new request
    return ranks[decision.status]
