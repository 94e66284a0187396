"""The two stages that replay recomputes, noting what they are given and what they make."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from graphcot_ros.core import topics
from graphcot_ros.core.errors import TransformError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState, RgbdFrame
from graphcot_ros.core.parameters import PlannerParameters, SceneGraphParameters
from graphcot_ros.core.status import ControllerStatus
from graphcot_ros.core.subgoal import Held, SubGoal
from graphcot_ros.messages.cdr import Entry, new, text_entry
from graphcot_ros.messages.geometry import transforms_in
from graphcot_ros.messages.motion import status_message, subgoal_message
from graphcot_ros.messages.scene import graph_message, node_message, outcome_message, step_message
from graphcot_ros.perception.jobs import Job, Result
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.stage import Perception
from graphcot_ros.reasoning import stage
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.dialogue.conversation import LONGEST_INSTRUCTION, Conversation
from graphcot_ros.reasoning.dialogue.decision import Decision
from graphcot_ros.reasoning.inputs import Inputs
from graphcot_ros.reasoning.skills.registry import Skills
from graphcot_ros.recording import layout
from graphcot_ros.scene.graph import SceneGraph


class Journal:
    def __init__(self, calls_topic: str, active: bool = True) -> None:
        self.active = active
        self._topic, self._calls = calls_topic, 0
        self._entries: list[Entry] = []

    def add(self, *entries: Entry) -> None:
        if self.active:
            self._entries += entries

    def note(self, topic: str, message: Any) -> None:
        self.add(Entry.of(topic, message))

    def call(self, method: str, now: float = 0.0, text: str = "", values: ArrayLike = ()) -> None:
        if self.active:
            call = new("Call", number=self._calls, method=method, now=now, text=text, values=values)
            self.note(self._topic, call)
            self._calls += 1

    def take(self) -> list[Entry]:
        entries, self._entries = self._entries, []
        return entries


def journal_message(entries: Sequence[Entry]) -> Any:
    names, kinds, raws = map(list, zip(*entries, strict=True))
    data = np.frombuffer(b"".join(raws), np.uint8)
    return new("Journal", topics=names, types=kinds, sizes=list(map(len, raws)), data=data)


def entries_of(message: Any) -> Iterator[Entry]:
    spans = pairwise(accumulate(message.sizes.tolist(), initial=0))
    for topic, kind, (start, end) in zip(message.topics, message.types, spans, strict=False):
        yield Entry(topic, kind, message.data[start:end].tobytes())


def held_values(held: Held | None) -> Array:
    if held is None:
        return np.empty(0)
    poses = np.ravel([held.tool_from_object, held.tool_from_extent])
    return np.array([held.node_id, held.upright, *held.size, *poses])


def held_in(values: Array) -> Held | None:
    if not len(values):
        return None
    body, extent = values[5:].reshape(2, 4, 4)
    return Held(int(values[0]), body, extent, values[2:5], bool(values[1]))


class JournaledPerception(Perception):
    def __init__(
        self,
        parameters: SceneGraphParameters,
        lessons: Lessons | None,
        active: bool = True,
        batched: bool = False,
    ) -> None:
        """`batched` if waiting jobs are run together, which changes the networks' last digits."""
        super().__init__(parameters, lessons)
        self.journal = Journal(layout.PERCEPTION_CALLS, active)
        self.graph_entry: Entry | None = None
        self._batched, self._waiting_jobs = batched, 0
        self.note_lessons()

    def note_lessons(self) -> None:
        self.journal.add(text_entry(layout.LESSONS, self.lessons.text))

    def hear_tf(self, entry: Entry) -> None:
        self.journal.add(entry)
        self.transforms.add(transforms_in(entry))

    def point(self, frame: str, pose: Array) -> None:
        self.journal.call("point", text=frame, values=pose)
        self.surroundings.point(frame, pose)

    def process_from(self, camera: str, frame: RgbdFrame, sources: Sequence[Entry]) -> list[Job]:
        consumed = True
        try:
            jobs = self.process(frame)
        except TransformError:
            consumed = False
            raise
        finally:
            if consumed:
                self.journal.add(*sources)
                self.journal.call("process", text=camera, values=held_values(self.held))
        self._waiting_jobs += len(jobs)
        return jobs

    def finish(self, result: Result) -> list[Job]:
        self.journal.call("finish", values=[self._batched])
        jobs = super().finish(result)
        self._waiting_jobs += len(jobs) - 1
        return jobs

    def graph(self) -> SceneGraph | None:
        graph = super().graph()
        if graph and self.journal.active:
            message = graph_message(graph, self.profile.base_frame)
            self.graph_entry = Entry.of(topics.SCENE_GRAPH, message)
            self.journal.call("graph", values=[self._waiting_jobs])
            self.journal.add(self.graph_entry)
        return graph


