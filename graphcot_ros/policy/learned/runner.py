"""Runs a trained network as the policy."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from graphcot_ros.core.checkpoint import WEIGHTS, Checkpoint
from graphcot_ros.core.geometry import Array, invert
from graphcot_ros.core.networks import fastest_device
from graphcot_ros.core.observation import Sight
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.subgoal import FIND_PLACE
from graphcot_ros.policy.geometric import START_DELAY_S
from graphcot_ros.policy.learned.card import Card, read_tensors, set_weights
from graphcot_ros.policy.learned.moment import COMMITTED_ROWS, RELEASE_M, ROW_S, Moment
from graphcot_ros.policy.learned.network import Network, Row, stacked, with_grips
from graphcot_ros.policy.learned.rig import Rig
from graphcot_ros.policy.source import Observation, resampled
from graphcot_ros.robot.kinematics import Kinematics

WORTH_A_GPU = 5e6  # parameters; a smaller network answers sooner than a GPU can be asked
THINKING_S = 4.0  # for which a policy that stops between chunks holds still


class LearnedPolicy:
    def __init__(
        self, parameters: PolicyParameters, checkpoint: Checkpoint, kinematics: Kinematics
    ) -> None:
        self._card = card = Card.of(checkpoint)
        self._parameters, self._what = parameters, f"The checkpoint {checkpoint.folder}"
        self._rig = Rig.of(parameters.robot, kinematics.profile)
        card.rig.require(self._rig, self._what)
        self.network = network = card.network(kinematics)
        set_weights(network, read_tensors(path := checkpoint.folder / WEIGHTS), path)
        is_large = sum(each.numel() for each in network.parameters()) > WORTH_A_GPU
        network.eval().to(fastest_device()[0] if is_large else "cpu")
        network.plans = parameters.plans
        self._generator = torch.Generator().manual_seed(0)
        self._picture = lru_cache(2)(lambda sight: network.picture(sight.color))
        self._due = 0, -np.inf  # the sub-goal last served, and when it needs the next chunk
        self._guide = None
        if card.policy == "ghost":
            from graphcot_ros.policy.learned.guide import Guide

            self._guide = Guide(checkpoint, card, kinematics, parameters.oracle)

    def predict(self, observation: Observation, offsets: Array) -> Array | None:
        arm, subgoal, network = observation.arm, observation.subgoal, self.network
        if self._due[0] == subgoal.id and 0 < self._due[1] - arm.stamp < THINKING_S:
            return None
        cameras = [newest.camera for _, newest in observation.sights]
        self._card.rig.require(Rig(self._rig.robot, self._rig.joints, tuple(cameras)), self._what)
        opening = subgoal.gripper_width if self._card.reads_goal else self._widest
        if self._guide:
            subgoal, opening = self._guide.aimed(observation)
        if opening <= 0 or subgoal.skill == FIND_PLACE:
            opening = arm.gripper_width + RELEASE_M
            held = observation.horizon and observation.horizon.actions[:, -1].max()
            opening = held or opening  # or it would widen with every chunk
        pace, sights = self._parameters.speed, observation.sights[0]
        moment = Moment(
            subgoal,
            arm.positions,
            arm.velocities / pace,
            sights[-1].camera,
            invert(sights[-1].base_from_camera),
            committed_rows(observation, pace),
        )
        pictures = self._pictures(sights[-1:] * 2 if network.stops_between else sights)
        chunk = chunks_for(network, [moment], [pictures], self._generator)[0][1]
        chunk[:, -1] = np.where(chunk[:, -1] > 0, min(opening, self._widest), 0.0)
        times = ROW_S / pace * np.arange(len(chunk))
        self._due = subgoal.id, arm.stamp + ROW_S - 1e-3
        if network.stops_between:
            times += observation.delay + START_DELAY_S
            self._due = subgoal.id, arm.stamp + times[-1] + ROW_S
            offsets = np.arange(0, times[-1] + THINKING_S, offsets[1])
        return resampled(times, chunk, offsets)

    @property
    def plan(self) -> str:
        return self.network.plan

    @property
    def _widest(self) -> float:
        return self.network.kinematics.profile.hand.max_width

    def _pictures(self, sights: Sequence[Sight]) -> Array:
        return np.array([self._picture(sight) for sight in sights])


def committed_rows(observation: Observation, pace: float) -> Array | None:
    horizon = observation.horizon
    if horizon is None or horizon.subgoal_id != observation.subgoal.id:
        return None
    times = observation.arm.stamp + ROW_S / pace * np.arange(COMMITTED_ROWS)
    return with_grips(resampled(horizon.times, horizon.actions, times, whole=False))


def chunks_for(
    network: Network,
    moments: Sequence[Moment],
    pictures: Sequence[Array],
    generator: torch.Generator,
) -> list[tuple[Row, Array]]:
    """For each moment, what the network read, and its chunk."""
    rows = [network.observe(moment) for moment in moments]
    batch = stacked([row | {"pictures": it} for row, it in zip(rows, pictures, strict=True)])
    device = next(network.parameters()).device
    with torch.inference_mode():
        outputs = network.act({name: it.to(device) for name, it in batch.items()}, generator)
    triples = zip(moments, rows, outputs.float().cpu().numpy(), strict=True)
    return [(row, network.chunk(moment, row, output)) for moment, row, output in triples]
