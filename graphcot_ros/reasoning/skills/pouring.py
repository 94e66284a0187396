"""Tips one container into another, and fills a cup at a dispenser."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import Array, at_height, make_pose, transform_points
from graphcot_ros.reasoning.skills.load import FinalError, Load, StepError, bearing_of, is_tilted
from graphcot_ros.reasoning.skills.moving import put_back
from graphcot_ros.reasoning.skills.situation import Dispensing
from graphcot_ros.reasoning.skills.skill import PICKING, SETTING_DOWN, Skill
from graphcot_ros.reasoning.skills.travel import Steps
from graphcot_ros.reasoning.skills.workspace import Workspace, shells
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Node

TIPS_RAD = np.radians((0, 40, 75, 95, 118))
LIP_GAPS_M = (0.02, 0.04, 0.06, 0.085)  # above the other container's rim
DRAIN_S = 1.2
LEAST_CHANGE_N = 0.15  # in weight, for anything to have been poured
STAND_OFF_M = 0.15  # of the pre-grasp pose, from the cup's centre
FILL_TILT_RAD = np.radians(30)
SPOUT_GAPS_M = (0.045, 0.065)
DISPENSE_TIMEOUT_S = 30.0
# What a dispenser is taken to have above its outlet and behind the cup, in the spout's frame.
_HEAD = Box(np.array([-0.04, 0, 0.08]), np.array([0.12, 0.12, 0.16]))
_BODY = Box(np.array([-0.14, 0, 0]), np.array([0.24, 0.14, 0.1]))
_BACK = Box(np.array([-0.11, 0, -0.1]), np.array([0.02, 0.2, 0.2]))


@dataclass(frozen=True, eq=False)
class _Cup:
    """A container in a hand that leans toward it."""

    load: Load

    def tipped(self, point: Array, heading: float, tip: float, at_lip: bool) -> Array:
        """The tool pose with the lip, or else the mouth's centre, at a point.

        The hand faces along `heading`, and a positive tip turns the mouth that way.
        """
        box, ahead = self.load.node.box, np.array([np.cos(heading), np.sin(heading), 0])
        turn = heading - bearing_of(self.load.grasp.base_from_tool[:3, 2])
        pivot = (0, 0, box.size[2] / 2) + ahead * box.size[0] / 2 * at_lip
        tipping = Rotation.from_rotvec(np.cross((0, 0, 1), ahead) * tip).as_matrix()
        return np.asarray(make_pose(point, tipping) @ self.load.holding_at(-pivot, turn))


class _Decanting(Skill):
    _begun = False  # never twice, whatever goes wrong after it

    def cups(self) -> Iterator[_Cup]:
        target = self.target
        if target.cavity is None:
            raise FinalError(self.voice("not_open", node=target))
        return (_Cup(load) for load in self.arm.loads(target, leaning=True))

    def regrasp(self) -> Steps:
        """A cup that is held from above cannot be tipped."""
        load = self.arm.now.load
        if load and not self._begun and not is_tilted(load.grasp.base_from_tool):
            yield from put_back(self.arm, load)
            yield from self.arm.go_home()
            yield from self.arm.look()

    def can_pass(
        self,
        workspace: Workspace,
        load: Load,
        poses: list[Array],
        obstacles: Array,
        near: Sequence[Node] = (),
    ) -> bool:
        """Whether the cup can come down to the first pose, go through them all, and come back."""
        height = workspace.transit_height(load)
        descent = [at_height(poses[0], z) for z in np.arange(poses[0][2, 3], height, 0.04)[1:]]
        there_and_back = ((pose, None) for pose in (*poses[1:], *poses[-2::-1]))
        stops = [(poses[0], height), *there_and_back, (workspace.home(load), height)]
        return workspace.is_free(load, poses + descent, obstacles) and workspace.is_reachable(
            load, stops, self.arm.start, near
        )

    def weighed(self, before: Array | None, after: Array | None, load: Load) -> float | None:
        """Newtons gained; None where nothing reports the force."""
        if before is None or after is None:
            return None
        self.arm.note("check", "weighed", load.node, grams=(before[2] - after[2]) / 0.00981)
        return float(before[2] - after[2])


class Pour(_Decanting):
    name, outline = "pour", (*PICKING, "carry", "tilt", *SETTING_DOWN, "home")
    _drained = False
    _gained: float | None = None

    def check(self) -> None:
        if not self.target.held:
            self._plan()

    def run(self) -> Steps:
        arm = self.arm
        yield from self.regrasp()
        if not self._begun:
            (load, poses), other = self._plan(), self._other()

            def check() -> None:
                arm.check_grip()
                arm.check_still(other)

            yield from arm.take(load)
            yield from arm.carry(load, poses[0], other, check)
            before = yield from arm.feel(arm.subgoal("tilt", poses[0], 0.0, load.node))
            check()
            self._begun = True
            yield from arm.go_in("tilt", poses[1:], load, [other])
            yield from arm.hold(
                arm.subgoal("tilt", poses[-1], 0.0, load.node), DRAIN_S, arm.check_grip
            )
            yield from arm.back_out()
            arm.check_grip()
            self._drained = True
            after = yield from arm.feel(arm.subgoal("tilt", poses[0], 0.0, load.node))
            self._gained = self.weighed(before, after, load)
        if arm.now.load:
            yield from put_back(arm, arm.now.load)
        yield from arm.go_home()

    def verify(self) -> Steps:
        yield from self.arm.look()
        if not self._drained:
            raise FinalError(self.voice("pour_broken_off", node=self.goal.target))
        if self._gained is not None and self._gained > -LEAST_CHANGE_N:
            raise FinalError(self.voice("nothing_poured", node=self.goal.target))

    def _other(self) -> Node:
        other = self.destination
        if other is None or other.cavity is None:
            raise FinalError(self.voice("not_open", node=other or self.voice("table")))
        self.arm.require_touchable(other)
        return other

    def _plan(self) -> tuple[Load, list[Array]]:
        target, other = self.target, self._other()
        workspace, cups = self.arm.workspace(target), list(self.cups())
        for gap, swing, cup in product(LIP_GAPS_M, (0, 0.5, -0.5, 1.0, -1.0, 1.5, -1.5), cups[:6]):
            heading = bearing_of(other.box.center) + swing
            # What is poured flies on a little, so the lip stays short of the middle.
            short = 0.22 * other.box.size[:2].min() * np.array([np.cos(heading), np.sin(heading)])
            lip = other.box.center[:2] - short
            heights = (
                other.extent.top + gap + cup.load.node.box.size[2] * np.maximum(np.cos(TIPS_RAD), 0)
            )
            poses = [
                cup.tipped(np.append(lip, [z]), heading, tip, True)
                for z, tip in zip(heights, TIPS_RAD, strict=True)
            ]
            if self.can_pass(workspace, cup.load, poses, workspace.obstacles):
                return cup.load, poses
        raise StepError(self.voice("no_pour", node=target, other=other))


class Fill(_Decanting):
    """It ends with the cup in hand, to be handed over or put down."""

    name, outline = "fill", (*PICKING, "carry", "tilt", "dispense")

    def check(self) -> None:
        if not self.target.held:
            self._plan()

    def run(self) -> Steps:
        arm = self.arm
        if self._begun:
            raise FinalError(self.voice("pour_broken_off", node=self.goal.target))
        yield from self.regrasp()
        load, (outside, under, tilted) = self._plan()
        yield from arm.take(load, STAND_OFF_M)
        yield from arm.carry(load, outside, near=(machine := self._machine()))
        arm.now.way_out.append(arm.workspace(load.node).above(load, outside))
        yield from arm.go_in("carry", [under], load, machine)
        yield from arm.go_in("tilt", [tilted], load, machine)
        waiting = arm.subgoal("dispense", tilted, 0.0, load.node)
        before = yield from arm.feel(waiting)
        self._begun, request = True, Dispensing()
        arm.now.dispensing = request
        for step in arm.hold(waiting, DISPENSE_TIMEOUT_S, arm.check_grip):
            if request.done:
                break
            yield step
        gained = self.weighed(before, (yield from arm.feel(waiting)), load)
        yield from arm.back_out()
        arm.check_grip()
        cause = request.failure if request.done else self.voice("no_answer")
        if not cause and gained is not None and gained < LEAST_CHANGE_N:
            cause = self.voice("no_heavier", node=load.node)
        if cause:
            yield from put_back(arm, load)
            yield from arm.go_home()
            raise FinalError(self.voice("dispenser_failed", cause=cause))

    def _machine(self) -> list[Node]:
        """Its own box takes in the room under its spout, and it may be seen as two things."""
        graph = self.arm.now.graph
        body = _BODY.moved(np.eye(4) if graph.spout is None else graph.spout)
        nodes = (node for node in graph.nodes.values() if not node.held)
        return [n for n in nodes if n.label == "dispenser" or body.covers(n.box.center[None])[0]]

    def _plan(self) -> tuple[Load, list[Array]]:
        """The poses in front of the spout, under it, and tilted."""
        target, spout = self.target, self.arm.now.graph.spout
        if spout is None:
            raise FinalError(self.voice("no_spout"))
        workspace, out = self.arm.workspace(target), spout[:3, 0]
        machine = transform_points(
            spout, np.vstack([box.shell(0.01, lid=True) for box in (_HEAD, _BACK)])
        )
        others = [node for node in workspace.others if node not in self._machine()]
        obstacles, cups = np.vstack([machine, shells(others)]), list(self.cups())[:6]
        for gap, swing, cup, short in product(
            SPOUT_GAPS_M, (0, 0.4, -0.4, 0.8, -0.8), cups, (0.03, 0.05, 0.07)
        ):
            heading, mouth = bearing_of(-out) + swing, spout[:3, 3] - (0, 0, gap)
            # The stream falls into the far half of the mouth, well clear of the hand.
            ways = (
                (short + 0.035, 0),
                (short, 0),
                (0.18 * cup.load.node.box.size[0], -FILL_TILT_RAD),
            )
            poses = [cup.tipped(mouth + out * away, heading, tip, False) for away, tip in ways]
            if self.can_pass(workspace, cup.load, poses, obstacles, self._machine()):
                return cup.load, poses
        raise StepError(self.voice("no_fill", node=target))
