"""Solving, the check and the watch. The arm is set to each pose, and the camera really looks."""

import contextlib
import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from builders import graphcot, lockstep
from hypothesis import given, settings
from hypothesis import strategies as st
from rigs import BASE, Camera
from scipy.spatial.transform import Rotation

from graphcot_ros.calibration.file import Calibration, read_calibration, write_calibration
from graphcot_ros.calibration.markers import BOARD_SQUARES, board
from graphcot_ros.calibration.samples import Sample, read_samples, write_samples
from graphcot_ros.calibration.solving import Pairs, solve
from graphcot_ros.calibration.stage import Calibrator
from graphcot_ros.core.errors import BadInputError, UnreachableError
from graphcot_ros.core.geometry import invert, make_pose, pose_error, quaternion_of
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.sim import shapes
from graphcot_ros.sim.camera import BODY_FROM_OPTICAL
from graphcot_ros.sim.layout import Scene, SceneObject
from graphcot_ros.sim.objects import ObjectModel
from graphcot_ros.sim.scenes import make_scene

HAND = "fr3_hand"
ON_WRIST = make_pose((0.1, 0.01, 0.03), Rotation.from_euler("z", np.pi / 2).as_matrix())


def turn(*degrees):
    return make_pose((0, 0, 0), Rotation.from_rotvec(degrees, degrees=True).as_matrix())


def drawn_samples(seed, wrist, oriented=True, spread=(25, 25, 25), noise=0.0005):
    random = np.random.default_rng(seed)
    camera, marker = (
        make_pose(random.uniform(-0.5, 0.5, 3), Rotation.random(rng=random).as_matrix())
        for _ in range(2)
    )
    samples = []
    for _ in range(20):
        hand = make_pose(random.uniform(0.2, 0.6, 3)) @ turn(*random.normal(0, spread))
        seen = invert(camera) @ (invert(hand) if wrist else hand) @ marker
        samples.append(Sample(hand, make_pose(random.normal(0, noise, 3)) @ seen, oriented))
    return camera, samples


@settings(max_examples=8)
@given(st.integers(0, 2**31), st.booleans(), st.booleans())
def test_solving_finds_the_camera_within_its_uncertainty_in_any_order(seed, wrist, oriented):
    camera, samples = drawn_samples(seed, wrist, oriented)
    solution = solve(Pairs.of(samples, wrist))
    assert pose_error(solution.camera, camera)[0] < 4 * solution.sigma_m < 0.008
    assert np.array_equal(solve(Pairs.of(samples[::-1], wrist)).camera, solution.camera)


@pytest.mark.parametrize("spread", [(0, 0, 0), (0, 0, 40)])
def test_poses_that_turn_about_one_axis_at_most_are_refused(spread):
    with pytest.raises(BadInputError, match="degenerate"):
        solve(Pairs.of(drawn_samples(0, True, spread=spread)[1], True))


def test_solving_and_checking_need_only_a_terminal_and_keep_the_old_file(tmp_path):
    camera, samples = drawn_samples(1, wrist=True)
    write_samples(path := tmp_path / "样本 1.yaml", samples)
    (out := tmp_path / "hand.calib").write_text("earlier")
    result = graphcot("calibrate", "solve", path, "--mount", "wrist", "--out", out, "--json")
    report = json.loads(result.stdout)
    assert report["passed"] and np.allclose(report["transform"], camera, atol=0.003)
    assert (tmp_path / "hand.calib.old").read_text() == "earlier"
    assert graphcot("calibrate", "check", path, "--calibration", out).returncode == 0
    saved = read_calibration(out)
    write_calibration(out, replace(saved, translation=np.add(saved.translation, 0.02).tolist()))
    result = graphcot("calibrate", "check", path, "--calibration", out, "--json")
    assert result.returncode == 1 and json.loads(result.stdout)["likely_cause"] == "mount"
    write_samples(path, drawn_samples(1, wrist=True, noise=0.004)[1])
    before = out.read_bytes()
    assert graphcot("calibrate", "solve", path, "--mount", "wrist", "--out", out).returncode == 1
    assert out.read_bytes() == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda pose: pose.T, "no rigid pose"),
        (lambda pose: pose @ np.diag([1, 1, -1, 1]), "no rigid pose"),
        (lambda pose: make_pose(1000 * pose[:3, 3], pose[:3, :3]), "in metres"),
        (lambda pose: pose[:3], "not 16 numbers"),
    ],
)
def test_a_bad_sample_is_named(tmp_path, edit, cause):
    samples = drawn_samples(1, wrist=True)[1]
    samples[2] = replace(samples[2], base_from_effector=edit(samples[2].base_from_effector))
    write_samples(tmp_path / "s.yaml", samples)
    with pytest.raises(BadInputError, match=f"sample 3 .* {cause}"):
        read_samples(tmp_path / "s.yaml")


