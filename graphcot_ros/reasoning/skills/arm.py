"""The moves that skills are made of. Each yields a sub-goal for as long as it should be pursued."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, at_height
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.subgoal import NO_NODE, SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.skills.load import (
    HOVER_M,
    BumpError,
    FinalError,
    Load,
    StepError,
)
from graphcot_ros.reasoning.skills.situation import Situation
from graphcot_ros.reasoning.skills.spots import intruder
from graphcot_ros.reasoning.skills.workspace import Workspace
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import plan_legs
from graphcot_ros.scene.appearance import overlap
from graphcot_ros.scene.graph import Node

STEP_TIMEOUT_S = 20.0
MOVED_M = 0.015
EMPTY_GRIPPER_M = 0.0015
GRIP_MISMATCH_M = 0.02
GRIPPER_SETTLE_S = 0.15
GRIPPER_START_S = 1.0
LOOK_S = 0.7  # of frames with the arm away, before the graph is taken as the outcome
EARLY_TOUCH_M = 0.04
BUMP_N = 25.0
WEIGH_S = 0.4
CAREFUL_SPEED = 0.5  # of the usual
_OFF_THE_WAY_M = 0.15
_GRASPS_TRIED = 12
_MOST_LOOKS = 8

Steps = Iterator[SubGoal | None]  # None: be at rest
Check = Callable[[], None]  # raises StepError when the move should be given up


@dataclass
class Arm:
    now: Situation
    kinematics: Kinematics
    voice: Voice
    parameters: PlannerParameters
    known: frozenset[int] = frozenset()  # the nodes that were there when the task began
    _grasped: Node | None = field(default=None, init=False)

    @property
    def pose(self) -> Array:
        return self.kinematics.forward(self.now.arm.positions)

    @property
    def start(self) -> Array | None:
        """For `Workspace.is_reachable`: with a load in hand, the way begins here."""
        return self.now.arm.positions if self.now.load else None

    def workspace(self, target: Node | None) -> Workspace:
        return Workspace(self.now.graph, target, self.kinematics, self.now.forbidden)

    def node(self, known: Node) -> Node:
        """The node as the newest graph has it, provided that it is still the same thing."""
        nodes = self.now.graph.nodes
        node = nodes.get(known.id)
        if node is None:  # something that fell or was carried off may come back under a new id
            newcomers = [
                n
                for i, n in nodes.items()
                if i not in self.known and n.label and _is_like(known, n)
            ]
            if len(newcomers) != 1:
                raise StepError(self.voice("gone", id=known.id))
            node = newcomers[0]
        if node.label and not _is_like(known, node):
            raise StepError(self.voice("changed", id=known.id, node=known))
        return node

    def loads(self, known: Node, leaning: bool = False) -> list[Load]:
        """The ways to hold a node, best first: the present one, if it is in hand."""
        target = self.node(known)
        if self.now.load and self.now.load.node.id == target.id:
            return [self.now.load]
        self.require_touchable(target)
        if not (target.grasps or target.hemmed_in):
            raise StepError(self.voice("too_wide", node=target))
        loads = list(islice(self.workspace(target).grasps(target, leaning), _GRASPS_TRIED))
        if not loads and target.lesson and target.lesson.grasp:
            raise StepError(self.voice("no_such_grasp", node=target, kind=target.lesson.grasp))
        if not loads:
            raise StepError(self.voice("no_grasp", node=target))
        return loads

    def require_touchable(self, node: Node) -> None:
        if not self.workspace(None).may_touch(node):  # recognised, or forbidden, only now
            raise FinalError(self.voice("untouchable", node=node))

    def take(self, load: Load, stand_off_m: float = 0.0) -> Steps:
        """Grasp it, unless it is in hand, and lift it clear of everything."""
        if self.now.load is None:
            yield from self._grasp(load, stand_off_m)
        self._grasped, pose = load.node, self.pose
        if load.is_let_go(self.now.arm.gripper_width):  # a task was stopped as the fingers closed
            yield from self.work_gripper(self.subgoal("grasp", pose, 0.0, load.node))
        height = self.workspace(load.node).transit_height(load)
        if pose[2, 3] < height - 0.01:
            lift = self.subgoal("lift", at_height(pose, height), 0.0, load.node, touching=True)
            yield from self.move(lift, self.check_grip)

    def carry(
        self, load: Load, pose: Array, destination: Node | None = None, check: Check | None = None
    ) -> Steps:
        """Up, over everything, and down to the pose."""
        height = self.workspace(load.node).transit_height(load)
        goal = self.subgoal("carry", pose, 0.0, load.node, destination)
        yield from self.move(replace(goal, transit_height=height), check or self.check_grip)

    def set_down(self, load: Load, pose: Array, destination: Node | None = None) -> Steps:
        scene = list(self.now.graph.nodes.values())

        def check() -> None:
            self.check_grip()
            if destination:
                self.check_still(destination)
            if other := intruder(self.workspace(load.node), load, pose, scene):
                raise StepError(self.voice("blocked", node=load.node, other=other))

        height = self.workspace(load.node).transit_height(load)
        yield from self.carry(load, at_height(pose, max(height, pose[2, 3])), destination, check)
        try:
            yield from self.move(
                self.subgoal("lower", pose, 0.0, load.node, destination, touching=True), check
            )
        except BumpError:  # a load that has shifted in the grip touches down early
            if self.pose[2, 3] - pose[2, 3] > EARLY_TOUCH_M:
                raise
            yield from self.look()
        yield from self.let_go(load)

    def let_go(self, load: Load) -> Steps:
        pose, opening = self.pose, load.grasp.opening
        yield from self.work_gripper(
            self.subgoal("release", pose, opening, load.node, touching=True)
        )
        self.now.load = None
        if self.now.way_out:
            yield from self.back_out()
        else:
            yield from self.move(
                self.subgoal("retreat", load.backed_off(pose), opening, load.node, touching=True)
            )

    def go_home(self) -> Steps:
        load = self.now.load
        workspace = self.workspace(load.node if load else None)
        goal = self.subgoal(
            "home", workspace.home(load), 0.0 if load else self.now.arm.gripper_width
        )
        try:
            yield from self.move(replace(goal, transit_height=workspace.transit_height(load)))
        except BumpError as error:  # another attempt would take the same way
            raise FinalError(str(error)) from None

    def look(self) -> Steps:
        """Rest until the graph shows the scene as it is now."""
        since = self.now.arm.stamp
        while not (
            self.now.graph.stamp >= since + LOOK_S and self.now.graph.named and self.now.arm.at_rest
        ):
            self.check_time("look", since)
            yield None

    def look_until_still(self) -> Steps:
        """What has fallen may be rolling yet."""
        for _ in range(_MOST_LOOKS):
            before = self.now.graph
            yield from self.look()
            if not self.now.graph.differs_from(before, MOVED_M / 3):
                return

    def hold(self, subgoal: SubGoal, seconds: float, check: Check = lambda: None) -> Steps:
        until = self.now.arm.stamp + seconds
        while self.now.arm.stamp < until:
            check()
            yield subgoal

    def feel(self, subgoal: SubGoal) -> Generator[SubGoal | None, None, Array | None]:
        """Hold still, and return the mean force on the tool; None where nothing reports it."""
        forces = []
        for step in self.hold(subgoal, WEIGH_S, self.check_grip):
            forces += [] if self.now.force is None else [self.now.force]
            yield step
        return np.mean(forces[len(forces) // 2 :], axis=0) if forces else None

    def move(self, subgoal: SubGoal, check: Check = lambda: None) -> Steps:
        start, resting = self.now.arm.stamp, self.now.force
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
            self._check_force(resting, subgoal)
            yield subgoal
            arm = self.now.arm
            opened = arm.gripper_width > subgoal.gripper_width - 0.002
            if arm.at_rest and opened and subgoal.reached(self.pose):
                return
            self.check_time(subgoal.skill, start)

    def through(
        self, skill: str, poses: Sequence[Array], load: Load, speed: float
    ) -> Generator[SubGoal | None, None, SubGoal]:
        """Take the load from pose to pose in straight lines. Returns the last sub-goal."""
        for pose in poses:
            subgoal = replace(self.subgoal(skill, pose, 0.0, load.node), speed=speed)
            yield from self.move(subgoal, self.check_grip)
        return subgoal

    def go_in(self, skill: str, poses: Sequence[Array], load: Load) -> Steps:
        """As `through`, to where straight up is no way out. Whatever comes next backs out first."""
        for pose in poses:
            self.now.way_out.append(self.pose)
            yield from self.through(skill, [pose], load, CAREFUL_SPEED)

    def back_out(self) -> Steps:
        way = self.now.way_out
        if way and np.linalg.norm(way[-1][:3, 3] - self.pose[:3, 3]) > _OFF_THE_WAY_M:
            way.clear()  # someone has guided the arm elsewhere
        while way:
            width = 0.0 if self.now.load else self.now.arm.gripper_width
            yield from self.move(
                replace(self.subgoal("back_out", way[-1], width), speed=CAREFUL_SPEED)
            )
            way.pop()

    def work_gripper(self, subgoal: SubGoal) -> Steps:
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
            self.check_time(subgoal.skill, first.stamp)

    def subgoal(
        self,
        skill: str,
        pose: Array,
        width: float,
        target: Node | None = None,
        destination: Node | None = None,
        touching: bool = False,
    ) -> SubGoal:
        return SubGoal(
            id=0,  # the planner numbers them
            skill=skill,
            words=self.voice(skill, node=target) if self.voice.knows(skill) else skill,
            target_id=target.id if target else NO_NODE,
            destination_id=destination.id if destination else NO_NODE,
            base_from_tool=pose,
            gripper_width=width,
            allowed_contacts=tuple(node.id for node in (target, destination) if node and touching),
        )

    def note(self, kind: str, phrase: str, node: Node, /, **parts: object) -> None:
        present = (node.id,) if node.id in self.now.graph.nodes else ()
        self.now.notes.append(ReasoningStep(kind, self.voice(phrase, node=node, **parts), present))

    def check_time(self, skill: str, start: float) -> None:
        if self.now.arm.stamp - start > STEP_TIMEOUT_S:
            raise StepError(self.voice("timeout", skill=skill, seconds=STEP_TIMEOUT_S))

    def check_still(self, planned: Node) -> None:
        shift = self.node(planned).box.center[:2] - planned.box.center[:2]
        if np.linalg.norm(shift) > MOVED_M:
            raise StepError(self.voice("moved", node=planned))

    def check_grip(self) -> None:
        if self.now.load is None:  # the planner drops it when the fingers meet
            raise StepError(self.voice("dropped", node=self._grasped or self.voice("it")))

    def _check_force(self, resting: Array | None, subgoal: SubGoal) -> None:
        """Only a rise counts, and not on the way up, so that the arm can always back away."""
        if self.now.force is None or resting is None or subgoal.skill in ("lift", "retreat"):
            return
        if (force := np.linalg.norm(self.now.force)) > np.linalg.norm(resting) + BUMP_N:
            raise BumpError(self.voice("bumped", skill=subgoal.skill, force=force))

    def _grasp(self, load: Load, stand_off_m: float) -> Steps:
        node, grasp = load.node, load.grasp
        pose, here = grasp.base_from_tool, self.pose

        def check() -> None:
            self.check_still(node)
            self.require_touchable(self.node(node))

        self.note("decide", "grasp_choice", node, kind=grasp.kind, width=round(grasp.width * 1000))
        before = load.backed_off(pose)
        if np.linalg.norm(before[:3, 3] - node.box.center) < stand_off_m:
            level = np.hypot(*(before[:2, 3] - node.box.center[:2]))
            before = at_height(before, node.box.center[2] + np.sqrt(stand_off_m**2 - level**2))
        height = self.workspace(node).approach_height(before)
        if here[2, 3] < height - HOVER_M:  # the fingers may be around something: rise, then adjust
            yield from self.move(
                self.subgoal("retreat", at_height(here, height), self.now.arm.gripper_width)
            )
        approach = self.subgoal("approach", before, grasp.opening, node)
        yield from self.move(replace(approach, transit_height=height), check)
        for stop in (load.backed_off(pose), pose) if stand_off_m else (pose,):
            yield from self.move(
                self.subgoal("reach", stop, grasp.opening, node, touching=True), check
            )
        # From here the object follows the gripper in the graph, and a stop keeps the grip.
        self.now.load = load
        yield from self.work_gripper(self.subgoal("grasp", pose, 0.0, node, touching=True))
        width = self.now.arm.gripper_width
        if not max(EMPTY_GRIPPER_M, grasp.width / 4) < width < grasp.width + GRIP_MISMATCH_M:
            yield from self.let_go(load)
            raise StepError(self.voice("missed", node=node, width=round(width * 1000)))
        self.note("check", "gripping", node, width=round(width * 1000))


def _is_like(known: Node, node: Node) -> bool:
    colored = not known.color or node.color_shares.get(known.color, 0) >= 0.2
    return colored and overlap(known.label_scores, node.label_scores) >= 0.1
