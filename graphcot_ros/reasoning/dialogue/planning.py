"""Turns a command that moves the arm into goals."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

import msgspec

from graphcot_ros.reasoning.dialogue.bans import Bans
from graphcot_ros.reasoning.dialogue.choosing import choose, not_found
from graphcot_ros.reasoning.dialogue.decision import DESTINATION, Interruption
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.grounding.fits import SURE
from graphcot_ros.reasoning.grounding.grounder import Grounder
from graphcot_ros.reasoning.grounding.walking import stored_relation
from graphcot_ros.reasoning.query import TABLE, Command, Reference
from graphcot_ros.scene.graph import SUPPORTS, Node
from graphcot_ros.scene.vocabulary import entries, load_vocabulary


@dataclass
class GoalMaker:
    grounder: Grounder
    bans: Bans
    held: Node | None  # once the goals so far are met
    moved: set[int] = field(default_factory=set)  # by those goals
    chosen: list[tuple[Reference, Node]] = field(default_factory=list)

    def goals(self, command: Command) -> tuple[list[Goal], list[Node]]:
        """The goals, and the nodes asked for. No goals means that it is already so."""
        make = {
            "place": self._placing,
            "tidy": self._placing,
            "stack": self._stacking,
            "pour": self._pouring,
            "put_down": self._releasing,
            "let_go": self._releasing,
        }.get(command.intent, self._handling)
        goals, about = make(command)
        for goal in goals:
            if objection := self.bans.objection(goal):
                raise Interruption(objection)
            self.held = goal.held_after(self.held)
            self.moved |= {goal.target.id} if goal.target else set()
        return goals, about

    def _choose(
        self, reference: Reference, slot: int, never: set[int], suits: Callable[[Node], bool]
    ) -> list[Node]:
        nodes = choose(self.grounder, reference, slot, never, suits)
        self.chosen += [(reference, node) for node in nodes]
        return nodes

    def _targets(
        self, command: Command, never: set[int], suits: Callable[[Node], bool]
    ) -> list[Node]:
        """Those that may be moved, from the top of each stack down."""

        def unclaimed(taken: list[Node], node: Node) -> bool:
            return suits(node) and node not in taken

        nodes: list[Node] = []
        for slot, reference in enumerate(command.targets):
            vague = not reference.noun and reference.quantity != "the"
            fixed = {
                i
                for i, n in self.grounder.graph.nodes.items()
                if vague and _has_role(n, "fixtures")
            }
            found = self._choose(reference, slot, never | fixed, partial(unclaimed, nodes))
            nodes += sorted(
                (n for n in found if n not in nodes), key=lambda n: -round(n.box.bottom, 2)
            )
        return nodes

    def _handling(self, command: Command) -> tuple[list[Goal], list[Node]]:
        skill = command.word if command.intent == "custom" else command.intent
        goal = Goal(skill, custom=command.intent == "custom")
        if command.destination and goal.custom:
            destination = self._destination(command.destination, set())
            goal = replace(goal, relation=_relation(command, destination), destination=destination)
        nodes = self._targets(
            command, set(), lambda n: not self.bans.objection(replace(goal, target=n))
        )
        if len(nodes) > 1 and skill == "pick":  # the gripper takes one thing at a time
            goal = Goal("deliver")
        if not nodes and not (goal.custom or skill in ("home", "follow")):
            raise Interruption(self.grounder.chain.voice("no_referent"))
        return [replace(goal, target=node) for node in nodes] or [goal], nodes

    def _releasing(self, command: Command) -> tuple[list[Goal], list[Node]]:
        named = [each for each in command.targets if not each.pronoun]
        if named and (self.held is None or self.held.id not in self.grounder.find(named[0])):
            return self._placing(Command("place", command.targets, "on", TABLE))
        if self.held is None:
            raise Interruption(self.grounder.chain.voice("empty_handed"))
        return [Goal(command.intent, self.held)], [self.held]

    def _placing(self, command: Command) -> tuple[list[Goal], list[Node]]:
        graph, tidying = self.grounder.graph, command.intent == "tidy"
        if command.destination is None and not tidying:
            node = self._targets(command, set(), lambda node: True)
            raise Interruption(
                self.grounder.chain.voice("where_to", node=self.grounder.chain.voice.names(node)),
                DESTINATION,
            )
        # A thing is not put in, on or next to itself: what one role settles, the other lacks.
        found = [self.grounder.find(each) for each in command.targets]
        for reference, fits in zip(command.targets, found, strict=True):
            if not fits:
                raise not_found(self.grounder, reference)
        plain = {node for fits in found if len(fits) == 1 for node in fits}
        place = command.destination or self._storage(plain)
        self.grounder.focus = replace(
            self.grounder.focus, noun=command.targets[-1].noun if command.targets else ""
        )
        try:
            destination = self._destination(place, plain, command.relation)
        except Interruption as interruption:
            if interruption.slot is not None:  # ask in the order in which they were named
                self._targets(
                    command, set(), lambda node: not self.bans.objection(Goal("pick", node))
                )
            raise
        relation, frame = stored_relation(_relation(command, destination), command.viewer)
        goal = Goal("place", None, relation, destination, frame, optional=tidying)

        def wanted(node: Node) -> bool:
            kept = tidying and (_has_role(node, "storage") or self._carried_along(node, command))
            return not (
                kept
                or self._is_so(replace(goal, target=node))
                or self.bans.objection(replace(goal, target=node))
            )

        bearers = {
            i
            for i in graph.nodes
            if destination
            and (i == destination.id or (not plain & {i} and graph.way_down(destination.id, i)))
        }
        nodes = self._targets(command, bearers, wanted)
        goals = [
            replace(goal, target=node)
            for node in nodes
            if not self._is_so(replace(goal, target=node))
        ]
        if (
            relation == "on"
            and destination
            and not _has_role(destination, "supports")
            and destination.box.size[:2].max() < 0.1
        ):
            # There is room for one, so the next goes on that.
            goals = [
                replace(g, destination=below.target) if below else g
                for g, below in zip(goals, [None, *goals], strict=False)
            ]
        return goals, nodes

    def _carried_along(self, node: Node, command: Command) -> bool:
        """Tidying leaves alone what is already put away."""
        graph = self.grounder.graph
        stores = (i for i, other in graph.nodes.items() if _has_role(other, "storage"))
        everything = not any(each.noun or each.constraints for each in command.targets)
        return everything and any(graph.way_down(node.id, store) for store in stores)

    def _storage(self, never: set[int]) -> Reference:
        nodes = self.grounder.graph.nodes
        stores = [
            i
            for i in nodes.keys() - never - self.bans.untouchable
            if _has_role(nodes[i], "storage")
        ]
        stores = [
            i for i in stores if nodes[i].label != "bin"
        ] or stores  # tidying throws nothing away
        if not stores:
            raise Interruption(self.grounder.chain.voice("no_storage"))
        return Reference(ids=tuple(sorted(stores)))

    def _destination(
        self, reference: Reference, never: set[int], relation: str = ""
    ) -> Node | None:
        if reference.noun == TABLE.noun:
            return None
        one = msgspec.structs.replace(
            reference, count=0, quantity="any" if reference.quantity == "any" else "the"
        )
        return self._choose(
            one,
            DESTINATION,
            never,
            lambda node: (
                node.id not in self.bans.untouchable
                and (relation != "inside" or node.cavity is not None)
            ),
        )[0]

    def _stacking(self, command: Command) -> tuple[list[Goal], list[Node]]:
        nodes = self._targets(command, set(), lambda node: node.id not in self.bans.untouchable)
        if len(nodes) < 2:
            return self._placing(msgspec.structs.replace(command, intent="place"))
        nodes.sort(key=lambda node: (-round(node.box.size[:2].prod(), 4), node.box.bottom))
        goals = [Goal("place", upper, "on", lower) for lower, upper in pairwise(nodes)]
        while goals and self._is_so(goals[0]):
            goals.pop(0)
        return goals, nodes

    def _pouring(self, command: Command) -> tuple[list[Goal], list[Node]]:
        grounder, vocabulary = self.grounder, load_vocabulary()
        source = command.targets[0] if command.targets else Reference("water")
        labels = vocabulary.labels(source.noun, perceived=False)
        bare = not (source.constraints or source.colors or source.pronoun or source.ids)
        if bare and (labels == {"water"} or not source.noun):
            # Any water will do: from the dispenser, or else from whatever is made to hold it.
            kinds = ["dispenser", "water", *reversed(entries(vocabulary.nouns["pourers"]))]
            sure = (
                [i for i, n in grounder.graph.nodes.items() if n.label_scores.get(kind, 0) >= SURE]
                for kind in kinds
            )
            holders = [ids for ids in sure if ids]
            ids = (
                holders[0]
                if holders and grounder.graph.nodes[holders[0][0]].label in kinds[:2]
                else [i for each in holders for i in each]
            )
            source = Reference(ids=tuple(ids)) if ids else source
        cup = command.destination or Reference("cup")
        plain = grounder.find(cup)
        vessel = self._choose(
            source, 0, set(plain) if len(plain) == 1 else set(), lambda node: True
        )[0]
        filled = self._destination(cup, {vessel.id}, "inside")
        if filled is None:
            raise not_found(grounder, cup)
        things = [
            each
            for each in grounder.graph.carried_by(vessel.id)
            if not _has_role(each, "substances")
        ]
        if things and (_has_role(vessel, "storage") or _has_role(vessel, "supports")):
            contents = Reference(ids=tuple(each.id for each in things), quantity="all")
            return self._placing(Command("place", (contents,), "to", Reference(ids=(filled.id,))))
        kind = vocabulary.kind_of(vessel.label)
        holds = vessel.cavity or kind in vocabulary.packages or not vocabulary.knows(kind)
        if not (
            holds or any(_has_role(vessel, role) for role in ("pourers", "substances", "taps"))
        ):
            raise Interruption(
                grounder.chain.voice(
                    "impossible", reason=grounder.chain.voice("not_open", node=vessel)
                )
            )
        at_dispenser = vessel.label == "dispenser"
        goals = [Goal("fill", filled) if at_dispenser else Goal("pour", vessel, "inside", filled)]
        goals += (
            [Goal("deliver", filled)]
            if command.serve
            else [Goal("put_down", filled)]
            if at_dispenser
            else []
        )
        return goals, [filled if at_dispenser else vessel]

    def _is_so(self, goal: Goal) -> bool:
        target, destination, graph = goal.target, goal.destination, self.grounder.graph
        if not (target and destination) or self.moved & {target.id, destination.id}:
            return False
        edge = graph.edge(target.id, goal.relation, destination.id, goal.frame)
        if goal.relation == "inside":
            return bool(graph.way_down(target.id, destination.id))
        return goal.relation in SUPPORTS and edge is not None and edge.confidence >= SURE


def _has_role(node: Node, role: str) -> bool:
    return load_vocabulary().has_role(node.label, role)


def _relation(command: Command, destination: Node | None) -> str:
    """ "On the tray", "in the plate" and "to the box" go by what the thing is."""
    if destination is None:
        return "on"
    if command.relation not in ("", "to", "on", "inside"):
        return command.relation
    if destination.cavity:
        return "inside"
    if _has_role(destination, "supports"):
        return "on"
    return {"": "inside", "to": "next_to"}.get(command.relation, command.relation)
