"""The policy stage: a sub-goal and joint states in, chunks and the blended horizon out."""

from collections import deque
from concurrent.futures import Executor, Future
from dataclasses import replace

import numpy as np

from graphcot_ros.core.checkpoint import find_checkpoint
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.observation import ArmState, Sight
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.subgoal import CALIBRATE, IDLE, SubGoal
from graphcot_ros.policy.ensembling import TemporalEnsembler
from graphcot_ros.policy.geometric import GeometricPolicy
from graphcot_ros.policy.source import Observation, Policy
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

OLDEST_SIGHT_S = 1.0
_DELAYS_KEPT = 20


def _trained_policy(parameters: PolicyParameters, kinematics: Kinematics) -> Policy | None:
    """The imports are here because torch takes seconds, and the geometric policy needs none."""
    if (checkpoint := find_checkpoint(parameters)) is None:
        return None
    if parameters.policy == "lerobot":
        from graphcot_ros.policy.learned.lerobot import LeRobotPolicy

        return LeRobotPolicy(parameters, checkpoint)
    from graphcot_ros.policy.learned.runner import LearnedPolicy

    return LearnedPolicy(parameters, checkpoint, kinematics)


class PolicyStage:
    """Everything here is on the arm's clock."""

    def __init__(self, parameters: PolicyParameters, worker: Executor | None = None) -> None:
        """With a `worker`, a trained policy thinks there, while the horizon goes on being sent."""
        self.profile = load_profile(parameters.robot)
        self.period = 1 / parameters.rate_hz
        self.arm: ArmState | None = None
        self.problem = ""
        self._parameters = parameters
        self._offsets = self.period * np.arange(parameters.chunk_steps)
        kinematics = Kinematics(self.profile)
        self._geometric = GeometricPolicy(kinematics, parameters.tool_speed_m_s)
        trained = _trained_policy(parameters, kinematics)
        self._policy, self._worker = trained or self._geometric, worker if trained else None
        self.cameras = [name.strip() for name in parameters.cameras.split(",")] if trained else []
        self._sights: dict[int, tuple[Sight, Sight]] = {}
        self._thinking: Future[ActionChunk | None] | None = None
        self._ensembler = self._new_ensembler()
        self._subgoal = SubGoal(0)
        self._last_stamp = -np.inf
        self._under_way: list[tuple[float, ActionChunk]] = []  # with when each arrives
        self._delays = deque([0.0], maxlen=_DELAYS_KEPT)
        self._random = np.random.default_rng(0)

    @property
    def waiting_for(self) -> str:
        return "" if self.arm else self._parameters.joint_topics

    @property
    def plan(self) -> str:
        """What the policy last said that it means to do, if it says."""
        return str(getattr(self._policy, "plan", ""))

    def on_sight(self, camera: int, sight: Sight) -> None:
        """`camera` counts those of the parameter `cameras`."""
        if self._parameters.blind:
            sight = replace(sight, color=0 * sight.color)
        self._sights[camera] = self._sights.get(camera, (sight, sight))[1], sight

    def on_subgoal(self, subgoal: SubGoal) -> None:
        if subgoal.skill == IDLE or subgoal.stop_epoch != self._subgoal.stop_epoch:
            self._ensembler = self._new_ensembler()
        self._subgoal = subgoal

    def step(self) -> tuple[list[ActionChunk], ActionChunk] | None:
        """The chunks that have come, and the horizon, which is repeated while none comes."""
        arm, subgoal = self.arm, self._subgoal
        if arm is None:
            return None
        if arm.stamp < self._last_stamp:  # the clock has gone back
            self._under_way, self._ensembler = [], self._new_ensembler()
            self._thinking = None
        if self._thinking and self._thinking.done():
            self._send(self._thinking.result())
            self._thinking = None
        if arm.stamp != self._last_stamp and not self._thinking:
            observation = self._observe(subgoal, arm)
            if self._worker and subgoal.skill != IDLE:
                self._thinking = self._worker.submit(self._infer, observation)
            else:
                self._send(self._infer(observation))
        self._last_stamp = arm.stamp
        come = [chunk for due, chunk in self._under_way if due <= arm.stamp + 1e-6]
        self._under_way = [each for each in self._under_way if each[1] not in come]
        self._delays.extend(arm.stamp - chunk.stamp for chunk in come)
        come = [chunk for chunk in come if chunk.subgoal_id == subgoal.id]
        if not all(len(chunk.actions) for chunk in come):  # the policy cannot go on, so brake
            come, self._ensembler = [], self._new_ensembler()
        for chunk in come:
            whole = chunk.actions.shape[1:] == (len(arm.positions) + 1,)
            if not (whole and np.isfinite(chunk.actions).all()):
                return come, chunk  # the controller stops on it, and says why
            self._ensembler.add(chunk, arm.stamp, arm.positions)
        return come, self._ensembler.horizon or self._rest(subgoal, arm)

    def _observe(self, subgoal: SubGoal, arm: ArmState) -> Observation:
        sights = [self._sights[camera] for camera in sorted(self._sights)]
        return Observation(subgoal, arm, sights, self._ensembler.horizon, max(self._delays))

    def _infer(self, observation: Observation) -> ActionChunk | None:
        subgoal, arm = observation.subgoal, observation.arm
        self.problem = ""
        if subgoal.skill == IDLE:
            return self._rest(subgoal, arm)
        # The check moves an arm whose camera is not yet to be trusted.
        policy = self._geometric if subgoal.skill == CALIBRATE else self._policy
        try:
            if policy is not self._geometric and (blind := self._stale_cameras(observation)):
                raise GraphCotError(f"the policy has no new frame from {blind}")
            actions = policy.predict(observation, self._offsets)
        except GraphCotError as error:
            self.problem = str(error).rstrip(".")
            return self._rest(subgoal, arm)
        if actions is None:
            return None
        return ActionChunk(
            arm.stamp, self.period, actions, subgoal.id, subgoal.stop_epoch, subgoal.grip_force_n
        )

    def _stale_cameras(self, observation: Observation) -> str:
        fresh = [
            abs(observation.arm.stamp - it.stamp) < OLDEST_SIGHT_S for _, it in observation.sights
        ]
        return "" if len(fresh) == len(self.cameras) and all(fresh) else ", ".join(self.cameras)

    def _new_ensembler(self) -> TemporalEnsembler:
        return TemporalEnsembler(self._parameters.ensemble_decay, self._parameters.ensembling)

    def _rest(self, subgoal: SubGoal, arm: ArmState) -> ActionChunk:
        no_actions = np.empty((0, len(arm.positions) + 1))
        return ActionChunk(arm.stamp, self.period, no_actions, subgoal.id, subgoal.stop_epoch)

    def _send(self, chunk: ActionChunk | None) -> None:
        """At once, unless a slow or lossy policy is being rehearsed."""
        rehearsed = self._parameters
        if chunk and self._random.random() >= rehearsed.dropped_share:
            delay = rehearsed.delay_s + rehearsed.delay_jitter_s * self._random.random()
            self._under_way.append((chunk.stamp + delay, chunk))
