from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcot_ros.control.interpolator import TICK_S, Interpolator
from graphcot_ros.control.stage import Controller
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import ControllerParameters
from graphcot_ros.core.status import CalibrationStatus
from graphcot_ros.sim.truth import LimitMonitor


def violations(limits, commands):
    monitor = LimitMonitor(limits)
    for command in commands:
        monitor.add(command)
    return monitor.violations()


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
    assert violations(kinematics.limits, [profile.home] * 5) == 0
    assert violations(kinematics.limits, [profile.home + offset for offset in offsets]) > 0


@settings(max_examples=40)
@given(st.integers(0, 2**31), st.sampled_from([8e-5, 0.01, 0.5, 6.0]))
def test_no_horizon_can_break_a_limit(kinematics, seed, wildness):
    random, limits = np.random.default_rng(seed), kinematics.limits
    start = random.uniform(limits.lower, limits.upper)
    interpolator, commands = Interpolator(limits, start), [start] * 3
    for tick in range(3000):
        if tick < 2400 and random.random() < 0.004:
            targets = commands[-1] + wildness * (
                random.normal(size=7) + random.normal(size=(16, 7)) / 9
            )
            interpolator.follow(tick * TICK_S + 0.05 * np.arange(16), targets)
        elif tick == 2400 or random.random() < 0.001:
            interpolator.brake()
        commands.append(np.array(interpolator.tick(tick * TICK_S)))
    assert violations(limits, commands) == 0
    assert not interpolator.moving and np.array_equal(commands[-1], commands[-2])


def test_a_smooth_horizon_is_tracked_closely(kinematics, profile):
    def reference(t):
        return profile.home + 0.3 * (1 - np.cos(2 * np.atleast_1d(t)))[:, None]

    interpolator, times = Interpolator(kinematics.limits, profile.home), np.arange(0, 4, 0.05)
    interpolator.follow(times, reference(times))
    commands = [interpolator.tick(tick * TICK_S) for tick in range(3000)]
    assert np.abs(commands - reference(TICK_S * np.arange(1, 3001))).max() < 0.001


class Rig:
    """A controller, an arm that follows it exactly, and a policy that turns joint 1."""

    def __init__(self, calibrated=True):
        self.controller = Controller(ControllerParameters())
        self.home = self.controller.profile.home
        self.commands, self.ticks = [self.home] * 3, 0
        if calibrated:
            self.controller.on_calibration(CalibrationStatus(True, ""))

    @property
    def status(self):
        return self.controller.status(self.ticks * TICK_S)

    @property
    def at_rest(self):
        return np.array_equal(self.commands[-1], self.commands[-20])

    def run(self, seconds, edit=lambda horizon: horizon, arm=lambda state: state):
        for _ in range(round(seconds / TICK_S)):
            now, here = self.ticks * TICK_S, np.array(self.commands[-1])
            if self.ticks % 10 == 0 and (state := arm(ArmState(now, here, np.zeros(7), 0.0))):
                self.controller.on_arm_state(state, now)
            if self.ticks % 50 == 0:
                actions = np.tile(np.append(here, 0.01), (16, 1))
                actions[:, 0] += 0.025 * np.arange(16)
                if horizon := edit(ActionChunk(now, 0.05, actions, 1, 0)):
                    self.controller.on_horizon(horizon, now)
            self.commands.append(self.controller.tick(now))
            self.ticks += 1


def test_nothing_moves_without_a_calibration():
    rig = Rig(calibrated=False)
    rig.run(0.5)
    assert np.array_equal(rig.commands[-1], rig.home) and "calibration" in rig.status.waiting_for


def test_silence_while_idle_is_no_fault():
    rig = Rig()
    rig.run(0.5)
    rig.run(0.1, lambda horizon: replace(horizon, actions=np.empty((0, 8))))
    rig.run(2, lambda horizon: None)
    assert rig.at_rest and not rig.status.stop_reason


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"edit": lambda h: None}, "watchdog: nothing usable on /graphcot/horizon"),
        ({"edit": lambda h: replace(h, stamp=0.0)}, "watchdog"),
        ({"edit": lambda h: replace(h, actions=h.actions * np.nan)}, "not a number"),
        ({"edit": lambda h: replace(h, actions=h.actions[:, :5])}, "8 values"),
        ({"edit": lambda h: replace(h, actions=h.actions + 1)}, "jumps"),
        ({"edit": lambda h: replace(h, period=0.0)}, "period"),
        ({"edit": lambda h: replace(h, stamp=1e9)}, "future"),
        ({"arm": lambda s: None}, "watchdog: nothing on /joint_states"),
        ({"arm": lambda s: replace(s, stamp=s.stamp + 50)}, "clock jumped"),
        ({"arm": lambda s: replace(s, positions=s.positions + 0.4)}, "away from its command"),
    ],
)
def test_a_fault_brings_a_controlled_stop_with_its_reason(kinematics, fault, reason):
    rig = Rig()
    rig.run(0.6)
    assert not rig.at_rest
    rig.run(0.9, **fault)
    assert rig.at_rest and reason in rig.status.stop_reason
    assert rig.controller.gripper_width == 0.01
    assert violations(kinematics.limits, rig.commands) == 0


def test_after_stop_and_resume_only_new_work_moves_the_arm():
    rig = Rig()
    rig.run(0.6)
    rig.controller.stop("asked")
    assert rig.controller.resume() == "the arm is still braking"
    rig.run(0.4, lambda horizon: replace(horizon, stop_epoch=1))
    assert rig.at_rest and rig.controller.resume() == ""
    rig.run(0.4)
    assert rig.at_rest
    rig.run(0.4, lambda horizon: replace(horizon, stop_epoch=1))
    assert not rig.at_rest
