"""Hands a thing over: slowly, letting go only on a pull or a word, and back if nobody takes it."""

from collections.abc import Generator
from dataclasses import replace
from itertools import chain, product

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.skills.load import FinalError, Load, StepError, bearing_of, is_tilted
from graphcot_ros.reasoning.skills.moving import put_back
from graphcot_ros.reasoning.skills.skill import PICKING, Skill
from graphcot_ros.reasoning.skills.spots import SET_DOWN_GAP_M, can_set_down
from graphcot_ros.reasoning.skills.travel import Steps

PERSONAL_SPACE_M = 0.35  # that the load keeps from the user
OFFER_REACHES_M = (0.7, 0.62, 0.54, 0.46)
LOWEST_OFFER_M = 0.2  # of the load's underside, above the table
LAST_STRETCH_M = 0.14
APPROACH_SPEED = 0.3  # of the usual
HANDLE_ROOM_M = 0.035
WITHDRAW_S = 1.5
PULL_S = 0.12  # a knock is shorter


class Deliver(Skill):
    name, outline = "deliver", (*PICKING, "carry", "offer", "release", "retreat", "home")
    _taken = _refused = False

    def check(self) -> None:
        self._plan()

    def run(self) -> Steps:
        arm = self.arm
        if not (self._taken or self._refused):
            load, before, pose = self._plan()
            yield from arm.take(load)
            yield from arm.carry(load, before)
            offer = yield from self._hold_out(load, pose)
            self._taken = yield from self._wait_for_taker(offer, load, before)
            self._refused = not self._taken
            if self._taken:
                yield from arm.let_go(load)
        if self._refused and arm.now.load:
            yield from put_back(arm, arm.now.load)
        yield from arm.go_home()

    def verify(self) -> Steps:
        if not self._taken:
            yield from self.arm.look()
            raise FinalError(self.voice("not_taken", node=self.goal.target))

    def turns(self, load: Load, toward_user: float) -> list[float]:
        """By how much the load may be turned when it is held out, best first."""
        grasp = load.grasp.base_from_tool
        swing = toward_user - bearing_of(grasp[:3, 2] if is_tilted(grasp) else grasp[:3, 3])
        return [swing + each for each in (0, 0.8, -0.8)]

    def _plan(self) -> tuple[Load, Array, Array]:
        """The grasp, where the slow approach begins, and where it ends."""
        arm, target = self.arm, self.target
        user, workspace = arm.now.graph.user_position, arm.workspace(target)
        distance = float(np.hypot(*user))
        toward = np.append(user / max(distance, 1e-6), [0])
        reaches = [each for each in OFFER_REACHES_M if each <= distance - PERSONAL_SPACE_M]
        loads = arm.loads(target)
        for reach, load in product(reaches, loads):
            underside = max(
                workspace.transit_height(load) - load.hanging,
                arm.now.graph.surface.top + LOWEST_OFFER_M,
            )
            center = reach * toward + (0, 0, underside + load.node.box.size[2] / 2)
            for turn in self.turns(load, bearing_of(toward)):
                pose = load.holding_at(center, turn)
                before = make_pose(-LAST_STRETCH_M * toward) @ pose
                stops = [
                    (before, workspace.transit_height(load)),
                    (pose, None),
                    (load.backed_off(pose), None),
                ]
                if workspace.is_reachable(load, stops, arm.start):
                    return load, before, pose
        raise StepError(self.voice("no_offer", node=target))

    def _hold_out(self, load: Load, pose: Array) -> Generator[SubGoal | None, None, SubGoal]:
        """It stops short of a hand that reaches out, and is offered there."""
        arm = self.arm
        offer = replace(arm.subgoal("offer", pose, 0.0, load.node), speed=APPROACH_SPEED)
        start = arm.now.arm.stamp
        while not (arm.now.arm.at_rest and offer.reached(arm.pose)):
            yield offer
            arm.check_grip()
            arm.check_time(offer.skill, start)
            if arm.now.hold and arm.now.hold.obstacle:
                yield from arm.look()
                return replace(offer, base_from_tool=arm.pose)
        return offer

    def _wait_for_taker(
        self, offer: SubGoal, load: Load, before: Array
    ) -> Generator[SubGoal | None, None, bool]:
        arm, now = self.arm, self.arm.now
        toward = now.graph.user_position / np.hypot(*now.graph.user_position)
        now.offering, now.told_to_release = True, False
        try:
            resting = yield from arm.feel(offer)
            slack_at = now.arm.stamp
            waiting = replace(offer, words=self.voice("take_it", node=load.node))
            # Someone who reaches out at the last moment can still take it as it draws back.
            leaving = replace(arm.subgoal("withdraw", before, 0.0, load.node), speed=offer.speed)
            patience = arm.parameters.handover_wait_s
            for step in chain(arm.hold(waiting, patience), arm.hold(leaving, WITHDRAW_S)):
                change = (
                    np.zeros(3) if resting is None or now.force is None else now.force - resting
                )
                # Toward the user or upward. A push or a blow from above is nobody taking it.
                pull = float(np.hypot(max(change[:2] @ toward, 0), max(change[2], 0)))
                slack_at = now.arm.stamp if pull < arm.parameters.pull_force_n else slack_at
                if now.arm.stamp - slack_at >= PULL_S:
                    arm.note("check", "pulled", load.node, force=pull)
                    return True
                if now.told_to_release:
                    return True
                if now.load is None:  # pulled from the fingers, or fallen
                    raise FinalError(self.voice("left_hand", node=load.node))
                yield step
        finally:
            now.offering = False
        return False


class Present(Deliver):
    name = "present"
    _turned = False

    def check(self) -> None:
        if self._may_hide_handle():
            self._turning()
        else:
            super().check()

    def run(self) -> Steps:
        arm = self.arm
        if self._may_hide_handle():
            load, pose = self._turning()
            yield from arm.take(load)
            yield from arm.set_down(load, pose)
            self._turned = True
            yield from arm.go_home()
            yield from arm.look()
        yield from super().run()

    def _may_hide_handle(self) -> bool:
        """A mug's handle is out of sight when it points away from the camera."""
        if self._turned or self._taken or self._refused:
            return False
        target = self.target
        return target.handle is None and target.cavity is not None and target.cavity.round

    def _turning(self) -> tuple[Load, Array]:
        """A grasp, and the pose that stands the cup where it stood with another side showing."""
        workspace = self.arm.workspace(self.target)
        for load, turn in product(self.arm.loads(self.target), (np.pi / 2, -np.pi / 2)):
            box = load.node.box
            pose = load.holding_at(np.add(box.center, (0, 0, SET_DOWN_GAP_M / 2)), turn)
            near = (n for n in workspace.others if n.box.top > box.bottom + 0.01)
            roomy = all(box.footprint_gap(other.extent) > HANDLE_ROOM_M for other in near)
            if roomy and can_set_down(workspace, load, pose, self.arm.start):
                return load, pose
        raise FinalError(self.voice("no_handle", node=self.target))

    def turns(self, load: Load, toward_user: float) -> list[float]:
        if load.node.handle is None:
            raise FinalError(self.voice("no_handle", node=load.node))
        turn = toward_user - bearing_of(load.node.handle.direction)
        return [] if load.grasp.kind == "handle" else [turn, turn + 0.25, turn - 0.25]