def marker_scene(marker):
    if marker == "ball":
        arc = np.linspace(0, np.pi, 25)
        mesh = shapes.lathe(0.02 * np.column_stack([np.sin(arc), 1 - np.cos(arc)]))
        part = shapes.Part(mesh, np.array([255.0, 122, 13]))
    else:
        picture = board(0.03).generateImage((100 * (BOARD_SQUARES[0] + 1), 600), marginSize=50)
        mesh = shapes.panel((0, 0, 0.004), (0, -0.12, 0), (0.09, 0, 0))
        part = shapes.Part(mesh, cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB), 0.0)
    model = ObjectModel([part], [shapes.upright("box", (0.01, 0.01, 0.001), 0.001)], 0.01)
    return Scene(0, (SceneObject(marker, "", model, make_pose((0.45, 0, 0))),))


class Bench:
    """A calibrator whose file is off by `error`, in the camera's own frame."""

    def __init__(self, camera, kinematics, path, error=None, wrist=False, **parameters):
        self.camera, self.kinematics, self.path, self.wrist = camera, kinematics, path, wrist
        self.mount, self.depth_scale = ON_WRIST if wrist else camera.pose, 1.0
        self.write(self.mount if error is None else self.mount @ error)
        self.calibrator = Calibrator(CalibrationParameters(file=str(path), **parameters))
        self.calibrator.mounting.hear([Transform(None, "camera_link", "camera", BODY_FROM_OPTICAL)])

    def write(self, pose):
        kind, parent = ("eye_in_hand", HAND) if self.wrist else ("eye_on_base", BASE)
        place = pose[:3, 3].tolist(), quaternion_of(pose).tolist()
        write_calibration(self.path, Calibration(kind, parent, "camera", *place))

    def look(self, times=1):
        world = self.camera.world
        for _ in range(times):
            world.step()
            self.calibrator.mounting.hear(world.link_transforms())
            hand = world.body_pose(world.model.body(HAND).id)
            frame = self.camera.film(hand @ self.mount if self.wrist else self.mount)
            self.calibrator.on_frame(replace(frame, depth=frame.depth * self.depth_scale))
        return self.calibrator.status

    def check(self):
        calibrator, world = self.calibrator, self.camera.world
        self.look()
        assert calibrator.start_check() == ""
        while self.look().checking:
            if (visit := calibrator.visit) and not visit.done:
                visit.done = True
                try:
                    world.data.qpos[:7] = positions = self.kinematics.inverse(visit.pose)
                    world.command_arm(positions)
                except UnreachableError:
                    visit.skipped = True
        return calibrator.status


@pytest.fixture
def bench(kinematics, tmp_path):
    with contextlib.ExitStack() as stack:

        def make(error=None, wrist=False, seed=0, **parameters):
            scene = (
                marker_scene(parameters.get("marker", "ball"))
                if wrist
                else make_scene("demo", seed)
            )
            camera = Camera(scene)
            stack.enter_context(contextlib.closing(camera.renderer))
            return Bench(camera, kinematics, tmp_path / "c.calib", error, wrist, **parameters)

        yield make


@pytest.mark.parametrize(
    "mount", [{}, {"wrist": True}, {"wrist": True, "marker": "charuco"}], ids=str
)
@pytest.mark.parametrize("error", [None, make_pose((0.008, 0, 0)), turn(0, 0, 1), turn(1, 0, 0)])
def test_the_check_passes_a_good_camera_only_and_its_samples_solve(bench, mount, error):
    rig = bench(error, **mount)
    status = rig.check()
    assert status.valid == (error is None), status.message
    assert ("mount" in status.message) == rig.calibrator.alarm == (error is not None)
    found = solve(Pairs.of(rig.calibrator.samples, rig.wrist)).camera
    assert pose_error(found, rig.mount)[0] < 0.002


def test_the_check_tells_a_depth_bias_and_a_loose_marker_from_the_mount(bench):
    rig = bench()
    rig.depth_scale = 1.015
    assert "a depth bias" in rig.check().message
    rig.depth_scale = 1.0
    ball = rig.camera.world.model.geom("graphcot_marker")
    ball.pos += (0.005, 0.007, 0)
    assert "cause is the marker" in rig.check().message


