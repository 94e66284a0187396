"""The shipped weights in closed loop, and what guards against a policy or its checkpoint."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from builders import assert_clean, episode, graphcot, lockstep, suite_episode

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import make_pose
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.resources import share_directory
from graphcot_ros.policy.geometric import GeometricPolicy
from graphcot_ros.policy.learned.guide import Guide
from graphcot_ros.policy.stage import PolicyStage

WEIGHTS = share_directory() / "weights"
TASK = "put the red mug in the box"


@pytest.fixture
def no_fallback(monkeypatch):
    monkeypatch.setattr(
        GeometricPolicy, "predict", lambda *_: pytest.fail("the geometric policy ran")
    )


def test_the_shipped_weights_are_small_and_say_how_they_were_trained():
    assert sum(path.stat().st_size for path in WEIGHTS.rglob("*.*")) < 30e6
    for policy in ("action_query", "diffusion", "ghost"):
        card = json.loads((WEIGHTS / policy / "policy.json").read_bytes())
        assert card["training"]["command"].startswith(f"graphcot train policy {policy} ")


@pytest.mark.parametrize(
    ("policy", "launch"),
    [("action_query", ()), ("diffusion", ("speed:=0.5",)), ("ghost", ())],
)
def test_a_shipped_policy_does_a_task_by_itself(models, no_fallback, policy, launch):
    with lockstep(models, "basic", 10, launch=(f"policy:={policy}", *launch)) as session:
        assert_clean(suite_episode(session, "basic"))


def test_ghosts_high_level_never_reads_the_planners_pose(models, no_fallback, monkeypatch):
    aimed = Guide.aimed

    def misled(guide, observation):
        subgoal = observation.subgoal
        if subgoal.skill.startswith("find_"):
            subgoal = replace(subgoal, base_from_tool=np.full((4, 4), np.nan))
        return aimed(guide, replace(observation, subgoal=subgoal))

    monkeypatch.setattr(Guide, "aimed", misled)
    with lockstep(models, "basic", 11, launch=("policy:=ghost",)) as session:
        assert_clean(suite_episode(session, "basic"))


@pytest.mark.parametrize("step", ["find_grasp", "find_place"])
def test_a_high_level_that_aims_elsewhere_touches_and_drops_nothing(models, monkeypatch, step):
    choose = Guide._choose

    def astray(guide, sights, subgoal, arm):
        pose, opening = choose(guide, sights, subgoal, arm)
        if subgoal.skill == step == "find_grasp":
            pose[:2, 3] = session.world.scene.objects[2].xy  # the blue mug
        return make_pose((0, 0, 0.2 * (subgoal.skill == step == "find_place"))) @ pose, opening

    monkeypatch.setattr(Guide, "_choose", astray)
    with lockstep(models, launch=("policy:=ghost",), attempts=1) as session:
        result = episode(session, TASK)
        assert not result.outcome.success
        assert result.score.collisions == result.score.wrong_object == 0
        assert (session.world.arm_state().gripper_width < 0.02) == (step == "find_place")


def test_the_graph_still_refuses_and_asks_and_unlearnt_skills_are_refused(models):
    with lockstep(models, launch=("policy:=ghost",)) as session:
        assert session.execute("pick up the scissors").status == "refused"
        assert "not trained for" in session.execute("hand me the red mug").reply
        assert session.execute("put the mug in the box").status == "question"
        assert np.allclose(
            session.world.arm_state().positions, session.world.profile.home, atol=1e-3
        )


def test_a_policy_without_new_frames_rests_and_says_why(models):
    with lockstep(models, launch=("policy:=action_query",)) as session:
        session._show = lambda sight: None
        session.instruct(TASK)
        session.wait(2)
        assert "no new frame" in session.policy.problem and session.world.arm_state().at_rest


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"version": 1', '"version": 9', "version 9"),
        ('"policy": "diffusion"', '"policy": "ghost"', "is of ghost"),
        ("fr3_joint", "xarm_joint", "for the arm"),
        ('"hidden": 320', '"hidden": 64', "do not fit"),
        ('"rig"', '"rug"', "damaged"),
    ],
)
def test_a_foreign_or_damaged_checkpoint_is_refused_by_name(tmp_path, old, new, cause):
    card = shutil.copytree(WEIGHTS / "diffusion", tmp_path / "other") / "policy.json"
    card.write_text(card.read_text().replace(old, new))
    with pytest.raises(BadInputError, match=cause):
        PolicyStage(PolicyParameters(policy="diffusion", checkpoint=str(card.parent)))


def test_a_checkpoint_for_another_camera_moves_nothing(models, tmp_path):
    card = shutil.copytree(WEIGHTS / "action_query", tmp_path / "other") / "policy.json"
    card.write_text(card.read_text().replace('"width": 320', '"width": 424'))
    with lockstep(models, launch=("policy:=action_query", f"checkpoint:={card.parent}")) as session:
        session.instruct(TASK)
        session.wait(1)
        assert "camera of 424×240" in session.policy.problem
        assert np.allclose(
            session.world.arm_state().positions, session.world.profile.home, atol=1e-3
        )


@pytest.mark.parametrize("policy", ["diffusion", "lerobot"])
def test_a_pickle_is_never_loaded(tmp_path, policy):
    (tmp_path / "pytorch_model.bin").write_bytes(b"cos\nsystem\n(S'touch loaded'\ntR.")
    result = graphcot("eval", "--policy", policy, "--checkpoint", tmp_path, cwd=tmp_path)
    assert result.returncode == 2 and "Pickles" in result.stderr
    assert not (tmp_path / "loaded").exists()
