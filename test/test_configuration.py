import os
import subprocess
import sys

import pytest
from builders import graphcot

from graphcot_ros.calibration.file import Calibration, read_calibration, write_calibration
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import profile_path, write_atomically
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import load_profile

CALIBRATION = """\
parameters:
  calibration_type: eye_in_hand
  robot_base_frame: base
  robot_effector_frame: hand
  tracking_base_frame: camera
transform:
  translation: {x: 1, y: np.float64(-0.25), z: 1e-2}
  rotation: {x: 0, y: 0, z: 0.0, w: 0.999}
"""


@pytest.mark.parametrize(
    "content",
    [
        CALIBRATION.encode(),
        CALIBRATION.replace("\n", "\r\n").encode("utf-8-sig"),
        CALIBRATION.encode("utf-16"),
    ],
)
def test_a_calibration_reads_as_people_save_it_and_as_we_write_it(tmp_path, content):
    path = tmp_path / "标定 1.calib"
    path.write_bytes(content)
    expected = Calibration("eye_in_hand", "hand", "camera", (1, -0.25, 0.01), (0, 0, 0, 1))
    assert read_calibration(path) == expected
    write_calibration(path, expected)
    assert read_calibration(path) == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("w: 0.999", "w: 0", "length 0"),
        ("x: 1,", "x: 450,", "in metres"),
        ("z: 1e-2", "z: .nan", "translation.z"),
        ("z: 1e-2", "z: far", "'far'"),
        ("eye_in_hand", "eye_on_hand", "did you mean"),
        ("  tracking_base_frame: camera\n", "", "lacks parameters.tracking_base_frame"),
        ("transform:", "transform: [", "not YAML"),
        (CALIBRATION, "", "holds no"),
    ],
)
def test_a_bad_calibration_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "c.calib").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(BadInputError, match=cause):
        read_calibration(tmp_path / "c.calib")


def with_file(tmp_path, content):
    (tmp_path / "p.yaml").write_text(content)
    return resolve_parameters(parse_arguments(["seed:=4", f"params_file:={tmp_path}/p.yaml"]))


def test_a_parameter_file_reaches_its_nodes(tmp_path):
    content = (
        "/graphcot/policy: {ros__parameters: {rate_hz: 15}}\n/**: {ros__parameters: {rate_hz: 10}}"
    )
    parameters = with_file(tmp_path, content)
    assert (parameters.policy.rate_hz, parameters.scene_graph.rate_hz) == (15.0, 10.0)
    assert parameters.simulator.seed == 4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("controller: {ros__parameters: {watchdog: 1}}", "did you mean 'watchdog_s'"),
        ("controler: {ros__parameters: {watchdog_s: 1}}", "did you mean 'controller'"),
        ("policy: {ros__parameters: {delay_s: 1}}\npolicy: {}", "'policy' comes twice on line 2"),
        ("scene_graph: {ros__parameters: {keep_out: 0 0 0 1 1}}", "no box"),
        ("controller: {watchdog_s: 1}", "ros__parameters"),
        ("controller: {ros__parameters: {watchdog_s: .nan}}", "from 0.3 to 2"),
        ("planner: {ros__parameters: {attempts: 1.5}}", "whole number"),
    ],
)
def test_a_bad_parameter_file_names_its_fault(tmp_path, content, cause):
    with pytest.raises(BadInputError, match=cause):
        with_file(tmp_path, content)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["demo", "  "], "is empty"),
        (["demo", "mug " * 200], "shorten it to 500"),
        (["demo", "--model", "/no/such/model"], "set 'model'"),
        (["demo", "--backend", "unity"], "use mujoco"),
        (["demo", "--video", "/no/such/folder/a.mp4"], "another --video"),
        (["up", "sede:=3"], "did you mean 'seed'"),
        (["up", "keep_out:=0 0 0 1 1 1", "keep_out:=1 1 1 2 2 2"], "given twice"),
        (["up", "backend:=real"], "calibrate live"),
        (["up", "seed=3"], "name:=value"),
        (["up", "domain_id:=0"], "from 1 to 101"),
        (["up", "calibration:=/no/such.calib"], "calibration:=FILE"),
        (["eval", "--seeds", "9:3"], "A:B"),
        (["eval", "--suite", "basik"], "did you mean 'basic'"),
        (["dance"], "--help"),
    ],
)
def test_bad_input_gets_one_sentence_and_status_2(tmp_path, arguments, cause):
    result = graphcot(*arguments, cwd=tmp_path)
    assert result.returncode == 2 and cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.38,", "79,", "radians"),
        ("0.147", "147", "metres"),
        ("palm_span: 0.155", "palm_span: 155", "metres"),
        ("joint_2,", "joint_1,", "twice"),
        ("[0.8, 0.6,", "[0.6, 0.6,", "rise or to fall"),
        ("max_jerk: [1000, ", "max_jerk: [", "6 values"),
        ("marker:", "markers:", "markers"),
        ("base_link\njoints", "base\njoints", "Unknown link"),
        ("version: 1", "version: 2", "upgrade"),
    ],
)
def test_a_bad_robot_profile_names_its_fault(tmp_path, old, new, cause):
    text = profile_path("robot", "gen3").read_text()
    (path := tmp_path / "arm.yaml").write_text(text.replace(old, new))
    with pytest.raises(BadInputError, match=cause):
        joint_limits(load_profile(str(path)))


def test_a_real_arm_is_cautious_by_default_whatever_its_camera_profile_says(tmp_path):
    (path := tmp_path / "c.calib").write_text(CALIBRATION)
    words = ["backend:=real", f"calibration:={path}"]
    real = resolve_parameters(parse_arguments(words))
    assert real.planner.confirm and real.calibration.require_check and real.simulator is None
    assert (real.controller.speed, real.controller.output) == (0.3, "trajectory")
    (camera := tmp_path / "camera.yaml").write_text("require_check: false")
    with pytest.raises(BadInputError, match="require_check"):
        resolve_parameters(parse_arguments([*words, f"camera:={camera}"]))


def test_writing_follows_a_link_and_spares_what_is_no_file(tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "file")
    write_atomically(link, b"new")
    assert link.is_symlink() and (tmp_path / "file").read_bytes() == b"new"
    os.mkfifo(pipe := tmp_path / "pipe")
    with pytest.raises(OSError, match="not a regular file"):
        write_atomically(pipe, b"")
    assert len(list(tmp_path.iterdir())) == 3


def test_the_launch_file_needs_only_what_a_ros_installation_has():
    code = (
        "import sys, numpy.random, yaml\n"
        "before = set(sys.modules)\n"
        "from graphcot_ros.pipeline import arguments, node_graph\n"
        "node_graph.node_specs(arguments.resolve_parameters(arguments.LaunchArguments()))\n"
        "new = {name.split('.')[0] for name in set(sys.modules) - before}\n"
        "print(*new - sys.stdlib_module_names - {'numpy'})"
    )
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert output.stdout.split() == ["graphcot_ros"]
