"""The policy stage: a sub-goal and joint states in, a chunk and the blended horizon out."""

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.subgoal import IDLE, SubGoal
from graphcot_ros.policy.ensembling import TemporalEnsembler
from graphcot_ros.policy.geometric import GeometricPolicy
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

PLANNER_TIMEOUT_S = 0.5


class PolicyStage:
    """Times are local and monotonic; chunks are stamped on the arm's clock."""

    def __init__(self, parameters: PolicyParameters) -> None:
        self.profile = load_profile(parameters.robot)
        self.period = 1 / parameters.rate_hz
        self.arm: ArmState | None = None
        self.problem = ""
        self._offsets = self.period * np.arange(parameters.chunk_steps)
        self._policy = GeometricPolicy(Kinematics(self.profile), parameters.tool_speed_m_s)
        self._ensembler = TemporalEnsembler(parameters.ensemble_decay)
        self._subgoal = SubGoal(0)
        self._subgoal_heard = 0.0
        self._last_stamp: float | None = None

    @property
    def waiting_for(self) -> str:
        return "" if self.arm else topics.JOINT_STATES

    def on_subgoal(self, subgoal: SubGoal, now: float) -> None:
        """The planner repeats the sub-goal for as long as it wants it pursued."""
        self._subgoal, self._subgoal_heard = subgoal, now

    def step(self, now: float) -> tuple[ActionChunk, ActionChunk] | None:
        """The new chunk and horizon. Silence makes the controller's watchdog stop the arm."""
        arm, subgoal = self.arm, self._subgoal
        if arm is None or arm.stamp == self._last_stamp:
            return None
        self._last_stamp, self.problem = arm.stamp, ""
        if subgoal.skill == IDLE:
            no_actions = np.empty((0, len(arm.positions) + 1))
            rest = ActionChunk(arm.stamp, self.period, no_actions, subgoal.id, subgoal.stop_epoch)
            return rest, rest
        if now - self._subgoal_heard > PLANNER_TIMEOUT_S:
            self.problem = f"the planner has gone silent on {topics.SUBGOAL}"
            return None
        try:
            actions = self._policy.predict(subgoal, arm, arm.stamp + self._offsets)
        except UnreachableError as error:
            self.problem = str(error)
            return None
        chunk = ActionChunk(
            arm.stamp, self.period, actions, subgoal.id, subgoal.stop_epoch, subgoal.grip_force_n
        )
        return chunk, self._ensembler.add(chunk)
