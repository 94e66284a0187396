"""Ties the commands of one reading to the scene, in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from graphcot_ros.reasoning.dialogue.answers import answer
from graphcot_ros.reasoning.dialogue.bans import Bans
from graphcot_ros.reasoning.dialogue.choosing import choose
from graphcot_ros.reasoning.dialogue.decision import (
    Context,
    Decision,
    Interruption,
    OpenQuestion,
    Status,
)
from graphcot_ros.reasoning.dialogue.planning import GoalMaker
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.grounding.fits import SURE
from graphcot_ros.reasoning.grounding.grounder import Focus, Grounder
from graphcot_ros.reasoning.grounding.wording import command_words
from graphcot_ros.reasoning.language.grammar import says
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import MOTIONS, Command
from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.vocabulary import load_vocabulary

MOST_GOALS = 50
_SIGNALS = {"stop": "stop", "taken": "taken", "yes": "taken", "let_go": "taken"}
_REPLIES = {"stop": "halting", "no": "never_mind", "yes": "nothing_asked"}


@dataclass
class Binder:
    grounder: Grounder
    context: Context
    held: Node | None
    abilities: str
    _goals: list[Goal] = field(default_factory=list)
    _about: list[Node] = field(default_factory=list)
    _replies: list[str] = field(default_factory=list)
    _to_remember: list[tuple[str, Node]] = field(default_factory=list)
    _to_forget: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self._maker = GoalMaker(self.grounder, Bans(self.grounder, self.context.bans), self.held)

    def bind(self, commands: Sequence[Command]) -> Decision:
        chain, start = self.grounder.chain, self.grounder.focus
        nouns = [t.noun for each in commands for t in each.targets if t.noun not in ("", "one")]
        self.grounder.focus = replace(start, noun=(nouns or [start.noun])[0])
        for command in commands:
            chain.note("understand", command_words(command, chain.voice))
        # Prohibitions first: they bind the rest of the utterance, and stand if that fails.
        order = sorted(
            range(len(commands)),
            key=lambda i: (
                commands[i].intent != "forbid" or any(t.pronoun for t in commands[i].targets)
            ),
        )
        for index in order:
            try:
                self._take(commands[index])
            except Interruption as stop:
                question = (
                    None
                    if stop.slot is None
                    else OpenQuestion(tuple(commands), index, stop.slot, stop.candidates, start)
                )
                # After talk of something that was not settled, "it" means nothing.
                focus = Focus(
                    noun=self.grounder.focus.noun,
                    spoken_of=frozenset(stop.candidates if len(stop.candidates) == 1 else ()),
                )
                context = Context(focus, question, commands[index], self._maker.bans.entries)
                doubtful = (s.edge for s in chain.steps if s.edge and s.edge.confidence < SURE)
                unclear = next(
                    (i for e in doubtful for i in (e.source, e.target) if i in stop.candidates),
                    None,
                )
                return Decision(
                    Status.QUESTION if question else Status.REFUSED,
                    str(stop),
                    chain.voice,
                    context,
                    tuple(chain.steps),
                    forbidden=self._maker.bans.untouchable,
                    unclear=chain.graph.nodes[unclear]
                    if unclear is not None and commands[index].intent in MOTIONS
                    else None,
                )
        return self._decision(commands)

    def _decision(self, commands: Sequence[Command]) -> Decision:
        voice, bans = self.grounder.chain.voice, self._maker.bans
        # "Pick up the cup and put it in the box" is one goal.
        goals = tuple(
            goal
            for goal, following in zip(self._goals, [*self._goals[1:], None], strict=False)
            if not (following and following.target is goal.target and _is_part_of(goal, following))
        )
        replies = [
            *self._replies,
            *([voice("will", plan=plan_words(goals, voice))] if goals else []),
        ]
        told = [
            (reference.owner, node)
            for reference, node in self._maker.chosen
            if reference.owner and reference.ids
        ]
        last: Command | None = next(
            (c for c in reversed(commands) if c.intent in MOTIONS), commands[-1]
        )
        if last and last.intent not in (*MOTIONS, "ask", "forbid", "allow", "remember"):
            last = self.context.last if last.intent in ("thanks", "taken", "yes") else None
        asked_for = [node for node in self._about if not goals or node in self._wanted]
        return Decision(
            Status.PLANNED if goals else Status.ANSWER,
            " ".join(replies),
            voice,
            Context(self.grounder.focus, None, last, bans.entries),
            tuple(self.grounder.chain.steps),
            goals,
            tuple(dict.fromkeys(node.id for node in asked_for)),
            bans.untouchable,
            (*self._to_remember, *told),
            frozenset(self._to_forget),
            _SIGNALS.get(commands[0].intent, ""),
        )

    @property
    def _wanted(self) -> list[Node]:
        return [node for _, node in self._maker.chosen] + [
            g.target for g in self._goals if g.target
        ]

    def _take(self, command: Command) -> None:
        grounder, voice, maker = self.grounder, self.grounder.chain.voice, self._maker
        nodes: list[Node] = []
        reply = ""
        if command.intent in MOTIONS:
            goals, nodes = maker.goals(command)
            self._goals += goals
            reply = "" if goals else voice("already")
            if len(self._goals) > MOST_GOALS:
                raise Interruption(voice("too_many", limit=MOST_GOALS))
        elif command.intent == "unsupported":
            phrase = "conditional" if says(command.word, "condition", "later") else "unsupported"
            raise Interruption(voice(phrase, word=command.word, abilities=self.abilities))
        elif command.topic == "abilities":
            reply = self.abilities
        elif command.topic == "holding":
            nodes = [self.held] if self.held else []
            reply = voice("in_hand", node=self.held) if self.held else voice("empty_handed")
        elif command.intent == "ask":
            reply, nodes = answer(command, grounder)
        elif command.intent == "forbid":
            maker.bans, reply, banned = maker.bans.forbidding(command)
            nodes = [grounder.graph.nodes[node] for node in banned]
        elif command.intent == "forget":
            for reference in command.targets:
                labels = load_vocabulary().labels(reference.noun, perceived=True)
                self._to_forget |= {k.name for k in grounder.memory.about(reference.owner, labels)}
            reply = voice("forgotten" if self._to_forget else "never_mind")
        elif command.intent in ("allow", "remember", "mention"):
            reply, nodes = self._noted(command)
        else:
            reply = voice(_REPLIES.get(command.intent, "welcome"))
        self._replies += filter(None, [reply])
        self._about += nodes if command.intent in (*MOTIONS, "ask") else []
        if command.targets or nodes:
            ids, focus = tuple(node.id for node in nodes), grounder.focus
            noun = next(
                (t.noun for t in command.targets if t.noun not in ("", "one")),
                nodes[0].label if nodes and not focus.noun else focus.noun,
            )
            there = next(
                (g.destination.id for g in reversed(self._goals) if g.destination), focus.there
            )
            again = (
                self._replies[1:]
                or len(self._about) > len(nodes)
                or any(t.other and t.quantity != "the" for t in command.targets)
            )
            grounder.focus = Focus(
                ids,
                noun,
                there,
                frozenset(ids)
                | (focus.spoken_of if again else frozenset())
                | {g.destination.id for g in self._goals[-1:] if g.destination},
            )

    def _noted(self, command: Command) -> tuple[str, list[Node]]:
        grounder, voice, bans = self.grounder, self.grounder.chain.voice, self._maker.bans
        if command.intent == "remember":
            nodes = [
                n for slot, each in enumerate(command.targets) for n in choose(grounder, each, slot)
            ]
            self._to_remember += [(command.word or "my", node) for node in nodes]
            return voice("remembered", node=voice.names(nodes)), nodes
        ids = {node for each in command.targets for node in grounder.find(each)}
        nodes = [grounder.graph.nodes[node] for node in ids]
        if not nodes and command.intent == "mention":
            return voice("no_reading", abilities=self.abilities), []
        nodes = nodes or choose(grounder, command.targets[0], 0)
        if command.intent == "allow":
            self._maker.bans = bans.allowing(ids)
        return voice(
            "may_touch" if command.intent == "allow" else "noted", nodes=voice.names(nodes)
        ), nodes


def _is_part_of(goal: Goal, following: Goal) -> bool:
    handed = goal.skill == "deliver" and following.skill in ("deliver", "present")
    return handed or (goal.skill == "pick" and following.skill not in ("put_down", "let_go"))


def plan_words(goals: Sequence[Goal], voice: Voice) -> str:
    return voice("then").join(goal.words(voice) for goal in goals)
