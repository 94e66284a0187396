"""What the user has forbidden. It binds every later task, until they allow it again."""

from dataclasses import dataclass, replace
from functools import cached_property

from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.dialogue.choosing import not_found
from graphcot_ros.reasoning.dialogue.decision import Ban, Interruption
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.grounding.fits import contenders
from graphcot_ros.reasoning.grounding.grounder import Grounder
from graphcot_ros.reasoning.grounding.wording import head_words
from graphcot_ros.reasoning.query import Command


@dataclass(frozen=True)
class Bans:
    grounder: Grounder
    entries: tuple[Ban, ...]

    @cached_property
    def untouchable(self) -> frozenset[int]:
        nodes = self.grounder.graph.nodes.values()
        taught = {node.id for node in nodes if node.lesson and node.lesson.never_touch}
        return frozenset(
            taught.union(*(self._covered(ban) for ban in self.entries if not ban.skill))
        )

    def objection(self, goal: Goal) -> str:
        """Why the goal is not allowed, or nothing."""
        voice, graph = self.grounder.chain.voice, self.grounder.graph
        handled = [node for node in goal.touched if node is goal.target or goal.relation == "on"]
        for node in handled:  # what rests on it would have to be moved, or would move with it
            handled += [each for each in graph.carried_by(node.id) if each not in handled]
        for node in (*goal.touched, *handled):
            if node.id in self.untouchable:
                taught = node.lesson and node.lesson.never_touch
                return voice("never_touch" if taught else "forbidden", node=node)
        for ban in self.entries:
            there = ban.destination is None or (
                goal.destination and goal.destination.id == ban.destination
            )
            skill = {"present": "deliver", "pour": "place"}.get(goal.skill, goal.skill)
            if (
                ban.skill == skill
                and there
                and goal.target
                and goal.target.id in self._covered(ban)
            ):
                return voice("banned", plan=goal.words(voice), node=goal.target)
        return ""

    def forbidding(self, command: Command) -> tuple["Bans", str, set[int]]:
        """The bans with this one, the reply, and the nodes. In doubt, all that may be meant."""
        grounder, voice = self.grounder, self.grounder.chain.voice
        places = grounder.find(command.destination) if command.destination else {}
        new, names = [], []
        for reference in command.targets:
            ids = frozenset(
                grounder.find(reference)
                if not reference.constraints
                else contenders(grounder.find(reference))
            )
            if not ids and reference.pronoun:
                return self, voice("never_mind"), set()
            if not ids and reference.constraints:
                raise not_found(grounder, reference)
            lasting = not (
                reference.constraints
                or reference.pronoun
                or reference.other
                or reference.noun == "one"
            )
            new += [
                Ban(ids, reference if lasting else None, command.word, place)
                for place in places or [None]
            ]
            names.append(
                voice.names(grounder.graph.nodes[i] for i in ids)
                if ids
                else head_words(reference, voice)
            )
        nodes = voice("and").join(names)
        if command.word:
            place = (
                voice.place(
                    "inside" if command.relation == "to" else command.relation,
                    grounder.graph.nodes[min(places)],
                )
                if places
                else ""
            )
            reply = voice("will_not", plan=voice(command.word, node=nodes, place=place).strip())
        else:
            reply = voice("will_avoid", nodes=nodes)
        return Bans(grounder, (*self.entries, *new)), reply, {i for ban in new for i in ban.ids}

    def allowing(self, ids: set[int]) -> "Bans":
        nodes = self.grounder.graph.nodes
        for lesson, node in ((nodes[i].lesson, nodes[i]) for i in ids):
            if lesson and lesson.never_touch:
                raise Interruption(self.grounder.chain.voice("never_touch", node=node))
        covered = ((ban, self._covered(ban)) for ban in self.entries)
        kept = (
            replace(ban, ids=now - ids, kind=None) if now & ids else ban for ban, now in covered
        )
        return Bans(self.grounder, tuple(kept))

    def _covered(self, ban: Ban) -> frozenset[int]:
        chain = self.grounder.chain
        quiet = replace(self.grounder, chain=Chain(chain.graph, chain.voice))
        return ban.ids | frozenset(quiet.find(ban.kind) if ban.kind else ())