class _JournaledInputs(Inputs):
    journal: Journal

    def on_graph(self, graph: SceneGraph, now: float) -> None:
        self.journal.call("graph", now, values=[graph.stamp])
        super().on_graph(graph, now)

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        values = [arm.stamp, arm.gripper_width, *arm.positions, *arm.velocities]
        self.journal.call("arm", now, values=values)
        super().on_arm_state(arm, now)

    def on_force(self, force: Array, now: float) -> None:
        self.journal.call("force", now, values=force)
        super().on_force(force, now)

    def on_controller(self, status: ControllerStatus, now: float) -> None:
        if status != self.controller:
            self.journal.note(layout.CONTROLLER, status_message(status))
        self.journal.call("controller", now)
        super().on_controller(status, now)


class JournaledPlanner(stage.Planner):
    """After each call come its results: steps of the chain, outcomes and a new sub-goal."""

    def __init__(
        self,
        parameters: PlannerParameters,
        conversation: Conversation,
        skills: Skills,
        first_id: int = 0,
        active: bool = True,
    ) -> None:
        super().__init__(parameters, conversation, skills, first_id)
        self.inputs = inputs = _JournaledInputs(parameters, self.profile)
        self.journal = inputs.journal = Journal(layout.PLANNER_CALLS, active)
        self._in_call, self._steps_noted, self._memory = False, 0, ""
        self._dispensed = False

    def hear(self, text: str, now: float, overloaded: bool = False) -> Decision | stage.Job:
        situation = self.inputs.situation
        if (memory := self._conversation.memory.text) != self._memory:
            self._memory = memory
            self.journal.add(text_entry(layout.MEMORY, memory))
        if situation and (load := situation.load):
            self.journal.note(layout.LOAD, node_message(replace(load.node, grasps=(load.grasp,))))
        said = text[: 2 * LONGEST_INSTRUCTION]
        self.journal.add(text_entry(layout.INSTRUCTION, said))
        unsure = bool(situation and situation.may_hold_something)
        with self._call("hear", now, said, [overloaded, self.busy, self.subgoal_id, unsure]):
            return super().hear(text, now, overloaded)

    def commit(self, thought: stage.Thought, now: float) -> Decision | stage.Job:
        reasoned_on = [thought.situation.graph.stamp] if thought.situation else []
        with self._call("commit", now, values=reasoned_on):
            return super().commit(thought, now)

    def confirm(self) -> bool:
        with self._call("confirm"):
            return super().confirm()

    def cancel(self) -> None:
        with self._call("cancel"):
            super().cancel()

    def visit(self, pose: Array, now: float) -> stage.Task:
        with self._call("visit", now, values=pose):
            return super().visit(pose, now)

    def step(self, now: float) -> SubGoal:
        request = self.inputs.situation.dispensing if self.inputs.situation else None
        if request and request.done and not self._dispensed:
            self.journal.call("dispensed", now, request.failure)
        self._dispensed, before = bool(request and request.done), self.subgoal_id
        with self._call("step", now):
            subgoal = super().step(now)
        if subgoal.id != before:
            self.journal.note(layout.SUBGOAL, subgoal_message(subgoal))
        return subgoal

    def take_chain(self) -> list[ReasoningStep]:
        self._steps_noted = 0
        return super().take_chain()

    def _announce(self, decision: Decision, now: float) -> Decision:
        decision = super()._announce(decision, now)
        self._note_outcome(outcome_message(decision.outcome, task_id=decision.task_id))
        return decision

    def _finish(self, task: stage.Task, success: bool, reply: str) -> None:
        super()._finish(task, success, reply)
        if not task.visit:
            self._note_outcome(outcome_message(task.outcome, task_id=task.id, finished=True))

    def _note_outcome(self, message: Any) -> None:
        self._note_steps()
        self.journal.note(layout.OUTCOME, message)

    def _note_steps(self) -> None:
        for step in self._chain[self._steps_noted :]:
            self.journal.note(topics.REASONING, step_message(step))
        self._steps_noted = len(self._chain)

    @contextmanager
    def _call(
        self, method: str, now: float = 0.0, text: str = "", values: ArrayLike = ()
    ) -> Iterator[None]:
        """What the planner calls of itself is no input."""
        nested, self._in_call = self._in_call, True
        if not nested:
            self.journal.call(method, now, text, values)
        try:
            yield
        finally:
            self._in_call = nested
            self._note_steps()
