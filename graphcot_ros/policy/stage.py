"""The policy stage: a sub-goal and joint states in, chunks and the blended horizon out."""

from collections import deque

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.subgoal import IDLE, SubGoal
from graphcot_ros.policy.ensembling import TemporalEnsembler
from graphcot_ros.policy.geometric import GeometricPolicy
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

_DELAYS_KEPT = 20


class PolicyStage:
    """Everything here is on the arm's clock."""

    def __init__(self, parameters: PolicyParameters) -> None:
        self.profile = load_profile(parameters.robot)
        self.period = 1 / parameters.rate_hz
        self.arm: ArmState | None = None
        self.problem = ""
        self._parameters = parameters
        self._offsets = self.period * np.arange(parameters.chunk_steps)
        self._policy = GeometricPolicy(Kinematics(self.profile), parameters.tool_speed_m_s)
        self._ensembler = TemporalEnsembler(parameters.ensemble_decay)
        self._subgoal = SubGoal(0)
        self._last_stamp = -np.inf
        self._under_way: list[tuple[float, ActionChunk]] = []  # with when each arrives
        self._delays = deque([0.0], maxlen=_DELAYS_KEPT)
        self._random = np.random.default_rng(0)

    @property
    def waiting_for(self) -> str:
        return "" if self.arm else self._parameters.joint_topics

    def on_subgoal(self, subgoal: SubGoal) -> None:
        if subgoal.skill == IDLE or subgoal.stop_epoch != self._subgoal.stop_epoch:
            self._ensembler = TemporalEnsembler(self._parameters.ensemble_decay)
        self._subgoal = subgoal

    def step(self) -> tuple[list[ActionChunk], ActionChunk] | None:
        """The chunks that have come, and the horizon, which is repeated while none comes."""
        arm, subgoal = self.arm, self._subgoal
        if arm is None:
            return None
        if arm.stamp < self._last_stamp:  # the clock has gone back
            self._under_way, self._ensembler = (
                [],
                TemporalEnsembler(self._parameters.ensemble_decay),
            )
        if arm.stamp != self._last_stamp:
            self._last_stamp = arm.stamp
            self._send(self._infer(subgoal, arm))
        come = [chunk for due, chunk in self._under_way if due <= arm.stamp + 1e-6]
        self._under_way = [each for each in self._under_way if each[1] not in come]
        self._delays.extend(arm.stamp - chunk.stamp for chunk in come)
        come = [chunk for chunk in come if chunk.subgoal_id == subgoal.id and len(chunk.actions)]
        for chunk in come:
            whole = chunk.actions.shape[1:] == (len(arm.positions) + 1,)
            if not (whole and np.isfinite(chunk.actions).all()):
                return come, chunk  # the controller stops on it, and says why
            self._ensembler.add(chunk, arm.stamp, arm.positions)
        return come, self._ensembler.horizon or self._rest(subgoal, arm)

    def _infer(self, subgoal: SubGoal, arm: ArmState) -> ActionChunk:
        self.problem = ""
        if subgoal.skill != IDLE:
            try:
                actions = self._policy.predict(subgoal, arm, self._offsets, max(self._delays))
            except UnreachableError as error:
                self.problem = str(error)
            else:
                return ActionChunk(
                    arm.stamp,
                    self.period,
                    actions,
                    subgoal.id,
                    subgoal.stop_epoch,
                    subgoal.grip_force_n,
                )
        return self._rest(subgoal, arm)

    def _rest(self, subgoal: SubGoal, arm: ArmState) -> ActionChunk:
        no_actions = np.empty((0, len(arm.positions) + 1))
        return ActionChunk(arm.stamp, self.period, no_actions, subgoal.id, subgoal.stop_epoch)

    def _send(self, chunk: ActionChunk) -> None:
        """At once, unless a slow or lossy policy is being rehearsed."""
        rehearsed = self._parameters
        if self._random.random() >= rehearsed.dropped_share:
            delay = rehearsed.delay_s + rehearsed.delay_jitter_s * self._random.random()
            self._under_way.append((chunk.stamp + delay, chunk))
