"""Limits on what is really sent, the strict driver that judges it, and `graphcot smooth`."""

import json
from dataclasses import replace

import numpy as np
import pytest
import ruckig
from builders import graphcot
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcot_ros.control.interpolator import Interpolator, reference_of
from graphcot_ros.control.motion import TICK_S, Motion
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.pipeline.smoothing import read_stream, smooth
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.driver import StrictDriver, Trajectory
from graphcot_ros.sim.limits import violations_in


@pytest.mark.parametrize(
    "offsets",
    [
        [-9.0],  # position
        np.arange(9) * 0.003,  # velocity
        np.arange(9) ** 2 * 6e-6,  # acceleration
        [0, 0, 0, 3e-6, 0, 0, 0],  # jerk
        [0, np.nan],
    ],
)
def test_the_judge_of_limits_catches_each_kind(kinematics, profile, offsets):
    assert violations_in([profile.home] * 5, kinematics.limits) == 0
    assert violations_in([profile.home + offset for offset in offsets], kinematics.limits) > 0


@settings(max_examples=30)
@given(
    st.integers(0, 2**31),
    st.sampled_from([8e-5, 0.01, 0.5, 6.0]),
    st.sampled_from(["fr3", "panda", "gen3"]),
)
def test_no_horizon_can_break_a_limit(seed, wildness, robot):
    random, limits = np.random.default_rng(seed), joint_limits(load_profile(robot))
    start = random.uniform(limits.lower, limits.upper)
    interpolator, motion, commands = Interpolator(limits), Motion.resting(0, start), [start] * 3
    for tick in range(3000):
        if tick < 2000 and tick % 10 == 0 and random.random() < 0.15:
            noise = wildness * (random.normal(size=8) + random.normal(size=(16, 8)) / 9)
            wild = ActionChunk(tick * TICK_S, 0.05, np.append(commands[-1], 0) + noise, 1, 0)
            planned = (
                interpolator.following(motion, tick + 10, wild.stamp, reference_of(wild))
                if random.random() < 0.8
                else interpolator.braking(motion, tick + 10)
            )
            motion = planned or motion
        commands.append(motion.at(tick))
    assert violations_in(commands, limits) == 0
    assert np.array_equal(commands[-1], commands[-2])
    assert np.abs(commands[-1] - start).max() > min(wildness, 0.1) / 20


def wave(profile, times):
    return profile.home + 0.3 * (1 - np.cos(2 * times))[:, None]


def test_a_smooth_stream_is_tracked_closely_without_stopping_at_its_points(profile):
    times = np.arange(0, 3.2, 0.05)
    commands = smooth(times, wave(profile, times), profile)[:3000]
    assert np.abs(commands - wave(profile, TICK_S * np.arange(3000))).max() < 0.001
    assert np.diff(commands[400:1100, 0]).min() / TICK_S > 0.4


def test_an_error_inside_ruckig_leaves_a_motion_that_ends_at_rest(kinematics, profile):
    class Broken:
        def calculate(self, *_):
            raise ruckig.RuckigError("no solution")

    interpolator, away = Interpolator(kinematics.limits), lambda at: wave(profile, at + 0.3)
    motion = interpolator.following(Motion.resting(0, profile.home), 10, 0.01, away)
    interpolator._solver = Broken()
    assert interpolator.following(motion, 60, 0.06, away) is None
    assert interpolator.braking(motion, 60) is None
    assert motion.knot_at(60)[1].any() and not motion.knots[-1, 1:].any()


@pytest.mark.parametrize(
    ("edit", "fault"),
    [
        (lambda t: t, None),
        (lambda t: replace(t, joints=t.joints[::-1], points=t.points[:, :, ::-1]), None),
        (lambda t: replace(t, joints=("a", *t.joints[1:])), "joints"),
        (lambda t: replace(t, points=t.points + np.array([[0], [0.1], [0]])), "last velocity"),
        (lambda t: replace(t, times=t.times[::-1]), "do not increase"),
        (lambda t: replace(t, stamp=0.1), "in the past"),
        (lambda t: replace(t, stamp=0.9), "violation"),  # joined halfway, which is a jump
        (lambda t: replace(t, times=t.times / 4), "discontinuity"),
    ],
)
def test_the_stand_in_rejects_and_faults_as_the_real_driver_does(profile, edit, fault):
    driver, ends = StrictDriver(profile, profile.home), np.zeros((2, 3, 7))
    ends[:, 0] = profile.home, profile.home + 0.1
    for tick in range(995, 1600):
        driver.tick(tick * TICK_S)
        driver.judge(trips=True)
        if tick == 1000:
            driver.on_trajectory(edit(Trajectory(0.0, profile.joints, np.array([0, 0.5]), ends)))
    assert fault in driver.faults[0] if fault else not driver.faults
    assert np.allclose(driver.desired[0], ends[1, 0]) == (fault is None)


def stream_text(profile):
    times = 5 + np.arange(0, 1, 1 / 15)
    rows = np.column_stack([times, wave(profile, times - 5)]).round(6).tolist()
    return "".join(",".join(map(str, row)) + "\n" for row in [("t", *profile.joints), *rows])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n,,,\r\n",
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: "\n".join(", ".join(line.split(",")[::-1]) for line in text.splitlines()),
    ],
)
def test_a_stream_reads_the_same_however_it_was_saved(profile, tmp_path, saved):
    (clean := tmp_path / "clean.csv").write_text(stream_text(profile))
    (other := tmp_path / "关节 1.csv").write_bytes(saved(stream_text(profile)).encode())
    for first, second in zip(read_stream(clean, profile), read_stream(other, profile), strict=True):
        assert np.array_equal(first, second)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: "", "needs one column each for t"),
        (lambda text: text.replace("fr3_joint3", "joint3"), "fr3_joint3"),
        (lambda text: text.replace("5.2,", "nan,"), "row 4 .* not one number"),
        (lambda text: text.replace("5.2,", "5.0,"), "row 4 .* back in time"),
        (lambda text: text.replace("-2.356194", "-135"), "radians"),
    ],
)
def test_a_bad_stream_is_refused_with_its_cause(profile, tmp_path, edit, cause):
    (path := tmp_path / "stream.csv").write_text(edit(stream_text(profile)))
    with pytest.raises(BadInputError, match=cause):
        read_stream(path, profile)


def test_smooth_writes_commands_that_keep_the_limits_as_they_are_written(kinematics, tmp_path):
    (path := tmp_path / "stream.csv").write_text(stream_text(kinematics.profile))
    result = graphcot("smooth", path, "--robot", "fr3", "--out", tmp_path / "out.csv", "--json")
    times, commands = read_stream(tmp_path / "out.csv", kinematics.profile)
    assert json.loads(result.stdout)["commands"] == len(times) > 900
    assert times[0] == 5 and np.allclose(np.diff(times), TICK_S)
    assert violations_in(commands, kinematics.limits) == 0
    assert graphcot("smooth", path, "--out", path).returncode == 2
