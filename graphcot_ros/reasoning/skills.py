"""Skills, written as generators: each yields a sub-goal for as long as it should be pursued."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, at_height
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.subgoal import NO_NODE, Held, SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.reasoning.manipulation import HOVER_M, Load, StepError, Workspace
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Intent
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import plan_legs
from graphcot_ros.scene.graph import Node, SceneGraph

STEP_TIMEOUT_S = 20.0
MOVED_M = 0.015
EMPTY_GRIPPER_M = 0.0015
GRIP_MISMATCH_M = 0.02
GRIPPER_SETTLE_S = 0.15
GRIPPER_START_S = 1.0
LOOK_S = 0.7  # of frames with the arm away, before the graph is taken as the outcome
_GRASPS_TRIED = 12

Steps = Iterator[SubGoal | None]  # None: be at rest


@dataclass
class Situation:
    """What skills read. The planner keeps it up to date between their steps."""

    graph: SceneGraph
    arm: ArmState
    load: Load | None = None
    notes: list[ReasoningStep] = field(default_factory=list)

    @property
    def grip_force_n(self) -> float:
        lesson = self.load.node.lesson if self.load else None
        return lesson.grip_force_n if lesson else 0.0

    @property
    def held(self) -> Held | None:
        return Held(self.load.node.id, self.load.tool_from_object) if self.load else None


@dataclass
class Skills:
    goal: Goal
    now: Situation
    kinematics: Kinematics
    voice: Voice

    def prepare(self) -> Load | None:
        """The grasp with which the whole goal can be met. Raises StepError if there is none."""
        if self.goal.target is None:
            return None
        target, load = self._node(self.goal.target), self.now.load
        if load and load.node.id != target.id:
            raise StepError(self.voice("hands_full", node=load.node))
        grasps = islice(self._workspace(target).grasps(target), _GRASPS_TRIED)
        loads = [load] if load else list(grasps)
        if not loads and target.lesson and target.lesson.grasp:
            raise StepError(self.voice("no_such_grasp", node=target, kind=target.lesson.grasp))
        if not loads:
            raise StepError(self.voice("no_grasp", node=target))
        if self.goal.intent is Intent.PICK:
            return loads[0]
        return self._release(loads)[0]

    def run(self) -> Steps:
        load = self.prepare()
        if load and self.now.load is None:
            yield from self._pick(load)
        if load:
            yield from self._lift(load)
        if load and self.goal.intent is Intent.PLACE:
            yield from self._place(load)
        if self.goal.intent is not Intent.PICK:
            yield from self._go_home()
        if load and self.goal.intent is Intent.PLACE:
            yield from self._verify_placed(load.node)

    def _go_home(self) -> Steps:
        home, load = self.kinematics.forward(self.kinematics.profile.home), self.now.load
        width = 0.0 if load else self.now.arm.gripper_width
        goal = SubGoal(0, "home", self.voice("home"), base_from_tool=home, gripper_width=width)
        height = self._workspace(load.node if load else None).transit_height(load)
        yield from self._move(replace(goal, transit_height=height))

    def recover(self) -> Steps:
        """Come to rest, get out of the camera's way, and look again."""
        yield from self._look()
        yield from self._go_home()
        yield from self._look()

    def _look(self) -> Steps:
        """Rest until the graph shows the scene as it is now."""
        since = self.now.arm.stamp
        while not (
            self.now.graph.stamp >= since + LOOK_S and self.now.graph.named and self.now.arm.at_rest
        ):
            self._check_time("look", since)
            yield None

    def _pick(self, load: Load) -> Steps:
        node, grasp = load.node, load.grasp
        pose, width_mm = grasp.base_from_tool, round(grasp.width * 1000)
        self._note("decide", "grasp_choice", node, kind=grasp.kind, width=width_mm)
        height = max(self._workspace(node).transit_height(None), load.backed_off(pose)[2, 3])
        here = self.kinematics.forward(self.now.arm.positions)
        if here[2, 3] < height - HOVER_M:  # the fingers may be around something: rise, then adjust
            rise = self._subgoal("retreat", at_height(here, height), self.now.arm.gripper_width)
            yield from self._move(rise)
        approach = self._subgoal("approach", load.backed_off(pose), grasp.opening, touching=False)
        yield from self._move(
            replace(approach, transit_height=height), lambda: self._check_still(node)
        )
        reach = self._subgoal("reach", pose, grasp.opening)
        yield from self._move(reach, lambda: self._check_still(node))
        # From here the object follows the gripper in the graph, and a stop keeps the grip.
        self.now.load = load
        yield from self._work_gripper(self._subgoal("grasp", pose, 0.0))
        width = self.now.arm.gripper_width
        if not max(EMPTY_GRIPPER_M, grasp.width / 4) < width < grasp.width + GRIP_MISMATCH_M:
            yield from self._let_go(load, pose)
            raise StepError(self.voice("missed", node=node, width=round(width * 1000)))
        self._note("check", "gripping", node, width=round(width * 1000))

    def _lift(self, load: Load) -> Steps:
        """From wherever it is: a task may have been stopped on the way."""
        pose = self.kinematics.forward(self.now.arm.positions)
        if load.is_let_go(self.now.arm.gripper_width):
            yield from self._work_gripper(self._subgoal("grasp", pose, 0.0))
        height = self._workspace(load.node).transit_height(load)
        if pose[2, 3] < height - 0.01:
            yield from self._move(
                self._subgoal("lift", at_height(pose, height), 0.0), self._check_grip
            )

    def _place(self, load: Load) -> Steps:
        pose = self._release([load])[1]
        destination = self.goal.destination and self._node(self.goal.destination)

        def check() -> None:
            self._check_grip()
            if destination:
                self._check_still(destination)

        height = self._workspace(load.node).transit_height(load)
        carry = self._subgoal(
            "carry", at_height(pose, max(height, pose[2, 3])), 0.0, touching=False
        )
        yield from self._move(replace(carry, transit_height=height), check)
        yield from self._move(self._subgoal("lower", pose, 0.0), check)
        yield from self._let_go(load, pose)

    def _let_go(self, load: Load, pose: Array) -> Steps:
        yield from self._work_gripper(self._subgoal("release", pose, load.grasp.opening))
        self.now.load = None
        yield from self._move(self._subgoal("retreat", load.backed_off(pose), load.grasp.opening))

    def _verify_placed(self, node: Node) -> Steps:
        yield from self._look()
        goal, node = self.goal, self._node(node)
        if goal.destination:
            edge = self.now.graph.edge(node.id, goal.relation, goal.destination.id)
            place = self.voice.place(goal.relation, goal.destination)
            if edge is None or edge.confidence < 0.5:
                raise StepError(self.voice("misplaced", node=node, place=place))
            text = self.voice("edge", source=node, place=place, confidence=edge.confidence)
            self.now.notes.append(ReasoningStep("check", text, (edge.source, edge.target), edge))

    def _release(self, loads: list[Load]) -> tuple[Load, Array]:
        """The first of the grasps that leaves room to let go, and the pose for it."""
        goal, workspace = self.goal, self._workspace(loads[0].node)
        destination = goal.destination and self._node(goal.destination)
        for load in loads:
            if (pose := workspace.release_pose(load, goal.relation, destination)) is not None:
                return load, pose
        place = self.voice.place(goal.relation, destination)
        raise StepError(self.voice("no_room", node=loads[0].node, place=place))

    def _move(self, subgoal: SubGoal, check: Callable[[], None] = lambda: None) -> Steps:
        start = self.now.arm.stamp
        try:  # or the policy would fall silent, and the watchdog would have to be cleared by hand
            plan_legs(
                self.kinematics,
                self.now.arm.positions,
                subgoal.base_from_tool,
                subgoal.transit_height,
            )
        except UnreachableError:
            raise StepError(self.voice("no_way", skill=subgoal.skill)) from None
        while True:
            check()
            yield subgoal
            arm = self.now.arm
            opened = arm.gripper_width > subgoal.gripper_width - 0.002
            if arm.at_rest and opened and subgoal.reached(self.kinematics.forward(arm.positions)):
                return
            self._check_time(subgoal.skill, start)

    def _work_gripper(self, subgoal: SubGoal) -> Steps:
        """Until the fingers have moved and stopped again, or have had time to move and did not."""
        first = settled = self.now.arm
        while True:
            yield subgoal
            arm = self.now.arm
            if abs(arm.gripper_width - settled.gripper_width) > 0.0005:
                settled = arm
            patience = GRIPPER_START_S if settled is first else GRIPPER_SETTLE_S
            opened = arm.gripper_width > subgoal.gripper_width - 0.004
            if opened and arm.stamp - settled.stamp > patience:
                return
            self._check_time(subgoal.skill, first.stamp)

    def _check_time(self, skill: str, start: float) -> None:
        if self.now.arm.stamp - start > STEP_TIMEOUT_S:
            raise StepError(self.voice("timeout", skill=skill, seconds=STEP_TIMEOUT_S))

    def _check_still(self, planned: Node) -> None:
        shift = self._node(planned).box.center[:2] - planned.box.center[:2]
        if np.linalg.norm(shift) > MOVED_M:
            raise StepError(self.voice("moved", node=planned))

    def _check_grip(self) -> None:
        if self.now.load is None:  # the planner drops it when the fingers meet
            raise StepError(self.voice("dropped", node=self.goal.target))

    def _node(self, known: Node) -> Node:
        """The node as the newest graph has it, provided that it is still the same thing."""
        node = self.now.graph.nodes.get(known.id)
        if node is None:
            raise StepError(self.voice("gone", id=known.id))
        shared = sum(min(p, node.label_scores.get(k, 0)) for k, p in known.label_scores.items())
        if node.label and (shared < 0.1 or node.color_shares.get(known.color, 0) < 0.2):
            raise StepError(self.voice("changed", id=known.id, node=known))
        beside = known is self.goal.destination and self.goal.relation == "next_to"
        if node.lesson and node.lesson.never_touch and not beside:  # recognised only now
            raise StepError(self.voice("forbidden", node=node).rstrip(".。"))
        return node

    def _workspace(self, target: Node | None) -> Workspace:
        return Workspace(self.now.graph, target, self.kinematics, self.voice)

    def _subgoal(self, skill: str, pose: Array, width: float, touching: bool = True) -> SubGoal:
        nodes = (self.goal.target, self.goal.destination)
        target, destination = (node.id if node else NO_NODE for node in nodes)
        return SubGoal(
            id=0,  # the planner numbers them
            skill=skill,
            words=self.voice(skill, node=self.goal.target),
            target_id=target,
            destination_id=destination,
            base_from_tool=pose,
            gripper_width=width,
            allowed_contacts=tuple(node.id for node in nodes if node and touching),
        )

    def _note(self, step: str, phrase: str, node: Node, **parts: object) -> None:
        text = self.voice(phrase, node=node, **parts)
        self.now.notes.append(ReasoningStep(step, text, (node.id,)))
