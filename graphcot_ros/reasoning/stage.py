"""The planner stage: instructions and the graph in; replies, the chain and sub-goals out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.status import ControllerStatus
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.dialogue import (
    Decision,
    Dialogue,
    OpenQuestion,
    Status,
    says_stop,
    text_fault,
)
from graphcot_ros.reasoning.manipulation import StepError
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.skills import EMPTY_GRIPPER_M, GRIPPER_START_S, Situation, Skills, Steps
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import EmbedText, Meaning
from graphcot_ros.scene.vocabulary import language_of

STEP_PERIOD_S = 0.05
SILENCE_S = 1.0
QUESTION_LIFETIME_S = 120.0


@dataclass(eq=False)
class Task:
    id: int
    skills: Skills
    stop_epoch: int
    success: bool | None = None  # None while it runs
    reply: str = ""


class Planner:
    """`now` is always local monotonic time."""

    def __init__(
        self, parameters: PlannerParameters, embed_text: EmbedText, first_id: int = 0
    ) -> None:
        """Sub-goals are numbered after `first_id`, which a restarted planner must not reuse."""
        self.profile = load_profile(parameters.robot)
        self.task: Task | None = None  # the latest
        self._parameters = parameters
        self._kinematics = Kinematics(self.profile)
        self._meaning = Meaning(embed_text)
        self._heard: dict[str, float] = {}
        self._graph: SceneGraph | None = None
        self._controller = ControllerStatus()
        self._situation: Situation | None = None
        self._question: OpenQuestion | None = None
        self._asked_at = 0.0
        self._referent: int | None = None
        self._steps: Steps = iter(())
        self._wanted: SubGoal | None = None
        self._subgoal_id = first_id
        self._chain: list[ReasoningStep] = []
        self._halts = 0
        self._last_busy = 0.0

    def on_graph(self, graph: SceneGraph, now: float) -> None:
        self._graph, self._heard[topics.SCENE_GRAPH] = graph, now
        if self._situation:
            self._situation.graph = graph

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        self._heard[topics.JOINT_STATES] = now
        if self._situation:
            self._situation.arm = arm
        elif self._graph:
            self._situation = Situation(self._graph, arm)

    def on_controller(self, status: ControllerStatus, now: float) -> None:
        self._controller, self._heard[topics.CONTROLLER] = status, now

    @property
    def busy(self) -> bool:
        return self.task is not None and self.task.success is None

    def waiting_for(self, now: float) -> str:
        if silent := self._silent(now):
            return silent
        if not (self._situation and self._situation.graph.named):
            return f"names for the objects on {topics.SCENE_GRAPH}"
        return ""

    def hear(self, text: str, now: float) -> Decision | Callable[[], Decision]:
        """The decision, or a job that makes it on any thread. Give either result to `commit`."""
        voice = Voice(language_of(text))
        # "No" answers a question, but it also ends whatever is running or being planned.
        self._halts += says_stop(text, or_no=True)
        if says_stop(text, or_no=self.busy):
            self.cancel()
            return Decision(Status.ANSWER, voice("halting"), voice)
        refusal = text_fault(text, voice) or self._obstacle(voice, now)
        if not refusal and (waiting_for := self.waiting_for(now)):
            refusal = voice("waiting", what=waiting_for)
        if refusal or self._situation is None:
            return Decision(Status.REFUSED, refusal, voice, question=self._question)
        snapshot, halts = replace(self._situation, notes=[]), self._halts
        question = self._question if now - self._asked_at < QUESTION_LIFETIME_S else None
        referent = snapshot.load.node.id if snapshot.load else self._referent
        dialogue = Dialogue(
            snapshot.graph,
            voice,
            self._meaning,
            referent,
            question,
            holding=snapshot.load is not None,
        )
        epoch = self._controller.stop_epoch

        def think() -> Decision:
            decision = Decision(Status.REFUSED, "", voice)
            try:
                decision = replace(dialogue.decide(text), heard_in=(halts, epoch))
                if decision.goal:
                    Skills(decision.goal, snapshot, self._kinematics, voice).prepare()
            except GraphCotError as error:
                return _refused(decision, voice("impossible", reason=error))
            return decision

        return think

    def commit(self, decision: Decision, now: float) -> Decision:
        """Start the task that a decision calls for, unless things changed while it was made."""
        voice, epoch = decision.voice, self._controller.stop_epoch
        if decision.goal and (obstacle := self._obstacle(voice, now)):
            decision = _refused(decision, obstacle)
        elif decision.goal and decision.heard_in != (self._halts, epoch):
            decision = _refused(decision, voice("cancelled"))
        if decision.question is not self._question:
            self._question, self._asked_at = decision.question, now
        if decision.goal and self._situation:
            skills = Skills(decision.goal, self._situation, self._kinematics, voice)
            self.task = Task(self.task.id + 1 if self.task else 1, skills, epoch)
            self._steps = self._attempts(skills)
            decision = replace(decision, task_id=self.task.id)
        self._referent = decision.referent_after(self._referent)
        steps = [*decision.chain, ReasoningStep("decide", decision.reply)]
        self._chain += [replace(step, task_id=decision.task_id) for step in steps]
        return decision

    def cancel(self) -> None:
        if self.task and self.busy:
            self._finish(self.task, False, self.task.skills.voice("cancelled"))

    def step(self, now: float) -> SubGoal:
        """Check the task against the newest inputs. Returns the sub-goal to pursue now."""
        situation = self._situation
        if self.busy:
            self._last_busy = now
        if situation and situation.load:
            width = situation.arm.gripper_width
            # A task was stopped just before the grasp or during the release, if the fingers are
            # still open once any last command has had time to work.
            settled = now - self._last_busy > GRIPPER_START_S
            if width < EMPTY_GRIPPER_M or (settled and situation.load.is_let_go(width)):
                situation.load = None
        wanted = self._advance(self.task, now) if self.task and self.busy else None
        if wanted is not self._wanted:
            self._wanted, self._subgoal_id = wanted, self._subgoal_id + 1
            if wanted and self.task:
                nodes = tuple(filter(None, (wanted.target_id, wanted.destination_id)))
                self._chain.append(ReasoningStep("act", wanted.words, nodes, task_id=self.task.id))
        return replace(
            wanted or SubGoal(0),
            id=self._subgoal_id,
            stop_epoch=self._controller.stop_epoch,
            grip_force_n=situation.grip_force_n if situation else 0.0,
            held=situation.held if situation else None,
        )

    def take_chain(self) -> list[ReasoningStep]:
        """The reasoning steps since the last call."""
        chain, self._chain = self._chain, []
        return chain

    def _advance(self, task: Task, now: float) -> SubGoal | None:
        voice, notes = task.skills.voice, task.skills.now.notes
        ending: tuple[bool, str] | None = None
        wanted = None
        try:
            if self._controller.stop_epoch != task.stop_epoch or self._controller.stop_reason:
                raise StepError(
                    voice("interrupted", reason=self._controller.stop_reason or topics.STOP)
                )
            if silent := self._silent(now):
                raise StepError(voice("lost", what=silent))
            wanted = next(self._steps)
        except StopIteration:
            ending = True, voice("done")
        except StepError as error:
            ending = False, voice("failed", reason=error)
        self._chain += [replace(note, task_id=task.id) for note in notes]
        notes.clear()
        if ending:
            self._finish(task, *ending)
        return wanted

    def _attempts(self, skills: Skills) -> Steps:
        for remaining in reversed(range(self._parameters.attempts)):
            try:
                yield from skills.run()
                return
            except StepError as error:
                if not remaining:
                    raise
                skills.now.notes.append(ReasoningStep("retry", skills.voice("retry", reason=error)))
            yield from skills.recover()

    def _finish(self, task: Task, success: bool, reply: str) -> None:
        task.success, task.reply = success, reply
        self._chain.append(ReasoningStep("result", reply, task_id=task.id))

    def _obstacle(self, voice: Voice, now: float) -> str:
        """Why no task can start now, or nothing."""
        if self.task and self.busy:
            return voice("busy", task=self.task.id)
        if self._controller.stop_reason:
            return voice("stopped", reason=self._controller.stop_reason)
        return (silent := self._silent(now)) and voice("waiting", what=silent)

    def _silent(self, now: float) -> str:
        for topic, limit in (
            (topics.JOINT_STATES, SILENCE_S),
            (topics.CONTROLLER, SILENCE_S),
            (topics.SCENE_GRAPH, self._parameters.graph_timeout_s),
        ):
            if topic not in self._heard or now - self._heard[topic] > limit:
                return topic
        return self._controller.waiting_for


def _refused(decision: Decision, reply: str) -> Decision:
    return replace(decision, status=Status.REFUSED, reply=reply, goal=None)
