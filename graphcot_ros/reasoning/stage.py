"""The planner stage: instructions and the graph in; replies, the chain and sub-goals out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.cruising import Cruise
from graphcot_ros.reasoning.dialogue.conversation import Conversation, says_no
from graphcot_ros.reasoning.dialogue.decision import Context, Decision, Status
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.inputs import Inputs
from graphcot_ros.reasoning.language.grammar import says_only
from graphcot_ros.reasoning.phrases import Voice, cause_of
from graphcot_ros.reasoning.query import Reading
from graphcot_ros.reasoning.skills.arm import MOVED_M, Arm
from graphcot_ros.reasoning.skills.execution import Execution
from graphcot_ros.reasoning.skills.load import StepError, WayError
from graphcot_ros.reasoning.skills.moving import visiting
from graphcot_ros.reasoning.skills.registry import Skills
from graphcot_ros.reasoning.skills.situation import Situation
from graphcot_ros.reasoning.skills.travel import Steps
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

STEP_PERIOD_S = 0.05
QUESTION_LIFETIME_S = 120.0
MOST_RECHECKS = 3
_OF_THE_LOAD = ("allow", "viewer", "pronoun", "article", "color", "noun")  # "you can let go of it"


@dataclass(eq=False)
class Task:
    id: int
    decision: Decision  # after a second look, what came of that
    stop_epoch: int
    success: bool | None = None  # None while it runs
    reply: str = ""
    visit: bool = False  # for the calibration check
    skipped: bool = False  # it found no way, so the check may try another pose

    @property
    def outcome(self) -> dict[str, Any]:
        return self.decision.outcome | {"reply": self.reply, "success": bool(self.success)}


@dataclass(frozen=True, eq=False)
class Thought:
    """A decision, and what it was made from."""

    decision: Decision
    heard_in: tuple[int, int]  # stops so far, spoken and called; a later one voids it
    readings: Sequence[Reading] = ()
    situation: Situation | None = None
    context: Context | None = None
    rechecks: int = 0
    task: Task | None = None  # which looked again for it
    cancelled: bool = False  # its words ended a task


Job = Callable[[], Thought]  # may run on any thread; its result goes to `Planner.commit`


class Planner:
    """`now` is always local monotonic time."""

    def __init__(
        self,
        parameters: PlannerParameters,
        conversation: Conversation,
        skills: Skills,
        first_id: int = 0,
    ) -> None:
        """Sub-goals are numbered after `first_id`, which a restarted planner must not reuse."""
        self.profile = load_profile(parameters.robot)
        self.inputs = Inputs(parameters, self.profile)
        self.task: Task | None = None  # the latest
        self._parameters, self._conversation, self._skills = parameters, conversation, skills
        self._kinematics = Kinematics(self.profile)
        self._steps: Steps = (_ for _ in ())
        self._job: Job | None = None
        self._cruise: Cruise | None = None
        self._wanted: SubGoal | None = None
        self.subgoal_id = first_id
        self._chain: list[ReasoningStep] = []
        self._halts = 0
        self._stops_before_check = (0, 0)
        self._asked_at = 0.0

    @property
    def busy(self) -> bool:
        return self.task is not None and self.task.success is None

    def hear(self, text: str, now: float, overloaded: bool = False) -> Decision | Job:
        """When `overloaded`, it takes only what needs no reasoning."""
        conversation, situation = self._conversation, self.inputs.situation
        was_busy = self.busy
        if says_no(text):  # at once, and whatever else the sentence turns out to say
            self._halts += 1
            self.cancel()
        if now - self._asked_at > QUESTION_LIFETIME_S:
            conversation.context = replace(conversation.context, question=None)
        if decision := conversation.at_once(text, situation.graph if situation else None):
            return self._announce(decision, now)
        voice = Voice.answering(text)
        if situation and (answered := self._answer_to_arm(text, situation, voice, now)):
            return answered
        if (waiting_for := self.inputs.waiting_for(now, named=not self.busy)) or situation is None:
            return self._announce(
                Decision(Status.REFUSED, voice("waiting", what=waiting_for), voice), now
            )
        if overloaded:
            return self._announce(Decision(Status.REFUSED, voice("overloaded"), voice), now)
        thought = Thought(
            Decision(Status.REFUSED, "", voice), self._stops, cancelled=was_busy and not self.busy
        )
        cruises = self._parameters.cruise and not (
            self._parameters.confirm or self._parameters.dry_run
        )
        if cruises and not (self._obstacle(voice) or self._cruise):
            self._cruise = Cruise(text, now, conversation, self._arm(situation, voice))

        def think() -> Thought:
            try:
                return self._reason(
                    replace(thought, readings=conversation.read(text, situation.graph))
                )
            except GraphCotError as error:
                return replace(thought, decision=_impossible(thought.decision, error))

        return think

    def commit(self, thought: Thought, now: float) -> Decision | Job:
        """Start what a decision calls for. If things have changed meanwhile, it is made again."""
        decision, situation, voice = thought.decision, self.inputs.situation, thought.decision.voice
        continues = thought.task is not None and thought.task is self.task and self.busy
        if situation and self._is_stale(thought, situation):
            if thought.rechecks < MOST_RECHECKS:
                self._chain.append(ReasoningStep("retry", voice("rechecked")))
                return lambda: self._reason(replace(thought, rechecks=thought.rechecks + 1))
            decision = replace(
                _impossible(decision, GraphCotError(voice("restless"))), context=None
            )
        self._cruise = None
        objects = decision.signal == "stop" or self._is_forbidden(decision.forbidden)
        if thought.cancelled or (objects and self.busy):
            decision = replace(decision, reply=f"{voice('cancelled')} {decision.reply}")
        if objects:
            self.cancel()
        if (
            decision.signal == "taken"
            and situation
            and situation.load
            and (self.busy or not decision.goals)
        ):
            reply = voice("holding_on" if self.busy else "holding_idle", node=situation.load.node)
            return self._announce(Decision(Status.ANSWER, reply, voice), now)
        looks = decision.unclear is not None and thought.task is None and not self.busy
        if self._parameters.dry_run:
            reply = f"{decision.reply} {voice('dry_run')}" if decision.goals else decision.reply
            return self._announce(replace(decision, reply=reply), now)
        if decision.goals or looks:
            silent = self.inputs.waiting_for(now, named=False)
            obstacle = self._obstacle(voice, continues) or (
                silent and voice("waiting", what=silent)
            )
            if thought.heard_in != self._stops or (thought.task and not continues):
                obstacle = obstacle or voice("cancelled")
            if obstacle:
                # Its prohibitions stand, but "it" goes on meaning what it did.
                context = self._conversation.context
                context = replace(context, bans=(decision.context or context).bans)
                decision = replace(
                    decision, status=Status.REFUSED, reply=obstacle, goals=(), context=context
                )
            elif looks:
                goals = (Goal("look", decision.unclear),)
                decision = Decision(
                    Status.PLANNED, voice("will_look"), voice, None, decision.chain, goals
                )
        if situation and decision.context:
            situation.forbidden = decision.forbidden
        if situation and decision.goals:
            task = thought.task or Task(
                self.task.id + 1 if self.task else 1, decision, self._stops[1]
            )
            self.task, decision = task, replace(decision, task_id=task.id)
            if self._parameters.confirm:
                decision = replace(decision, reply=f"{decision.reply} {voice('will_show')}")
            task.decision = decision
            self._steps = self._work(task, situation, thought if looks else None)
        decision = self._announce(
            replace(decision, task_id=thought.task.id) if thought.task else decision, now
        )
        if thought.task and continues and not decision.goals:
            thought.task.decision = decision
            self._finish(thought.task, False, decision.reply)
        return decision

    def confirm(self) -> bool:
        """Whether anything was waiting for it."""
        situation = self.inputs.situation
        if awaited := bool(situation and situation.awaits_yes):
            situation.awaits_yes = False  # type: ignore[union-attr]
        return awaited

    def visit(self, pose: Array, now: float) -> Task:
        """Take the hand to a pose for the calibration check."""
        situation, voice = self.inputs.situation, Voice.answering("")
        number = self.task.id + 1 if self.task else 1
        task = Task(number, Decision(Status.PLANNED, "", voice), self._stops[1], visit=True)
        waiting_for = self.inputs.waiting_for(now, named=False, calibrated=False)
        obstacle = (
            voice("waiting", what=waiting_for)
            if waiting_for
            else self._obstacle(voice, visiting=True)
        )
        if self._stops != self._stops_before_check:  # also one that came between two poses
            obstacle = obstacle or voice("cancelled")
        if obstacle or situation is None or situation.load or situation.may_hold_something:
            return replace(task, success=False, reply=obstacle or voice("may_hold"))
        arm = replace(
            self._arm(situation, voice), parameters=replace(self._parameters, confirm=False)
        )
        self.task, self._steps = task, visiting(arm, pose, lambda: self.inputs.controller.checking)
        return task

    def take_job(self) -> Job | None:
        """Reasoning that a running task needs: it is run and committed like any other."""
        job, self._job = self._job, None
        return job

    def cancel(self) -> None:
        self._cruise = None
        if self.task and self.busy:
            self._finish(self.task, False, self.task.decision.voice("cancelled"))

    def step(self, now: float) -> SubGoal:
        """Check the task against the newest inputs. Returns the sub-goal to pursue now."""
        situation, wanted = self.inputs.situation, None
        self.inputs.check_load(now, self.busy)
        if not self.inputs.controller.checking:
            self._stops_before_check = self._stops
        hold = self.inputs.controller.hold
        held = self._wanted is not None and hold.subgoal_id == self.subgoal_id
        if situation:
            situation.hold = hold if held else None
        if self.task and self.busy:
            wanted = self._advance(self.task, now)
        elif self._cruise and (
            held or self.inputs.controller.stop_reason or self.inputs.waiting_for(now, named=False)
        ):
            self._cruise = None
        elif self._cruise:
            wanted = self._cruise.subgoal(now)
        if held and wanted is self._wanted:  # a step with no path of its own is simply sent anew
            wanted = None
        if wanted is not self._wanted:
            self._wanted, self.subgoal_id = wanted, self.subgoal_id + 1
            if wanted and situation:
                nodes = tuple(
                    i
                    for i in (wanted.target_id, wanted.destination_id)
                    if i in situation.graph.nodes
                )
                task_id = self.task.id if self.task and self.busy else 0
                self._chain.append(ReasoningStep("act", wanted.words, nodes, task_id=task_id))
        return replace(
            wanted or SubGoal(0),
            id=self.subgoal_id,
            speed=min(wanted.speed if wanted else 1.0, self._parameters.speed),
            stop_epoch=self.inputs.controller.stop_epoch,
            grip_force_n=situation.grip_force_n if situation else 0.0,
            held=situation.held if situation else None,
        )

    def take_chain(self) -> list[ReasoningStep]:
        """The reasoning steps since the last call."""
        chain, self._chain = self._chain, []
        return chain

    @property
    def _stops(self) -> tuple[int, int]:
        return self._halts, self.inputs.controller.stop_epoch

    def _answer_to_arm(
        self, text: str, situation: Situation, voice: Voice, now: float
    ) -> Decision | Job | None:
        """Words that open the gripper or start the arm count only as they are heard, never late."""
        if situation.offering and says_only(
            text, "taken", "thanks", "release", beside=_OF_THE_LOAD
        ):
            situation.told_to_release = True
            return self._announce(Decision(Status.ANSWER, voice("releasing"), voice), now)
        if situation.awaits_yes and says_only(text, "yes") and self.confirm():
            return self._announce(Decision(Status.ANSWER, voice("confirmed"), voice), now)
        if situation.may_hold_something and says_only(text, "release", beside=_OF_THE_LOAD):
            decision = Decision(Status.PLANNED, voice("releasing"), voice, goals=(Goal("let_go"),))
            return self.commit(Thought(decision, self._stops), now)
        return None

    def _arm(self, situation: Situation, voice: Voice) -> Arm:
        return Arm(
            situation, self._kinematics, voice, self._parameters, frozenset(situation.graph.nodes)
        )

    def _reason(self, thought: Thought) -> Thought:
        """Ground the readings on the newest graph, and check that the arm can do what they ask."""
        decision, live = thought.decision, self.inputs.situation
        if live is None:
            return thought
        situation, conversation = replace(live, notes=[]), replace(self._conversation)
        held = situation.graph.nodes.get(situation.load.node.id) if situation.load else None
        try:
            decision = conversation.decide(thought.readings, decision.voice, situation.graph, held)
            if (thought.task or not self.busy) and not self._parameters.dry_run:
                arm = self._arm(replace(situation, forbidden=decision.forbidden), decision.voice)
                Execution(arm, self._skills, decision.goals).check()
        except GraphCotError as error:
            decision = _impossible(decision, error)
        return replace(
            thought, decision=decision, situation=situation, context=conversation.context
        )

    def _is_forbidden(self, nodes: frozenset[int]) -> bool:
        """Whether the running task needs one of these. Tidying skips what it has yet to lift."""
        if not (self.task and self.busy and self.inputs.situation):
            return False
        load, goals = self.inputs.situation.load, self.task.decision.goals
        needed = [n for g in goals for n in g.touched if not (g.optional and n is g.target)]
        return any(node.id in nodes for node in needed + ([load.node] if load else []))

    def _is_stale(self, thought: Thought, situation: Situation) -> bool:
        if thought.situation is None:
            return False
        if thought.context is not self._conversation.context:
            return True
        moving = self.busy and thought.task is None  # the arm itself is changing the scene
        return not moving and situation.graph.differs_from(thought.situation.graph, MOVED_M)

    def _announce(self, decision: Decision, now: float) -> Decision:
        try:
            self._conversation.accept(decision)
        except GraphCotError as error:  # the memory cannot be written; the rest holds
            decision = replace(decision, reply=f"{decision.reply} {error}")
        self._asked_at = now if decision.status is Status.QUESTION else self._asked_at
        steps = [*decision.chain, ReasoningStep("decide", decision.reply)]
        self._chain += [replace(step, task_id=decision.task_id) for step in steps]
        return decision

    def _work(self, task: Task, situation: Situation, unsettled: Thought | None) -> Steps:
        voice = task.decision.voice
        execution = Execution(self._arm(situation, voice), self._skills, task.decision.goals)
        yield from execution.run()
        if execution.left_out:
            raise StepError("; ".join(execution.left_out))
        if unsettled:
            self._job = lambda: self._reason(replace(unsettled, task=task, rechecks=0))
            while True:  # until its result is committed
                yield None

    def _advance(self, task: Task, now: float) -> SubGoal | None:
        voice, controller = task.decision.voice, self.inputs.controller
        ending: tuple[bool, str] | None = None
        wanted = None
        try:
            if controller.stop_epoch != task.stop_epoch or controller.stop_reason:
                raise StepError(voice("interrupted", reason=controller.stop_reason or topics.STOP))
            if silent := self.inputs.waiting_for(now, named=False, calibrated=not task.visit):
                raise StepError(voice("lost", what=silent))
            wanted = next(self._steps)
        except StopIteration:
            ending = True, voice("done")
        except GraphCotError as error:
            ending = False, str(error) if task.visit else voice("failed", reason=error)
            task.skipped = isinstance(error, WayError)
        if situation := self.inputs.situation:
            self._chain += [replace(note, task_id=task.id) for note in situation.notes]
            situation.notes.clear()
        if ending:
            self._finish(task, *ending)
        return wanted

    def _finish(self, task: Task, success: bool, reply: str) -> None:
        task.success, task.reply = success, reply
        if situation := self.inputs.situation:
            situation.offering = situation.awaits_yes = False
            situation.dispensing = situation.preview = None
        if not task.visit:  # the check reports on all its poses
            self._chain.append(ReasoningStep("result", reply, task_id=task.id))

    def _obstacle(self, voice: Voice, continues: bool = False, visiting: bool = False) -> str:
        """Why no task can start now, or nothing."""
        if self.task and self.busy and not continues:
            return voice("busy", task=self.task.id)
        if self.inputs.controller.checking and not visiting:
            return voice("waiting", what=voice("check_to_end"))
        reason = self.inputs.controller.stop_reason
        return reason and voice("stopped", reason=reason)


def _impossible(decision: Decision, error: GraphCotError) -> Decision:
    reply = decision.voice(
        "impossible", reason=error if cause_of(error) else str(error).rstrip(".")
    )
    return replace(decision, status=Status.REFUSED, reply=reply, goals=(), unclear=None)
