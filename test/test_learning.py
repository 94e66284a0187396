"""Collecting and training, through the command line."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import safetensors.numpy
from bags import recording
from builders import GRAPHCOT, episode, graphcot, lockstep
from PIL import Image

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import top_down_pose
from graphcot_ros.core.parameters import SIGLIP_MODEL
from graphcot_ros.core.resources import share_directory
from graphcot_ros.learning.dataset import Dataset
from graphcot_ros.learning.examples import errand_stretches
from graphcot_ros.learning.hands import HandFile, grip_events
from graphcot_ros.perception.adapter import adapted
from graphcot_ros.policy.learned.keypoints import keypoints_of
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.sim.objects import KINDS

SEEDS = "100001:100003"
LEROBOT = os.environ.get("LEROBOT_PYTHON")
# Ray and torchrun listen on every address, so they get a network of their own.
ALONE = ["unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def can_be_alone():
    return shutil.which("unshare") and not subprocess.run([*ALONE, "true"], check=False).returncode


needs_own_network = pytest.mark.skipif(not can_be_alone(), reason="needs unshare and ip")


@pytest.fixture(scope="module")
def shown(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "我的 demos"
    result = graphcot("collect", "--seeds", SEEDS, "--out", folder, "--json")
    assert json.loads(result.stdout)["episodes"] == 2, result.stderr
    return folder


def training(shown, out, *more, policy="action_query"):
    words = ["train", "policy", policy, "--data", shown, "--out", out, "--json", *more]
    return [str(each) for each in words]


def weights_in(folder):
    found = safetensors.numpy.load_file(folder / "imitated" / "model.safetensors")
    return np.concatenate([found[name].ravel() for name in sorted(found)]).astype(float)


def test_a_demonstration_is_cut_where_the_gripper_closes_and_opens(shown, kinematics):
    first = next(iter(Dataset(shown)))
    assert len(list(first.films[0].colors())) == len(first.states) == len(first.actions)
    assert np.abs(first.actions - first.states)[:, :-1].max() < 0.1
    grasp, place, home = errand_stretches(first)
    assert grasp.subgoal.words == "pick up the red block" and home.subgoal.skill == "home"
    assert place.subgoal.words.startswith("put it in the ")
    for stretch in (grasp, place):
        assert stretch.subgoal.reached(kinematics.forward(first.arm(stretch.event).positions))


def test_collecting_again_adds_only_what_is_missing(shown):
    result = graphcot("collect", "--seeds", SEEDS, "--out", shown, "--json")
    assert json.loads(result.stdout) | {"dataset": ""} == {
        "dataset": "",
        "episodes": 2,
        "added": 0,
        "skipped": 0,
    }


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("meta/info.json", "v3.0", "v2.1", "LeRobot's v2.1"),
        ("graphcot/dataset.json", '"version":1', '"version":7', "version 7"),
        ("graphcot/dataset.json", "fr3_joint", "xarm_joint", "for the arm fr3 (xarm_joint1"),
        ("graphcot/dataset.json", '"width":320', '"width":424', "camera of 424×240"),
        ("graphcot/episode-000001/steps.json", "{", "[", "Episode 1"),
    ],
)
def test_a_foreign_or_damaged_dataset_is_refused_by_name(shown, tmp_path, file, old, new, cause):
    other = shutil.copytree(shown, tmp_path / "other")
    (other / file).write_text((other / file).read_text().replace(old, new))
    result = graphcot(
        "train", "policy", "diffusion", "--data", shown, other, "--out", tmp_path / "out"
    )
    assert result.returncode == 2 and cause in result.stderr, result.stderr


def test_a_folder_that_holds_something_else_is_left_alone(shown, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for words in (["collect", "--out", tmp_path], training(shown, tmp_path)):
        assert graphcot(*words).returncode == 2
    assert [each.name for each in tmp_path.iterdir()] == ["notes.txt"]


def test_a_bag_becomes_a_demonstration_that_trains_beside_simulated_ones(models, shown, tmp_path):
    with recording(models, bag := tmp_path / "run", "speed:=0.7") as session:
        assert session.execute("pick up the scissors").status == "refused"
        assert episode(session, "put the red mug in the box").score.success
    for added in (1, 0):
        result = graphcot("collect", bag, "--out", tmp_path / "real", "--json")
        assert json.loads(result.stdout)["added"] == added, result.stderr
    (found,) = Dataset(tmp_path / "real")
    assert (found.task, found.pace) == ("put the red mug in the box", 0.7)
    assert np.abs(np.gradient(found.states[:, :-1], 0.1, axis=0) - found.velocities).max() < 0.2
    assert next(errand_stretches(found)).subgoal.words == "pick up the red mug"
    mixed = graphcot(
        *training(shown, tmp_path / "out", "--steps", 3, "--data", shown, tmp_path / "real")
    )
    assert json.loads(mixed.stdout)["demonstrations"] == 3, mixed.stderr


def test_training_resumes_after_a_kill_to_the_same_weights(shown, tmp_path):
    often = "from graphcot_ros.learning import loop; loop.REPORT_S = 0.2; "
    often += "import graphcot_ros.cli.__main__"
    words = training(shown, tmp_path / "killed", "--steps", 60, "--batch", 32)
    with subprocess.Popen(
        [sys.executable, "-P", "-c", often, *words], stderr=subprocess.DEVNULL
    ) as process:
        while not (tmp_path / "killed" / "imitation_loss.png").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    resumed = graphcot(*words)
    assert "resuming after step" in resumed.stderr and resumed.returncode == 0
    whole = graphcot(*training(shown, tmp_path / "whole", "--steps", 60, "--batch", 32))
    assert np.array_equal(weights_in(tmp_path / "killed"), weights_in(tmp_path / "whole"))
    phase = json.loads(whole.stdout)["reinforcement"]
    assert phase["kept"] <= (phase["after"]["reward"] > phase["before"]["reward"])
    final, imitated = (
        (tmp_path / "whole" / it / "model.safetensors").read_bytes() for it in ("", "imitated")
    )
    assert (final != imitated) == phase["kept"]
    assert graphcot(*words).returncode == 2  # a finished one is not overwritten


@needs_own_network
def test_two_torchrun_workers_train_what_one_does(shown, tmp_path):
    def words(name, steps=20):
        return training(shown, tmp_path / name, "--steps", steps, "--batch", 16, policy="diffusion")

    torchrun = [sys.executable, "-P", "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    command = [
        *ALONE,
        *torchrun,
        "--master-addr",
        "127.0.0.1",
        "-m",
        "graphcot_ros.cli",
        *words("two"),
    ]
    subprocess.run(command, check=True, timeout=400, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    assert graphcot(*words("one")).returncode == graphcot(*words("none", 0)).returncode == 0
    one, two, none = (weights_in(tmp_path / name) for name in ("one", "two", "none"))
    assert np.abs(one - two).mean() < 0.05 * np.abs(one - none).mean()


@needs_own_network
def test_two_ray_workers_collect_what_one_process_does(shown, tmp_path):
    cluster = (
        "import ray, subprocess, sys; "
        "node = ray.init(num_cpus=2, include_dashboard=False, _node_ip_address='127.0.0.1'); "
        "sys.exit(subprocess.call([*sys.argv[1:], '--cluster', node['gcs_address']]))"
    )
    words = [*GRAPHCOT, "collect", "--seeds", SEEDS, "--out", tmp_path / "spread"]
    local = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    subprocess.run(
        [*ALONE, sys.executable, "-c", cluster, *words],
        check=True,
        timeout=400,
        env=os.environ | local,
    )
    for here, there in zip(Dataset(shown), Dataset(tmp_path / "spread"), strict=True):
        assert here.task == there.task and np.allclose(here.actions, there.actions, atol=1e-4)


@pytest.mark.skipif(not LEROBOT, reason="needs LEROBOT_PYTHON, a Python that has LeRobot")
@pytest.mark.parametrize("kind", ["act", "diffusion"])
def test_lerobot_loads_the_dataset_and_its_checkpoint_drives_the_arm(models, shown, tmp_path, kind):
    peer = [LEROBOT, "-P", share_directory() / "benchmarks" / "lerobot_peer.py"]
    printed = subprocess.check_output([*peer, "save", shown, kind, tmp_path / "policy"])
    found, ours = json.loads(printed.splitlines()[-1]), list(Dataset(shown))
    assert found["frames"] == sum(len(each.states) for each in ours)
    assert found["task"] == ours[-1].task
    assert np.allclose(np.reshape(found["state"], (-1, 8))[-1], ours[-1].states[-1])
    launch = ("policy:=lerobot", f"checkpoint:={tmp_path / 'policy'}", f"lerobot_python:={LEROBOT}")
    with lockstep(models, launch=launch) as session:
        session.instruct("put the red mug in the box")
        horizons = []
        session.controller.on_horizon = lambda horizon, _: horizons.append(horizon)
        session.wait(0.2)
    assert horizons[-1].actions.shape[1] == 8 and np.isfinite(horizons[-1].actions).all()
    assert len(horizons[-1].actions) > 10 and not session.policy.problem


def test_a_hand_is_cut_where_its_fingers_close_and_open():
    gaps = np.interp(np.arange(100), [0, 30, 40, 70, 80], [0.09, 0.09, 0.05, 0.05, 0.08])
    closes, opens = grip_events(gaps + np.random.default_rng(0).normal(0, 0.0005, 100))
    assert abs(closes - 30) <= 1 and abs(opens - 70) <= 1


def test_hand_tracks_train_the_high_level_and_a_bad_line_is_named(shown, tmp_path):
    hands = tmp_path / "hands"
    assert graphcot("collect", "--hands", "--seeds", "1:3", "--out", hands).returncode == 0
    text = (hands / "hands.jsonl").read_text()
    (hands / "hands.jsonl").write_bytes(("\ufeff" + text + "\n").replace("\n", "\r\n").encode())
    count = sum(len(subgoals) for _, subgoals in HandFile(hands))
    result = graphcot(
        *training(shown, tmp_path / "out", "--steps", 2, "--hands", hands, policy="ghost")
    )
    high = json.loads(result.stdout)["high_level"]
    assert count >= 4 and high["subgoals"] == count + 4 and high["simulated_hands"]
    line = json.loads(text.splitlines()[0])
    line["tracks"][0]["keypoints"] = [
        keypoints_of(top_down_pose((0.5, 0, 0), 0), 0.08).tolist()
    ] * 3
    (hands / "hands.jsonl").write_text(text + json.dumps(line))
    with pytest.raises(BadInputError, match=r"Line 3 .* close or open 0 times"):
        list(HandFile(hands))


def test_an_adapter_learns_a_name_of_your_own(models, tmp_path):
    from graphcot_ros.learning.perception_training import staged
    from graphcot_ros.scene.box import Box
    from graphcot_ros.scene.graph import Node

    def photo(shade):
        rings = np.hypot(*np.mgrid[-100:100, -100:100])
        pixels = np.where(rings[..., None] % 30 < 15, (shade, 20, 160, 255), (20, shade, 60, 255))
        return np.uint8(pixels * (rings[..., None] < 85))

    (folder := tmp_path / "objects" / "Zorblet").mkdir(parents=True)
    for shade in (170, 190, 210, 230):
        Image.fromarray(photo(shade)).save(folder / f"{shade}.PNG")
    options = (
        "--objects",
        folder.parent,
        "--scenes",
        "1:5",
        "--out",
        tmp_path / "adapter",
        "--json",
    )
    figures = json.loads(graphcot("train", "perception", *options).stdout)
    assert figures["before"]["yours"] < 0.5 < figures["after"]["yours"]
    crops = [staged(photo(200), np.random.default_rng(5)), np.full((99, 99, 3), 140, np.uint8)]
    box = Box(np.zeros(3), np.ones(3))
    own, other = (Node(1, box, embedding=it) for it in models.siglip.embed_images(crops))
    meaning = Meaning(adapted(models.siglip.embed_text, str(tmp_path / "adapter"), SIGLIP_MODEL))
    assert models.meaning.phrase_fit("zorblet", own) < 0.5 < meaning.phrase_fit("zorblet", own)
    assert meaning.phrase_fit("zorblet", other) < 0.2
    with pytest.raises(BadInputError, match="is for the model siglip2"):
        adapted(models.siglip.embed_text, str(tmp_path / "adapter"), "another/model")


def test_language_samples_include_absent_and_ambiguous_objects_and_the_result_loads(tmp_path):
    options = ("--samples", 20, "--judged", 1, "--steps", 2, "--out", tmp_path / "model", "--json")
    result = graphcot("train", "language", *options)
    assert json.loads(result.stdout)["samples"].keys() == {"planned", "question", "refused"}
    samples = (tmp_path / "model" / "samples.jsonl").read_text()
    assert "not found in the current scene" in samples and any(it in samples for it in KINDS)
    scene = share_directory() / "benchmarks" / "cases" / "tuned_1" / "office.json"
    options = ("--scene", scene, "--language-model", tmp_path / "model", "--language-timeout-s", 2)
    assert graphcot("plan", "pick up the pen", *options).returncode == 0
