"""Gives today's planner the calls that the recorded one got, and compares the results."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.status import ControllerStatus
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.motion import status_of
from graphcot_ros.messages.scene import graph_of, node_of
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.dialogue.decision import Decision
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.skills.load import Load
from graphcot_ros.reasoning.stage import Job
from graphcot_ros.recording import layout
from graphcot_ros.recording.journal import JournaledPlanner
from graphcot_ros.recording.replay.differences import result_difference
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import Meaning

GRAPHS_KEPT = 100
MOST_WAITING = 600  # entries, while a graph that the planner got has yet to come
_RESULTS = (topics.REASONING, layout.OUTCOME, layout.SUBGOAL)
_OURS = (
    *_RESULTS,
    *(layout.PLANNER_CALLS, layout.CONTROLLER, layout.MEMORY, layout.LOAD),
    *(layout.EARLIER_GRAPH, layout.EARLIER_INSTRUCTION),
)


@dataclass
class Exchange:
    instruction: str
    recorded: dict[str, Any] | None = None
    now: dict[str, Any] | None = None


class PlannerReplay:
    def __init__(
        self,
        parameters: PlannerParameters,
        meaning: Meaning,
        scratch: Path,
        on_difference: Callable[[float, str], None],
        instruction: str = "",
    ) -> None:
        """`instruction` takes the place of the first recorded one."""
        self.exchanges: list[Exchange] = []
        self.unfollowed = False  # the bag has results of a task that could not be recomputed
        self._parameters, self._meaning, self._on_difference = parameters, meaning, on_difference
        self._instruction, self._memory_file = instruction, scratch / "memory.json"
        if parameters.memory_file:  # a copy, so that replay never changes it
            self._remember(Memory.at(parameters.memory_file).text)
        self._graphs: dict[float, SceneGraph] = {}
        self._waiting: deque[tuple[float, Entry]] = deque()
        self._status, self._next_call = ControllerStatus(), 0
        self._earlier: SceneGraph | None = None
        self._load: Load | None = None
        self._start()

    def on_graph(self, graph: SceneGraph) -> None:
        self._graphs[round(graph.stamp, 6)] = graph
        if len(self._graphs) > GRAPHS_KEPT:
            del self._graphs[next(iter(self._graphs))]
        self._catch_up(MOST_WAITING)

    def take(self, time: float, entry: Entry) -> None:
        if entry.topic in _OURS:
            self._waiting.append((time, entry))
            self._catch_up(MOST_WAITING)

    def finish(self) -> None:
        self._catch_up(0)

    def _start(self) -> None:
        parts = assemble(self._parameters, self._meaning, Memory(self._memory_file))
        self._conversation, self._planner = parts[0], JournaledPlanner(self._parameters, *parts)
        self._jobs: deque[Job] = deque()
        self._results: deque[Entry] = deque()
        self._in_step = False  # from the first instruction that found the planner free

    def _catch_up(self, most_waiting: int) -> None:
        """The planner's journal may overtake perception's, which is larger."""
        while self._waiting:
            time, entry = self._waiting[0]
            call = entry.message if entry.topic == layout.PLANNER_CALLS else None
            lacking = call and call.method == "graph" and not self._graph(call.values[0])
            if lacking and len(self._waiting) <= most_waiting:
                return
            self._waiting.popleft()
            if call:
                self._call(time, call)
            elif entry.topic in _RESULTS:
                self._compare(time, entry)
            else:
                self._note(entry)

    def _graph(self, stamp: float) -> SceneGraph | None:
        return self._graphs.get(round(float(stamp), 6))

    def _remember(self, text: str) -> None:
        self._memory_file.unlink(missing_ok=True)
        if text:
            self._memory_file.write_text(text, "utf-8")

    def _note(self, entry: Entry) -> None:
        message = entry.message
        if entry.topic == layout.CONTROLLER:
            self._status = status_of(message)
        elif entry.topic == layout.MEMORY and not self._parameters.memory_file:
            self._remember(message.data)
        elif entry.topic == layout.LOAD:
            self._load = Load(node := node_of(message), node.grasps[0])
        elif entry.topic == layout.EARLIER_GRAPH:
            self._earlier = graph_of(message)
        elif entry.topic == layout.EARLIER_INSTRUCTION and self._earlier:
            held = next((node for node in self._earlier.nodes.values() if node.held), None)
            self._conversation.say(message.data, self._earlier, held)

    def _compare(self, time: float, recorded: Entry | None) -> None:
        now = self._results.popleft() if self._results else None
        self.unfollowed |= bool(recorded and recorded.topic == layout.OUTCOME and not self._in_step)
        if recorded and (outcome := _decision_in(recorded)) and self._in_step:
            next(
                filter(lambda each: not each.recorded, self.exchanges), Exchange("")
            ).recorded = outcome
        if self._in_step and (difference := result_difference(recorded, now)):
            self._on_difference(time, difference)

    def _call(self, time: float, call: Any) -> None:
        while self._results:
            self._compare(time, None)
        if call.number == 0 and self._next_call:  # the node was restarted
            self._start()
        self._in_step &= call.number == self._next_call
        self._next_call = call.number + 1
        planner, now, values = self._planner, call.now, call.values
        inputs = planner.inputs
        if call.method == "graph" and (graph := self._graph(values[0])):
            inputs.on_graph(graph, now)
        elif call.method == "arm":
            positions, velocities = np.split(values[2:].copy(), 2)
            inputs.on_arm_state(ArmState(values[0], positions, velocities, values[1]), now)
        elif call.method == "force":
            inputs.on_force(values.copy(), now)
        elif call.method == "controller":
            inputs.on_controller(self._status, now)
        elif call.method == "hear":
            self._hear(call)
        elif call.method == "commit" and self._jobs:
            self._commit(now, self._graph(values[0]) if len(values) else None)
        elif call.method == "step":
            planner.step(now)
            self._jobs += filter(None, [planner.take_job()])
        elif call.method == "visit":
            planner.visit(values.reshape(4, 4), now)
        elif call.method in ("cancel", "confirm"):
            getattr(planner, call.method)()
        elif call.method == "dispensed" and inputs.situation and inputs.situation.dispensing:
            inputs.situation.dispensing.done, inputs.situation.dispensing.failure = True, call.text
        planner.take_chain()
        self._results += (each for each in planner.journal.take() if each.topic in _RESULTS)

    def _hear(self, call: Any) -> None:
        planner, situation = self._planner, self._planner.inputs.situation
        (overloaded, busy, subgoal_id, unsure), load = call.values, self._load
        self._load = None
        if not busy:  # and then nor is today's, whatever became of its task
            if planner.busy:
                planner.cancel()
                planner.step(call.now)
                planner.journal.take()
            planner.subgoal_id, self._in_step = int(subgoal_id), True
            if situation:
                situation.may_hold_something = bool(unsure)
                situation.load = load and (situation.load or load)
        if self._in_step:
            text = (not self.exchanges and self._instruction) or call.text
            self.exchanges.append(Exchange(text))
            self._settle(planner.hear(text, call.now, bool(overloaded)))

    def _commit(self, now: float, reasoned_on: SceneGraph | None) -> None:
        """A newer graph may have come while the recorded planner reasoned."""
        inputs = self._planner.inputs
        newest = inputs.situation
        if newest and reasoned_on:
            inputs.situation = replace(newest, graph=reasoned_on)
        thought = self._jobs.popleft()()
        inputs.situation = newest
        self._settle(self._planner.commit(thought, now))

    def _settle(self, turn: Decision | Job) -> None:
        if callable(turn):
            self._jobs.append(turn)
        else:
            next(filter(lambda each: not each.now, self.exchanges), Exchange("")).now = turn.outcome


def _decision_in(entry: Entry) -> dict[str, Any] | None:
    if entry.topic != layout.OUTCOME or (it := entry.message).finished:
        return None
    goals = [{k: v for k, v in vars(goal).items() if k[0] != "_"} for goal in it.goals]
    nodes = {"targets": it.targets.tolist(), "candidates": it.candidates.tolist()}
    return {"status": it.status, "reply": it.reply, **nodes, "goals": goals}
