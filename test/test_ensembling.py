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


def constant(stamp, value, subgoal_id=1, steps=4):
    return ActionChunk(stamp, 0.05, np.full((steps, 8), float(value)), subgoal_id, 0)


@given(st.permutations([0, 1, 2]), st.sampled_from([0.01, 0.5]))
def test_weights_are_acts_with_the_oldest_first_in_any_order_of_arrival(order, decay):
    ensembler, values = TemporalEnsembler(decay), np.array([0.01, 0.02, 0.04])
    for index in order:
        horizon = ensembler.add(constant(0.05 * index, values[index]), 0.1)
    for step, first in enumerate((0, 0, 1, 2)):  # the oldest chunk that covers each step
        weights = np.exp(-decay * np.arange(3 - first))
        assert horizon.actions[step, 0] == pytest.approx(weights @ values[first:] / weights.sum())


@given(st.lists(st.tuples(st.floats(0.01, 0.1), st.floats(0, 0.5)), min_size=1, max_size=8))
def test_late_chunks_are_aligned_by_observation_time_and_not_by_arrival(gaps_and_delays):
    ensembler, (gaps, delays) = TemporalEnsembler(0.01), np.transpose(gaps_and_delays)
    for arrival, stamp in sorted(zip(np.cumsum(gaps) + delays, np.cumsum(gaps), strict=True)):
        times = stamp + 0.05 * np.arange(25)
        chunk = ActionChunk(stamp, 0.05, np.tile(3 * times[:, None], 8), 1, 0)
        horizon = ensembler.add(chunk, arrival)
        assert np.allclose(horizon.actions[:, 0], 3 * horizon.times)


def test_agreeing_chunks_are_really_averaged():
    random, ensembler = np.random.default_rng(0), TemporalEnsembler(0.01)
    noise = random.normal(0, 0.01, 60)
    blended = [
        ensembler.add(constant(0.05 * i, each, steps=25), 0.05 * i).actions[1, 0]
        for i, each in enumerate(noise)
    ]
    assert np.std(blended[25:]) < np.std(noise) / 3


def test_the_gripper_is_never_half_closed():
    ensembler = TemporalEnsembler(0.01)
    ensembler.add(constant(0.0, 0.08), 0.0)
    assert (ensembler.add(constant(0.05, 0.0), 0.05).actions[:, -1] == 0).all()


@pytest.mark.parametrize(("value", "subgoal_id"), [(-0.15, 1), (0.1, 2)])
def test_another_way_round_or_another_subgoal_is_faded_over_to_and_not_averaged(value, subgoal_id):
    ensembler = TemporalEnsembler(0.01)
    for step in range(5):
        ensembler.add(constant(0.05 * step, 0.15, steps=25), 0.05 * step)
    joint = ensembler.add(constant(0.25, value, subgoal_id, 25), 0.25).actions[:, 0]
    assert joint[:2] == pytest.approx(0.15) and joint[-5:] == pytest.approx(value)
    assert (np.diff(joint) <= 1e-12).all() and np.abs(np.diff(joint, 2)).max() / 0.05**2 < 3.1


def test_the_stage_gives_overlapping_chunks_and_none_once_idle(profile):
    stage = PolicyStage(PolicyParameters())
    goal = SubGoal(1, "approach", base_from_tool=top_down_pose((0.5, 0, 0.2), -np.pi / 2))
    outputs = []
    for now, subgoal in ((0.0, goal), (0.05, goal), (0.1, SubGoal(2))):
        stage.arm = ArmState(now, profile.home, np.zeros(7), 0.08)
        stage.on_subgoal(subgoal)
        outputs.append(stage.step())
    ([first], _), ([second], _), (chunks, horizon) = outputs
    assert first.actions.shape == (25, 8) and np.ptp(first.actions[:, 1]) > 0.05
    assert np.allclose(first.actions[1:], second.actions[:-1])
    assert not chunks and not len(horizon.actions)
