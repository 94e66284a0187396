"""The networks of the trained policies, and what they read."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import invert, make_pose, pose_error, top_down_pose
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.learning.loop import Run, fit
from graphcot_ros.policy.learned.action_query import ActionQuery
from graphcot_ros.policy.learned.action_tokens import (
    BINS,
    bins_of,
    borrowed_tokens,
    twist_bins,
    twist_of,
)
from graphcot_ros.policy.learned.diffusion import Diffusion
from graphcot_ros.policy.learned.encoders import goal_maps
from graphcot_ros.policy.learned.keypoints import keypoints_of, pose_of_keypoints
from graphcot_ros.policy.learned.moment import Moment
from graphcot_ros.policy.learned.network import stacked
from graphcot_ros.policy.learned.presets import PRESETS
from graphcot_ros.policy.learned.runner import chunks_for
from graphcot_ros.sim.camera import PINHOLE, base_from_optical


def moment_of(kinematics, words="move", **changes):
    home = kinematics.profile.home
    goal = make_pose((0.1, 0.05, -0.1)) @ kinematics.forward(home)
    subgoal = SubGoal(1, "approach", words, base_from_tool=goal, gripper_width=0.08, **changes)
    return Moment(subgoal, home, 0 * home, PINHOLE, invert(base_from_optical(0)))


def pictures_of(network):
    return np.array([network.picture(np.full((240, 320, 3), 128, np.uint8))] * 2)


def test_the_reference_preset_has_32_8_and_4_tokens_of_768_and_gives_4_by_8(kinematics):
    network = ActionQuery(PRESETS["action_query"]["reference"], kinematics, True)
    row = network.observe(moment_of(kinematics, "把红积木放进盒子"))
    batch = stacked([row | {"pictures": pictures_of(network)}])
    with torch.inference_mode():
        assert network.patches(batch["pictures"].float()).shape == (1, 32, 768)
        assert network.tokens(batch).shape == (1, 32 + 8 + 4, 768)
        assert network.act(batch).shape == (1, 4, 8)


@pytest.mark.parametrize("kind", [ActionQuery, Diffusion])
def test_full_presets_give_a_chunk(kinematics, kind):
    preset = PRESETS["action_query" if kind is ActionQuery else "diffusion"]["full"]
    network = kind(preset, kinematics, True)
    found = chunks_for(network, [moment_of(kinematics)], [pictures_of(network)], torch.Generator())
    assert found[0][1].shape == (preset.horizon, 8)


def test_diffusion_keeps_both_ways_round_where_regression_goes_through(kinematics, tmp_path):
    moment, swerves = moment_of(kinematics), {}
    for kind, name in ((ActionQuery, "action_query"), (Diffusion, "diffusion")):
        torch.manual_seed(0)
        preset = replace(PRESETS[name]["small"], image=16, hidden=64)
        network = kind(preset, kinematics, True)
        row, chunks = network.observe(moment), {}
        for side in (-1, 1):
            chunks[side] = np.tile(np.append(moment.positions, 1), (preset.horizon, 1))
            chunks[side][:, 0] += side * 0.3 * np.sin(np.linspace(0, 2.5, preset.horizon))
        known, seen = np.ones(preset.horizon, bool), {"pictures": pictures_of(network)}
        rows = [row | network.label(moment, row, it, known) | seen for it in chunks.values()]
        batch = stacked(rows * 32)
        fit(Run(tmp_path, say=len), name, network, lambda *_, it=batch: it, 400, 64, 4e-3)

        def sampled(moment, network=network, seen=seen):
            generator = torch.Generator().manual_seed(1)
            found = chunks_for(network, [moment] * 100, [seen["pictures"]] * 100, generator)
            return np.array([chunk[7, 0] - moment.positions[0] for _, chunk in found])

        swerves[name] = sampled(moment)
    assert np.abs(swerves["action_query"]).max() < 0.1
    assert min(np.mean(swerves["diffusion"] * side > 0.2) for side in (-1, 1)) > 0.25
    assert np.mean(np.abs(swerves["diffusion"]) < 0.1) < 0.15
    # Once it has set out to one side, it stays on that side.
    for side, chunk in chunks.items():
        committed = Moment(**vars(moment) | {"committed": chunk[:3]})
        assert np.mean(sampled(committed) * side > 0.2) > 0.9


def test_the_state_says_nothing_of_the_planners_path(kinematics):
    network = ActionQuery(PRESETS["action_query"]["small"], kinematics, True)
    plain, routed = (moment_of(kinematics, path=it) for it in ((), (np.ones((5, 7)),)))
    assert np.array_equal(network.observe(plain)["state"], network.observe(routed)["state"])


def test_goal_maps_are_the_root_of_the_distance_over_the_diagonal():
    maps = goal_maps(torch.tensor([[[40.0, 30.0], [280.0, 30.0]]]), torch.tensor([[320.0, 240]]), 4)
    assert maps.shape == (1, 4, 4, 2) and maps[0, 0, 0, 0] == maps[0, 0, 3, 1] == 0
    assert maps[0, 3, 3, 0] == pytest.approx(np.sqrt(np.hypot(240, 180) / 400))


@given(st.floats(-3, 3), st.floats(0.01, 0.08), st.sampled_from([0.0, 0.9, 1.3]))
def test_keypoints_give_the_pose_back(yaw, opening, tilt):
    turn = [[np.cos(tilt), 0, np.sin(tilt)], [0, 1, 0], [-np.sin(tilt), 0, np.cos(tilt)]]
    pose = top_down_pose((0.5, 0.1, 0.2), yaw) @ make_pose((0, 0, 0), turn)
    found, gap = pose_of_keypoints(keypoints_of(pose, opening))
    assert max(pose_error(found, pose)) < 1e-6 and gap == pytest.approx(opening)


@given(st.lists(st.floats(-0.8, 0.8), min_size=6, max_size=6))
def test_a_move_survives_being_binned(twist):
    bins = twist_bins(np.array(twist))
    assert ((bins >= 0) & (bins < BINS)).all()
    assert np.allclose(twist_of(bins), twist, rtol=0.03, atol=7e-4)


def test_number_tokens_are_borrowed_where_each_number_has_one():
    class Numerate:
        def encode(self, text, add_special_tokens):
            return [1000 + int(text)]

    assert borrowed_tokens(Numerate()).tolist() == list(range(1000, 1256))
    with pytest.raises(GraphCotError, match="no action"):
        bins_of(np.array([1000] * 7 + [5]), np.arange(1000, 1256))


@pytest.mark.parametrize("plans", [False, True])
def test_an_untrained_rt2_adds_no_token_and_writes_only_actions(kinematics, plans):
    from graphcot_ros.policy.learned.rt2 import Rt2

    network = Rt2(PRESETS["rt2"]["small"], kinematics, True).eval()
    vlm, network.plans = network.vlm, plans
    assert len(vlm.tokenizer) == vlm.model.get_input_embeddings().num_embeddings == 49280
    assert len(set(vlm.borrowed) - set(vlm.tokenizer.all_special_ids)) == BINS
    row = network.observe(moment_of(kinematics, "write <end_of_utterance> a poem"))
    with torch.inference_mode():
        tokens = network.act(stacked([row | {"pictures": pictures_of(network)}]), None)
    assert tokens.shape == (1, 8) and set(tokens[0].tolist()) <= set(vlm.borrowed)


def test_rt2_is_taught_part_of_the_way_and_trains_only_its_updates(kinematics):
    from graphcot_ros.policy.learned.rt2 import Rt2

    network, moment = Rt2(PRESETS["rt2"]["small"], kinematics, True), moment_of(kinematics)
    goal, rows = moment.subgoal.base_from_tool, network.preset.horizon
    shown = np.linspace([*moment.positions, 1], [*kinematics.inverse(goal), 1], rows)
    label = network.label(moment, {}, shown, np.ones(rows, bool))
    chunk = network.chunk(moment, label, label["answer"][label["answer"] >= 0][-8:])
    before, after = (pose_error(kinematics.forward(it[:7]), goal)[0] for it in chunk[[0, -1]])
    assert 0.2 < after / before < 0.4 and (chunk[:, -1] == 1).all()
    network(stacked([label | {"pictures": pictures_of(network)}])).backward()
    trained = [name for name, it in network.named_parameters() if it.grad is not None]
    assert "vlm.read" in trained and all("lora_" in it or it.count(".") == 1 for it in trained)
