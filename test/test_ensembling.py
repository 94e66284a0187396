import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import top_down_pose
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.policy.ensembling import TemporalEnsembler
from graphcot_ros.policy.stage import PolicyStage


def constant(stamp, value, subgoal_id=1):
    return ActionChunk(stamp, 0.05, np.full((4, 8), float(value)), subgoal_id, 0)


@given(st.permutations([0, 1, 2]), st.sampled_from([0.01, 0.5]))
def test_weights_are_acts_with_the_oldest_first_in_any_order_of_arrival(order, decay):
    ensembler, values = TemporalEnsembler(decay), np.array([1.0, 2.0, 4.0])
    for index in order:
        horizon = ensembler.add(constant(0.05 * index, values[index]))
    for step, first in enumerate((0, 0, 1, 2)):  # the oldest chunk that covers each step
        weights = np.exp(-decay * np.arange(3 - first))
        assert horizon.actions[step, 0] == pytest.approx(weights @ values[first:] / weights.sum())


@given(st.lists(st.floats(0.01, 0.1), min_size=1, max_size=8))
def test_chunks_are_aligned_by_target_time(gaps):
    ensembler = TemporalEnsembler(0.01)
    for stamp in np.cumsum(gaps):
        times = stamp + 0.05 * np.arange(16)
        horizon = ensembler.add(ActionChunk(stamp, 0.05, np.tile(3 * times[:, None], 8), 1, 0))
    assert np.allclose(horizon.actions[:, 0], 3 * horizon.times)


def test_neither_the_gripper_nor_two_subgoals_are_averaged():
    ensembler = TemporalEnsembler(0.01)
    ensembler.add(constant(0.0, 0.08))
    assert (ensembler.add(constant(0.05, 0.0)).actions[:, -1] == 0).all()
    assert (ensembler.add(constant(0.1, 5, subgoal_id=2)).actions == 5).all()


def test_the_stage_gives_overlapping_chunks_until_the_planner_goes_silent(profile):
    stage = PolicyStage(PolicyParameters())
    goal = SubGoal(1, "approach", base_from_tool=top_down_pose((0.5, 0, 0.2), -np.pi / 2))
    stage.on_subgoal(goal, 0.0)
    outputs = []
    for now in (0.0, 0.05, 0.9):
        stage.arm = ArmState(now, profile.home, np.zeros(7), 0.08)
        outputs.append(stage.step(now))
    (first, _), (second, _), silence = outputs
    assert first.actions.shape == (16, 8) and np.ptp(first.actions[:, 1]) > 0.05
    assert np.allclose(first.actions[1:], second.actions[:-1])
    assert silence is None and "planner" in stage.problem