def test_nothing_runs_unchecked_and_a_changed_file_needs_a_new_check(bench):
    rig = bench(require_check=True)
    assert "/graphcot/check_calibration" in rig.look(3).message and rig.calibrator.visit is None
    assert not rig.look().valid and rig.check().valid
    rig.write(rig.mount @ make_pose((0.001, 0, 0)))
    rig.calibrator.reload()
    assert not rig.look().valid and rig.check().valid


def test_a_calibration_that_is_inverted_tilted_or_published_twice_refuses_to_start(bench):
    rig = bench()
    with pytest.raises(BadInputError, match="inverted"):
        bench(invert(rig.mount) @ invert(rig.mount)).look(3)
    with pytest.raises(BadInputError, match="tilted by"):
        bench(turn(0, 0, 7)).look(3)
    elsewhere = rig.mount @ make_pose((0.01, 0, 0)) @ invert(BODY_FROM_OPTICAL)
    rig.calibrator.mounting.hear([Transform(None, BASE, "camera_link", elsewhere)])
    with pytest.raises(BadInputError, match="already publishes"):
        rig.look()


def test_a_wrist_calibration_that_hangs_on_the_base_refuses_to_start(bench):
    rig = bench(wrist=True)
    rig.calibrator.calibration = replace(rig.calibrator.calibration, parent_frame=BASE)
    with pytest.raises(BadInputError, match="not on the arm"):
        rig.look()


def test_the_optical_frame_gets_no_second_parent(bench):
    rig = bench()
    assert rig.look().valid
    [published] = rig.calibrator.mounting.published
    assert (published.parent, published.child) == (BASE, "camera_link")
    assert np.allclose(published.parent_from_child @ BODY_FROM_OPTICAL, rig.mount)


@pytest.mark.parametrize(
    "bump",
    [
        lambda pose: pose @ turn(0.7, 0, 0),
        lambda pose: pose @ turn(25, 0, 0),
        lambda pose: make_pose((0, 0.008, 0)) @ pose,
        lambda pose: make_pose((0, 0.2, 0)) @ pose,
        lambda pose: make_pose(pose[:3, 3], (turn(0, 0, 20) @ pose)[:3, :3]),
    ],
    ids=["tilt", "great tilt", "slide", "great slide", "great pan"],
)
@pytest.mark.parametrize("seed", [0, 1, 7])
def test_a_bumped_camera_is_noticed(bench, bump, seed):
    rig = bench(seed=seed)
    assert rig.look(8).valid
    rig.mount = bump(rig.mount)
    assert "bumped" in rig.look(4).message and not rig.look(8).valid


def test_dimmer_light_is_no_bump_and_a_covered_camera_blocks_only_meanwhile(bench):
    rig = bench()
    rig.look(4)
    rig.camera.world.model.light_diffuse[:] *= 0.3
    assert rig.look(5).valid
    rig.depth_scale = 0.05
    assert "covered" in rig.look(3).message
    rig.depth_scale = 1.0
    assert rig.look().valid


def test_a_check_that_finds_no_marker_blocks_tasks(bench):
    status = bench(ball_hue_deg=300.0).check()
    assert not status.valid and "seen at 0 poses" in status.message


def test_a_file_that_changes_to_nonsense_moves_nothing_even_for_a_check(bench):
    rig = bench()
    rig.look()
    rig.write(invert(rig.mount))
    rig.calibrator.reload()
    assert rig.calibrator.start_check()
    rig.look(3)
    assert "inverted" in rig.calibrator.start_check()


def test_a_word_between_two_poses_ends_the_check(models):
    with lockstep(models) as session:
        session.calibrator.start_check()
        while not session.planner.task or session.planner.busy or session.planner.task.skipped:
            session.wait(0.05)
        session.instruct("stop")
        before = session.world.arm_state().positions
        session.wait(2.5)
        assert np.allclose(session.world.arm_state().positions, before, atol=0.005)
        assert "did not finish" in session.calibrator.outcome


def test_the_arm_tours_for_the_check_and_a_failed_check_blocks_tasks(models, bench):
    rig = bench(make_pose((0, 0.008, 0)))
    saved = replace(read_calibration(rig.path), camera_frame="camera_color_optical_frame")
    write_calibration(rig.path, saved)
    with lockstep(models, launch=[f"calibration:={rig.path}"]) as session:
        assert not session.check_calibration()
        assert not any(
            each.contacts and min(np.ravel(each.contacts)) < -1 for each in session.truth()
        )
        outcome = session.execute("pick up the block")
        assert outcome.status == "refused" and "mount" in outcome.reply
