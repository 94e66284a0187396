"""Decides what an instruction means for the present scene: a goal, a question or a refusal."""

from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from graphcot_ros.reasoning.answers import answer
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.descriptions import read_description
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.grammar import read_queries
from graphcot_ros.reasoning.grounding import SURE, Fits, Grounder
from graphcot_ros.reasoning.lexicon import NEGATION, UNKNOWN, UNSUPPORTED, Token, tokenize
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import PUT_DOWN, Intent, Query
from graphcot_ros.scene.graph import Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning

LONGEST_INSTRUCTION = 500


class Status(Enum):
    PLANNED = "planned"
    QUESTION = "question"
    ANSWER = "answer"
    REFUSED = "refused"


@dataclass(frozen=True)
class OpenQuestion:
    query: Query
    settled: dict[str, Fits]  # by role: "target" or "destination"
    role: str
    candidates: Fits


@dataclass(frozen=True)
class Decision:
    status: Status
    reply: str
    voice: Voice
    chain: list[ReasoningStep] = field(default_factory=list)
    goal: Goal | None = None
    question: OpenQuestion | None = None
    about: tuple[int, ...] = ()  # the nodes asked for, or answered about
    task_id: int = 0
    heard_in: tuple[int, int] = (0, 0)  # stops so far, spoken and called; a later one voids it

    def referent_after(self, earlier: int | None) -> int | None:
        """What "it" means next. After talk of something that was not settled, it means nothing."""
        if self.about:
            return self.about[0]
        return earlier if self.goal or self.status is Status.ANSWER else None

    @property
    def chosen(self) -> dict[str, Any]:
        """The goal, under the names of the ROS interfaces' fields."""
        if self.goal is None:
            return {}
        nodes = {"target_id": self.goal.target, "destination_id": self.goal.destination}
        ids = {name: node.id for name, node in nodes.items() if node}
        return {"intent": self.goal.intent.value, "relation": self.goal.relation, **ids}


def text_fault(text: str, voice: Voice) -> str:
    """Why the text cannot be an instruction at all, or nothing."""
    if len(text) > LONGEST_INSTRUCTION:
        return voice("too_long", length=len(text), limit=LONGEST_INSTRUCTION)
    return "" if text.strip() else voice("empty")


def says_stop(text: str, or_no: bool = False) -> bool:
    """Any word for stopping counts, whatever stands around it. With `or_no`, any negation too."""
    kinds = ("stop", "no", NEGATION) if or_no else ("stop",)
    return any(token.kind in kinds for token in tokenize(text[:LONGEST_INSTRUCTION]))


@dataclass(frozen=True)
class Dialogue:
    graph: SceneGraph
    voice: Voice
    meaning: Meaning
    referent: int | None = None  # what "it" means
    question: OpenQuestion | None = None  # asked in the turn before
    holding: bool = False

    def decide(self, text: str) -> Decision:
        tokens = tokenize(text, self.graph.taught_names)
        queries = read_queries(tokens)
        if not queries:
            if answered := self.question and self._take_answer(self.question, tokens):
                return answered
            doubtful = (UNKNOWN, UNSUPPORTED, NEGATION)
            words = self.voice("and").join(t.text for t in tokens if t.kind in doubtful)
            refusal = self._refuse(
                self.voice("unknown_words" if words else "no_reading", words=words)
            )
            # A garbled answer leaves the question open; a "no" or a new request does not.
            garbled = all(token.kind == UNKNOWN for token in tokens)
            return replace(refusal, question=self.question) if garbled else refusal
        if queries == [PUT_DOWN] and not self.holding:
            return self._refuse(self.voice("empty_handed"))
        decisions = [self._ground(query, {}, self._grounder()) for query in queries]
        viable = [each for each in decisions if each.status is not Status.REFUSED]
        useful = [each for each in viable if not self._already_so(each.goal)]
        if len(useful) > 1:
            first, second = (each.chain[0].text for each in useful[:2])
            return self._refuse(self.voice("two_readings", first=first, second=second))
        return (useful or viable or decisions)[0]

    def _already_so(self, goal: Goal | None) -> bool:
        if not (goal and goal.target and goal.destination):
            return False
        return self.graph.edge(goal.target.id, goal.relation, goal.destination.id) is not None

    def _take_answer(self, question: OpenQuestion, tokens: list[Token]) -> Decision | None:
        kinds, grounder = {token.kind for token in tokens}, self._grounder()
        present = {node: 1.0 for node in question.candidates if node in self.graph.nodes}
        if kinds == {"no"}:
            return Decision(Status.ANSWER, self.voice("never_mind"), self.voice)
        if kinds != {"yes"}:
            description = read_description(tokens)
            if description is None or description.is_table:
                return None
            present = grounder.find(description, present)
            if description.is_phrase and not present:
                return None  # more likely a stray word than an object, so the question stands
        elif len(question.candidates) > 1:
            present = dict.fromkeys(present, 0.0)  # "yes" does not choose, so ask again
        return self._ground(question.query, {**question.settled, question.role: present}, grounder)

    def _ground(self, query: Query, settled: dict[str, Fits], grounder: Grounder) -> Decision:
        voice, chain = self.voice, grounder.chain
        target, destination = (
            f"[{grounder.words(each)}]" if each else ""
            for each in (query.target, query.destination)
        )
        place = query.relation and voice(query.relation, node=destination)
        chain.insert(
            0, ReasoningStep("understand", voice(query.intent.value, node=target, place=place))
        )
        found: dict[str, Fits] = {}
        for role, description in (("target", query.target), ("destination", query.destination)):
            if description is None or description.is_table:
                continue
            fits = settled[role] if role in settled else grounder.find(description)
            # A thing is not put in, on or next to itself.
            taken = set(found["target"]) if len(found.get("target", ())) == 1 else set()
            found[role] = {
                i: fit for i, fit in fits.items() if i in self.graph.nodes.keys() - taken
            }
            if not found[role]:
                names = dict.fromkeys(voice.name(node) for node in self.graph.nodes.values())
                seen = voice("and").join(names) or voice("nothing")
                reply = voice("not_found", what=grounder.words(description), seen=seen)
                reply = voice("no_referent") if description.is_pronoun else reply
                return replace(self._refuse(reply[0].upper() + reply[1:]), chain=chain)
        for role, fits in found.items():
            if len(fits) > 1 or max(fits.values()) < SURE:
                reply = voice(
                    "which" if len(fits) > 1 else "confirm", options=grounder.options(fits)
                )
                question = OpenQuestion(query, settled, role, fits)
                return Decision(Status.QUESTION, reply, voice, chain, question=question)
        nodes: dict[str, Node] = {role: self.graph.nodes[min(fits)] for role, fits in found.items()}
        if query.intent is Intent.ASK:
            reply, about = answer(query, nodes["target"], grounder)
            return Decision(Status.ANSWER, reply, voice, chain, about=about)
        goal = Goal(query.intent, nodes.get("target"), query.relation, nodes.get("destination"))
        if goal.forbidden:
            return Decision(Status.REFUSED, voice("forbidden", node=goal.forbidden), voice, chain)
        reply, about = (
            voice("will", plan=goal.words(voice)),
            (goal.target.id,) if goal.target else (),
        )
        return Decision(Status.PLANNED, reply, voice, chain, goal, about=about)

    def _grounder(self) -> Grounder:
        return Grounder(self.graph, self.voice, self.meaning, self.referent)

    def _refuse(self, reply: str) -> Decision:
        return Decision(Status.REFUSED, reply, self.voice)
