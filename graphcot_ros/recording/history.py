"""What happened in a recording: each instruction, its chain and its steps."""

from dataclasses import dataclass, field
from typing import Any

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.status import ControllerStatus, Hold
from graphcot_ros.core.subgoal import IDLE, SubGoal
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.motion import chunk_of, status_of, subgoal_of
from graphcot_ros.recording import layout

PLANNER_SILENCE_S = 3.0


@dataclass
class Step:
    """One sub-goal. Each array has the joints, and then the gripper's width."""

    subgoal: SubGoal
    start: float
    end: float
    began_at: Array | None = None
    ended_at: Array | None = None
    commanded: Array | None = None  # last
    aimed_at: Array | None = None  # the end of the last horizon
    worst_error_rad: float = 0.0
    hold: Hold | None = None
    trouble: Any = None  # the ReasoningStep message with which the planner gave it up


@dataclass
class Turn:
    text: str
    start: float
    outcome: Any = None  # the last Outcome message
    chain: list[tuple[float, Any]] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    abandoned: bool = False  # its planner died or was restarted
    controller: ControllerStatus = field(default_factory=ControllerStatus)  # at its end

    @property
    def running(self) -> bool:
        it = self.outcome
        return bool(
            it and it.task_id and it.status == "planned" and not (it.finished or self.abandoned)
        )

    @property
    def failed(self) -> bool:
        it, unfinished = self.outcome, self.running or self.abandoned
        return bool(
            it and (unfinished or it.status == "refused" or (it.finished and not it.success))
        )


class History:
    def __init__(self) -> None:
        self.turns: list[Turn] = []
        self._step: Step | None = None
        self._status, self._planner_heard = ControllerStatus(), 0.0

    def take(self, time: float, entry: Entry) -> None:
        step, task = self._step, next((each for each in self.turns[::-1] if each.running), None)
        undecided = next((each for each in self.turns if not each.outcome), None)
        if step:
            step.end = time
        restarted = False
        if entry.topic == layout.PLANNER_CALLS:
            self._planner_heard, restarted = time, entry.message.number == 0
        if task and (restarted or time - self._planner_heard > PLANNER_SILENCE_S):
            task.abandoned, self._step = True, None
        if entry.topic == layout.INSTRUCTION:
            self.turns.append(Turn(entry.message.data, time))
        elif entry.topic == layout.CONTROLLER:
            self._status = status_of(entry.message)
            if step and self._status.hold.subgoal_id == step.subgoal.id:
                step.hold = self._status.hold
        elif entry.topic in (layout.OUTCOME, topics.REASONING):
            message = entry.message
            last = next(
                (each for each in self.turns[::-1] if each.outcome and each.outcome.task_id), None
            )
            own = last and message.task_id == last.outcome.task_id and (task or not undecided)
            if turn := last if own else undecided:
                self._add(turn, time, entry.topic, message)
        elif entry.topic == layout.SUBGOAL:
            subgoal, self._step = subgoal_of(entry.message), None
            if task and subgoal.skill != IDLE:
                task.steps.append(step := Step(subgoal, time, time))
                self._step = step
        elif step and entry.topic == layout.HORIZON:
            chunk = chunk_of(entry.message)
            if (
                chunk.subgoal_id == step.subgoal.id
                and chunk.actions.ndim == 2
                and chunk.actions.size
            ):
                step.aimed_at = chunk.actions[-1]
        elif step and entry.topic == topics.TRACKING:
            message = entry.message
            step.ended_at, step.commanded = message.measured, message.commanded
            step.began_at = message.measured if step.began_at is None else step.began_at
            error = float(abs(message.measured - message.commanded)[:-1].max())
            step.worst_error_rad = max(step.worst_error_rad, error)

    def _add(self, turn: Turn, time: float, topic: str, message: Any) -> None:
        if topic == layout.OUTCOME:
            turn.outcome, turn.controller, turn.abandoned = message, self._status, False
            return
        turn.chain.append((time, message))
        if self._step and message.kind in ("retry", "result") and message.cause != "done":
            self._step.trouble = message
