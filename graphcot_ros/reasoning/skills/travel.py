"""Takes the arm to one sub-goal: finds a free way, waits for any yes, and watches it go."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from graphcot_ros.core.errors import BlockedError, UnreachableError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.obstacles import OWNER_NAMES, SCRAP, UNEXPLAINED
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.skills.load import BumpError, FinalError, Load, StepError, WayError
from graphcot_ros.reasoning.skills.situation import Preview, Situation
from graphcot_ros.robot.clearance import Clearance
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.routes import PLAIN_LEGS, plan_route

STEP_TIMEOUT_S = 20.0  # at full speed
SLOWEST_PACE = 0.1  # of a joint's speed limit; a long way on a slow arm gets more time
BUMP_N = 25.0
PAUSE_S = 0.7  # after the controller has braked, and between looks at a blocked way
BEFORE_DETOUR_S = 4.0  # what has just come into the way may be a person, and about to leave
MOST_HOLDS = 6
CONFIRM_WAIT_S = 120.0
AS_SHOWN_M = 0.08
PASSING = (UNEXPLAINED, SCRAP)

Steps = Iterator[SubGoal | None]  # None: be at rest
Check = Callable[[], None]  # raises StepError when the move should be given up


@dataclass
class Traveller:
    now: Situation
    kinematics: Kinematics
    voice: Voice
    parameters: PlannerParameters
    _confirmed: list[Array] = field(default_factory=list, init=False)  # ways of the tool

    @property
    def pose(self) -> Array:
        return self.kinematics.forward(self.now.arm.positions)

    def routed(self, subgoal: SubGoal, detour: bool = True) -> SubGoal:
        """With its path from here. Raises UnreachableError."""
        now, clearance = self.now, Clearance(self.kinematics.profile, self.now.graph.obstacles)
        width = now.arm.gripper_width if subgoal.gripper_width <= 0 else subgoal.gripper_width
        clearance.equip(replace(subgoal, held=now.held), width)
        path = plan_route(self.kinematics, clearance, now.arm.positions, subgoal, detour)
        return replace(subgoal, path=tuple(path))

    def move(self, subgoal: SubGoal, check: Check = lambda: None) -> Steps:
        now, interrupted = self.now, False
        for _ in range(MOST_HOLDS):
            routed = yield from self._finding_way(subgoal, check, interrupted)
            while self.parameters.confirm and not self._was_shown(routed):
                yield from self.confirmation(routed.path, None, check)
                routed = yield from self._finding_way(subgoal, check, interrupted)
            start, resting, first = now.arm.stamp, now.force, True
            needed = self._slowest_duration(routed)
            while first or not now.hold:
                yield routed
                first, opened = False, now.arm.gripper_width > subgoal.gripper_width - 0.002
                if now.arm.at_rest and opened and subgoal.reached(self.pose):
                    return
                check()
                self.check_force(resting, subgoal)
                self.check_time(subgoal.skill, start, needed)
            hold = now.hold
            reason = self.in_the_way(hold.obstacle) if hold.obstacle else hold.reason
            now.notes.append(ReasoningStep("check", self.voice("held", reason=reason)))
            interrupted = hold.obstacle in PASSING
            yield from self.pause(check)
        raise WayError(reason)

    def confirmation(self, path: Sequence[Array], load: Load | None, check: Check) -> Steps:
        now, since = self.now, self.now.arm.stamp
        way = self._way(path)
        now.preview, now.awaits_yes = Preview(way, load), True
        now.notes.append(ReasoningStep("check", self.voice("awaiting_yes")))
        while now.awaits_yes:
            check()
            if now.arm.stamp - since > CONFIRM_WAIT_S:
                raise FinalError(self.voice("unconfirmed", seconds=CONFIRM_WAIT_S))
            yield None
        self._confirmed.append(way)

    def check_time(self, skill: str, start: float, needed_s: float = 0.0) -> None:
        limit = round(max(STEP_TIMEOUT_S / np.sqrt(self.parameters.speed), needed_s))
        if self.now.arm.stamp - start > limit:
            raise StepError(self.voice("timeout", skill=skill, seconds=limit))

    def _way(self, path: Sequence[Array]) -> Array:
        poses = [self.pose, *(self.kinematics.forward(each) for leg in path for each in leg)]
        return np.array(poses)[:, :3, 3]

    def _was_shown(self, routed: SubGoal) -> bool:
        """Straight steps, hovering and the plain way home need no yes of their own."""
        plain = routed.skill in ("home", "hover") and len(routed.path) <= PLAIN_LEGS
        if not self._confirmed or plain or routed.transit_height is None:
            return bool(self._confirmed)
        gaps = KDTree(np.vstack(self._confirmed)).query(self._way(routed.path))[0]
        return bool(gaps.max() < AS_SHOWN_M)

    def _slowest_duration(self, subgoal: SubGoal) -> float:
        turns = sum(np.abs(np.diff(leg, axis=0)).sum(axis=0) for leg in subgoal.path)
        pace = SLOWEST_PACE * min(subgoal.speed, self.parameters.speed)
        return float(np.max(turns / self.kinematics.limits.velocity) / pace)

    def _finding_way(
        self, subgoal: SubGoal, check: Check, interrupted: bool
    ) -> Generator[None, None, SubGoal]:
        since, blocker = self.now.arm.stamp, 0
        while not self.now.arm.at_rest:
            self.check_time(subgoal.skill, since)
            yield None
        while True:
            check()
            waited = self.now.arm.stamp - since
            try:
                return self.routed(subgoal, not interrupted or waited > BEFORE_DETOUR_S)
            except BlockedError as error:
                reason = self.in_the_way(error.owner)
                if error.owner not in PASSING or waited > self.parameters.blocked_wait_s:
                    raise WayError(reason) from None
                if error.owner != blocker:
                    self.now.notes.append(ReasoningStep("check", self.voice("held", reason=reason)))
                blocker = error.owner
            except UnreachableError:
                raise WayError(self.voice("no_way", skill=subgoal.skill)) from None
            yield from self.pause(check)

    def pause(self, check: Check) -> Iterator[None]:
        until = self.now.arm.stamp + PAUSE_S
        while self.now.arm.stamp < until:
            yield None
            check()

    def in_the_way(self, owner: int) -> str:
        if node := self.now.graph.nodes.get(owner):
            return self.voice("way_blocked", node=node)
        return self.voice("blocked_by", reason=self.voice(OWNER_NAMES.get(owner, "unexplained")))

    def check_force(self, resting: Array | None, subgoal: SubGoal) -> None:
        """Only a rise counts, and not on the way up, so that the arm can always back away."""
        if self.now.force is None or resting is None or subgoal.skill in ("lift", "retreat"):
            return
        if (force := np.linalg.norm(self.now.force)) > np.linalg.norm(resting) + BUMP_N:
            raise BumpError(self.voice("bumped", skill=subgoal.skill, force=force))
