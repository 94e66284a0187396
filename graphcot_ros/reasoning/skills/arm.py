"""The moves that skills are made of. Each yields a sub-goal for as long as it should be pursued."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, at_height, pose_error
from graphcot_ros.core.obstacles import ARM_ITSELF, OWNER_NAMES, TABLE
from graphcot_ros.core.subgoal import KEEP_GRIP, NO_NODE, SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.skills.load import (
    HOVER_M,
    BumpError,
    FinalError,
    Load,
    StepError,
)
from graphcot_ros.reasoning.skills.spots import intruder
from graphcot_ros.reasoning.skills.travel import Check, Steps, Traveller
from graphcot_ros.reasoning.skills.workspace import Workspace
from graphcot_ros.robot.paths import raised
from graphcot_ros.scene.appearance import SAME_COLORS, overlap
from graphcot_ros.scene.graph import Node

MOVED_M = 0.015
EMPTY_GRIPPER_M = 0.0015
GRIP_MISMATCH_M = 0.02
GRIPPER_SETTLE_S = 0.15
GRIPPER_START_S = 1.0
LOOK_S = 0.7  # of frames with the arm away, before the graph is taken as the outcome
EARLY_TOUCH_M = 0.04
WEIGH_S = 0.4
CAREFUL_SPEED = 0.5  # of the usual
_OFF_THE_WAY_M = 0.15
_GRASPS_TRIED = 12
_MOST_LOOKS = 8


@dataclass
class Arm(Traveller):
    known: frozenset[int] = frozenset()  # the nodes that were there when the task began
    _grasped: Node | None = field(default=None, init=False)
    _bumped: list[Array] = field(default_factory=list, init=False)  # grasps that met something

    @property
    def start(self) -> Array | None:
        """For `Workspace.is_reachable`: with a load in hand, the way begins here."""
        return self.now.arm.positions if self.now.load else None

    def workspace(self, target: Node | None) -> Workspace:
        return Workspace(
            self.now.graph, target, self.kinematics, self.now.forbidden, self.now.routes
        )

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
        # What the arm has dropped lies another way up, and may get another name for that.
        dropped = self._grasped and self._grasped.id == node.id and _is_as_made(known, node)
        if node.label and not (dropped or _is_like(known, node)):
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
        workspace = self.workspace(target)
        loads = list(islice(workspace.grasps(target, leaning), _GRASPS_TRIED))
        loads.sort(key=self._has_bumped)
        if not loads and target.lesson and target.lesson.grasp:
            raise StepError(self.voice("no_such_grasp", node=target, kind=target.lesson.grasp))
        if not loads:
            raise self.no_way(workspace, self.voice("no_grasp", node=target))
        return loads

    def no_way(self, workspace: Workspace, reason: str) -> StepError:
        """With what was in the way, if that is nothing that the graph shows."""
        owners = [each.owner for each in workspace.blocks if each.owner not in (TABLE, ARM_ITSELF)]
        unseen = next((OWNER_NAMES[owner] for owner in owners if owner < 0), "")
        if not unseen:
            return StepError(reason)
        blocked = self.voice("blocked_by", reason=self.voice(unseen))
        return StepError(self.voice("because", what=reason, reason=blocked))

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
        above = self.workspace(load.node).above(load, pose)
        if pose[2, 3] < above[2, 3] - 0.01:
            lift = self.subgoal("lift", above, 0.0, load.node, touching=True)
            yield from self.move(lift, self.check_grip)

    def carry(
        self,
        load: Load,
        pose: Array,
        destination: Node | None = None,
        check: Check | None = None,
        near: Sequence[Node] = (),
    ) -> Steps:
        """Up, over everything, and down to the pose."""
        height = self.workspace(load.node).transit_height(load)
        goal = self.subgoal("carry", pose, 0.0, load.node, destination)
        allowed = (*goal.allowed_contacts, *(node.id for node in near))
        yield from self.move(
            replace(goal, transit_height=height, allowed_contacts=allowed), check or self.check_grip
        )

    def set_down(self, load: Load, pose: Array, destination: Node | None = None) -> Steps:
        scene = list(self.now.graph.nodes.values())

        def check() -> None:
            self.check_grip()
            if destination:
                self.check_still(destination)
            if other := intruder(self.workspace(load.node), load, pose, scene):
                raise StepError(self.voice("blocked", node=load.node, other=other))

        yield from self.carry(load, self.workspace(load.node).above(load, pose), destination, check)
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
        goal = self.subgoal("home", workspace.home(load), KEEP_GRIP)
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

    def through(
        self, skill: str, poses: Sequence[Array], load: Load, speed: float
    ) -> Generator[SubGoal | None, None, SubGoal]:
        """Take the load from pose to pose in straight lines. Returns the last sub-goal."""
        for pose in poses:
            subgoal = replace(self.subgoal(skill, pose, 0.0, load.node), speed=speed)
            yield from self.move(subgoal, self.check_grip)
        return subgoal

    def go_in(self, skill: str, poses: Sequence[Array], load: Load, near: Sequence[Node]) -> Steps:
        """As `through`, to where straight up is no way out. Whatever comes next backs out first."""
        self.now.entered = tuple(node.id for node in near)
        for pose in poses:
            self.now.way_out.append(self.pose)
            yield from self.through(skill, [pose], load, CAREFUL_SPEED)

    def back_out(self) -> Steps:
        way = self.now.way_out
        if way and np.linalg.norm(way[-1][:2, 3] - self.pose[:2, 3]) > _OFF_THE_WAY_M:
            way.clear()  # someone has guided the arm elsewhere
        while way:
            yield from self.move(
                replace(self.subgoal("back_out", way[-1], KEEP_GRIP), speed=CAREFUL_SPEED)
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
        allowed = [node.id for node in (target, destination) if node and touching]
        if carried := self.now.load.node if self.now.load else target if touching else None:
            allowed += self.workspace(None).going_along(carried)
        return SubGoal(
            id=0,  # the planner numbers them
            skill=skill,
            words=self.voice(skill, node=target) if self.voice.knows(skill) else skill,
            target_id=target.id if target else NO_NODE,
            destination_id=destination.id if destination else NO_NODE,
            base_from_tool=pose,
            gripper_width=width,
            speed=CAREFUL_SPEED if touching else 1.0,
            allowed_contacts=(*allowed, *(self.now.entered if self.now.way_out else ())),
        )

    def note(self, kind: str, phrase: str, node: Node, /, **parts: object) -> None:
        present = (node.id,) if node.id in self.now.graph.nodes else ()
        self.now.notes.append(ReasoningStep(kind, self.voice(phrase, node=node, **parts), present))

    def check_still(self, planned: Node) -> None:
        shift = self.node(planned).box.center[:2] - planned.box.center[:2]
        if np.linalg.norm(shift) > MOVED_M:
            raise StepError(self.voice("moved", node=planned))

    def check_grip(self) -> None:
        if self.now.load is None:  # the planner drops it when the fingers meet
            raise StepError(self.voice("dropped", node=self._grasped or self.voice("it")))

    def _has_bumped(self, load: Load) -> bool:
        errors = (pose_error(load.grasp.base_from_tool, pose) for pose in self._bumped)
        return any(distance < 0.03 and abs(np.sin(angle)) < 0.6 for distance, angle in errors)

    def _whole_way(self, approach: SubGoal, load: Load) -> list[Array]:
        """From where the arm is to the load, and on as it was found to be reachable."""
        try:
            return [*self.routed(approach).path, *self.now.routes.get(load, ())]
        except UnreachableError:  # `move` waits or explains, and shows any way that it then finds
            return self.now.routes.get(load, [])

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
        approach = replace(
            self.subgoal("approach", before, grasp.opening, node), transit_height=height
        )
        if self.parameters.confirm:
            yield from self.confirmation(self._whole_way(approach, load), load, check)
        if here[2, 3] < height - HOVER_M:  # the fingers may be around something: rise, then adjust
            around = (
                n.id
                for n in self.now.graph.nodes.values()
                if n.extent.contains(here[None, :3, 3], 0.02)[0]
            )
            rise = self.subgoal("retreat", raised(self.kinematics, here, height), KEEP_GRIP)
            yield from self.move(replace(rise, allowed_contacts=tuple(around)))
        yield from self.move(approach, check)
        for stop in (load.backed_off(pose), pose) if stand_off_m else (pose,):
            try:
                yield from self.move(
                    self.subgoal("reach", stop, grasp.opening, node, touching=True), check
                )
            except BumpError:
                self._bumped.append(pose)
                raise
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


def _is_as_made(known: Node, node: Node) -> bool:
    sized = 0.7 < node.box.size.max() / known.box.size.max() < 1.3
    return bool(sized) and overlap(known.color_shares, node.color_shares) > SAME_COLORS
