"""The controller stage, between a policy that a test can spoil and the strict driver."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from graphcot_ros.control.motion import TICK_S
from graphcot_ros.control.stage import Controller
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import make_pose
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.obstacles import KEEP_OUT, UNEXPLAINED, Obstacles, solid
from graphcot_ros.core.parameters import OUTPUTS, ControllerParameters
from graphcot_ros.core.status import CalibrationStatus
from graphcot_ros.core.subgoal import KEEP_GRIP, Held, SubGoal
from graphcot_ros.robot.clearance import Clearance
from graphcot_ros.robot.description import urdf_text
from graphcot_ros.robot.joint_states import JointStates
from graphcot_ros.sim.driver import StrictDriver, Trajectory

both_outputs = pytest.mark.parametrize("output", OUTPUTS)


def same(value):
    return value


class Rig:
    """A controller, an arm that follows its driver exactly, and a policy that turns one joint."""

    def __init__(self, output="stream", calibrated=True, joint=0):
        self.controller = Controller(ControllerParameters(output=output))
        self.profile, self.streams, self.joint = self.controller.profile, output == "stream", joint
        self.driver = StrictDriver(self.profile, self.profile.home)
        self.subgoal, self.obstacles = SubGoal(1, "carry", gripper_width=0.01), Obstacles()
        self.positions, self.ticks, self.alive = [self.profile.home] * 30, 1000, True
        self.calibration = CalibrationStatus(True, "") if calibrated else None
        self.run(0.7, policy=lambda horizon: None)  # a trajectory controller is taken over first
        self.send()

    @property
    def now(self):
        return self.ticks * TICK_S

    @property
    def status(self):
        return self.controller.status(self.now)

    @property
    def at_rest(self):
        return np.array_equal(self.positions[-1], self.positions[-20])

    def send(self, **changes):
        """A new sub-goal, which the policy pursues from where the arm is."""
        self.subgoal = replace(self.subgoal, id=self.subgoal.id + 1, **changes)
        self.origin, self.began = self.positions[-1], self.now

    def run(self, seconds, policy=same, arm=same, planner=same, camera=same):
        for _ in range(round(seconds / TICK_S)):
            if self.alive:
                self._feed(policy, arm, planner, camera)
                self._drive()
            if not self.streams:
                self.driver.tick(self.now)
            self.positions.append(self.driver.desired[0])
            self.ticks += 1
        self.driver.judge(trips=True)

    def _feed(self, policy, arm, planner, camera):
        controller, now, subgoal = self.controller, self.now, self.subgoal
        if self.ticks % 20 == 0 and (state := arm(ArmState(now, self.positions[-1], *_STILL))):
            controller.on_arm_state(state, now)
        if self.ticks % 50:
            return
        if self.calibration:
            controller.on_calibration(self.calibration, now)
        if obstacles := camera(replace(self.obstacles, stamp=now)):
            controller.on_obstacles(obstacles, now)
        if planner(subgoal):
            controller.on_subgoal(subgoal, now)
        actions = np.empty((0, 8))
        if subgoal.id > 1:
            actions = np.tile(np.append(self.origin, 0.01), (25, 1))
            actions[:, self.joint] += 0.5 * (now - self.began + 0.05 * np.arange(25))
        horizon = ActionChunk(now, 0.05, actions, subgoal.id, subgoal.stop_epoch)
        if horizon := policy(horizon) if subgoal.id > 1 else horizon:
            controller.on_horizon(horizon, now)

    def _drive(self):
        controller = self.controller
        proposal = self.ticks % 10 == 0 and controller.propose(self.now)
        if proposal and (motion := controller.commit(proposal, self.now)) and not self.streams:
            joints = self.profile.joints
            self.driver.on_trajectory(
                Trajectory(motion.start * TICK_S, joints, motion.offsets, motion.knots)
            )
        if self.streams and (command := controller.tick(self.now)) is not None:
            self.driver.on_positions(command)


_STILL = np.zeros(7), 0.0


def test_no_policy_opens_fingers_that_are_to_hold():
    rig = Rig()
    rig.run(0.1)
    assert rig.controller.gripper_width == 0.01
    rig.send(gripper_width=0.0)
    rig.run(0.2, policy=lambda it: replace(it, actions=it.actions * [*[1] * 7, 0]))
    rig.run(0.2)
    assert rig.controller.gripper_width == 0 and not rig.at_rest


def test_nothing_moves_without_a_calibration():
    rig = Rig(calibrated=False)
    rig.run(0.5)
    assert np.array_equal(rig.positions[-1], rig.profile.home)
    assert "calibration" in rig.status.uncalibrated


@pytest.mark.parametrize(
    ("calibration", "reason"),
    [(CalibrationStatus(False, "bumped"), "bumped"), (None, "nothing on")],
)
def test_a_calibration_that_fails_or_falls_silent_in_mid_motion_stops_the_arm(calibration, reason):
    rig = Rig()
    rig.run(0.3)
    rig.calibration = calibration
    rig.run(3.5)
    assert rig.at_rest and reason in rig.status.stop_reason


def test_obstacles_from_a_camera_that_lags_count_for_nothing():
    rig = Rig()
    rig.run(0.5)
    rig.run(0.7, camera=lambda obstacles: replace(obstacles, stamp=obstacles.stamp - 1.5))
    assert rig.at_rest and "/graphcot/obstacles" in rig.status.hold.reason


def test_another_robots_description_is_waited_out():
    rig = Rig()
    rig.controller.on_description('<robot name="camera"/>')
    assert "/robot_description" in rig.status.waiting_for
    rig.controller.on_description(urdf_text(rig.profile))
    assert not rig.status.waiting_for


@pytest.mark.parametrize("stopped", [False, True])
def test_a_trajectory_controller_that_was_restarted_a_little_off_is_taken_over_gently(stopped):
    rig = Rig("trajectory")
    rig.run(0.5)
    rig.send(skill="idle")
    if stopped:
        rig.controller.stop("asked")
    rig.run(0.5 if stopped else 2.5, policy=lambda h: replace(h, actions=np.empty((0, 8))))
    rig.driver.recover(rig.positions[-1] + 0.03)
    rig.run(0.1, policy=lambda horizon: None)
    assert rig.controller.resume(rig.now) == ""
    for seconds in (0.2, 0.7, 0.7):  # the second comes in the middle of it
        rig.send(skill="carry", stop_epoch=int(stopped))
        rig.run(seconds)
    assert not rig.at_rest and not rig.driver.faults


def test_silence_while_idle_is_no_fault():
    rig = Rig()
    rig.run(0.5)
    rig.send(skill="idle")
    rig.run(0.1, policy=lambda horizon: replace(horizon, actions=np.empty((0, 8))))
    rig.run(2, policy=lambda horizon: None)
    assert rig.at_rest and not rig.status.stop_reason


@both_outputs
def test_each_new_plan_carries_on_from_the_last_without_a_stutter(output):
    rig = Rig(output)
    rig.run(2)
    assert np.abs(np.diff(rig.positions[-1300:], axis=0)[:, 0] / TICK_S - 0.5).max() < 0.01
    assert not rig.driver.faults


@both_outputs
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"policy": lambda h: None}, "watchdog: nothing usable on /graphcot/horizon"),
        ({"policy": lambda h: replace(h, stamp=0.0)}, "watchdog"),
        ({"policy": lambda h: replace(h, stamp=2.3, actions=h.actions[:2])}, "ran dry"),
        ({"policy": lambda h: replace(h, actions=h.actions * np.nan)}, "not a number"),
        ({"policy": lambda h: replace(h, actions=h.actions[:, :5])}, "8 values"),
        ({"policy": lambda h: replace(h, actions=h.actions + 1)}, "jumps"),
        ({"policy": lambda h: replace(h, period=0.0)}, "period"),
        ({"policy": lambda h: replace(h, stamp=1e9)}, "future"),
        ({"arm": lambda s: None}, "watchdog: nothing usable on /joint_states"),
        ({"arm": lambda s: replace(s, positions=s.positions + 0.4)}, "away from its command"),
        ({"arm": lambda s: replace(s, efforts=np.full(7, 11.5))}, "fr3_joint5 strains"),
    ],
)
def test_a_fault_brings_a_controlled_stop_that_only_resume_clears(output, fault, reason):
    rig = Rig(output)
    rig.run(0.6)
    assert not rig.at_rest
    rig.run(0.8, **fault)
    assert rig.at_rest and reason in rig.status.stop_reason
    rig.send(stop_epoch=rig.status.stop_epoch)
    rig.run(0.3)
    assert rig.at_rest and rig.controller.gripper_width == 0.01 and not rig.driver.faults


def test_a_clock_jump_stops_the_arm():
    rig = Rig()
    rig.run(0.6)
    rig.run(0.6, arm=lambda state: replace(state, stamp=state.stamp + 50))
    assert rig.at_rest and "clock jumped" in rig.status.stop_reason and not rig.driver.faults


@both_outputs
def test_a_bag_played_beside_the_arm_stops_it_until_that_ends(output):
    rig, turns = Rig(output), itertools.count()
    rig.run(0.6)

    def mixed(state):
        played = replace(state, stamp=state.stamp - 50, positions=state.positions + 1)
        return played if next(turns) % 2 else state

    rig.run(2, arm=mixed)
    assert rig.at_rest and "two clocks" in rig.controller.resume(rig.now)
    rig.run(4)
    assert not rig.controller.resume(rig.now) and not rig.driver.faults


@pytest.mark.parametrize("dead", ["planner", "camera", "policy", "controller"])
def test_whichever_node_dies_the_arm_comes_to_rest_within_its_limits(dead):
    rig = Rig("trajectory")
    rig.run(0.6)
    rig.alive = dead != "controller"
    rig.run(0.6, **{dead: lambda _: None} if rig.alive else {})
    assert rig.at_rest and not rig.driver.faults


@both_outputs
def test_a_late_step_breaks_no_limit(output):
    rig, random = Rig(output), np.random.default_rng(0)
    for _ in range(15):
        rig.alive = True
        rig.run(0.2)
        rig.alive = False
        rig.run(random.uniform(0, 0.03 if rig.streams else 0.2))
    assert rig.positions[-1][0] > 0.3 and not rig.driver.faults


@both_outputs
def test_after_stop_and_resume_only_new_work_moves_the_arm(output):
    rig = Rig(output)
    rig.run(0.6)
    rig.controller.stop("asked")
    assert rig.controller.resume(rig.now) == "the arm is still braking"
    rig.run(0.4)
    assert rig.at_rest and rig.controller.resume(rig.now) == ""
    rig.run(0.4)
    assert rig.at_rest
    rig.send(stop_epoch=1)
    rig.run(0.4)
    assert not rig.at_rest and not rig.driver.faults


@both_outputs
def test_after_a_reflex_it_resumes_from_where_the_arm_was_guided_to(output):
    rig = Rig(output)
    rig.run(0.6)
    rig.driver.fault = "cartesian_reflex"
    rig.controller.on_driver("the arm reports cartesian_reflex")
    rig.run(0.5)
    assert "cartesian_reflex" in rig.status.stop_reason
    assert "cartesian_reflex" in rig.controller.resume(rig.now)
    rig.driver.recover(guided := rig.profile.home - 0.2)
    rig.controller.on_driver("")
    rig.run(0.1)
    assert rig.controller.resume(rig.now) == ""
    for _ in range(2):
        rig.send(stop_epoch=1)
        rig.run(0.6)
    assert rig.positions[-1][0] > guided[0] + 0.2 and not rig.driver.faults
    assert np.allclose(rig.positions[-1][1:], guided[1:], atol=1e-3)


def test_a_new_controller_gives_the_gripper_no_command_until_a_task_does():
    rig = Rig()
    rig.send(gripper_width=KEEP_GRIP)
    rig.run(0.5)
    assert not rig.at_rest and rig.controller.gripper_width is None


@both_outputs
@pytest.mark.parametrize("owner", [KEEP_OUT, UNEXPLAINED, 7])
def test_the_guard_keeps_a_blind_policy_and_its_braking_tail_out_of_obstacles(output, owner):
    rig = Rig(output)
    rig.obstacles = Obstacles(0.0, np.array([solid(owner, (0.1, 0.42, 0.5), (0.2, 0.2, 1))]))
    rig.run(3)
    assert rig.at_rest and rig.status.hold.obstacle == owner and not rig.driver.faults
    clearance = Clearance(rig.profile, rig.obstacles)
    clearance.equip(rig.subgoal, 0.0)
    assert clearance.in_the_way(rig.positions[::20], {}) is None
    assert clearance.in_the_way([rig.profile.home + 1.3 * np.eye(7)[0]], {}) == owner


@pytest.mark.parametrize("owner", [KEEP_OUT, UNEXPLAINED])
def test_being_too_close_to_one_obstacle_is_no_licence_to_enter_another(owner):
    rig, ahead = Rig(), solid(owner, (0.0, 0.42, 0.5), (0.1, 0.2, 1))
    rig.run(0.9)
    behind = solid(owner, (0.33, -0.1, 0.5), (0.1, 0.1, 0.1))  # where the hand has just been
    rig.obstacles = Obstacles(0.0, np.array([ahead, behind]))
    rig.run(3)
    clearance = Clearance(rig.profile, Obstacles(0.0, np.array([ahead])))
    assert rig.at_rest and clearance.in_the_way(rig.positions[::20], {}) is None


def test_the_guard_counts_the_load_as_part_of_the_arm_and_keeps_a_cup_upright(kinematics):
    upright = np.linalg.inv(
        make_pose((0, 0, 0), kinematics.forward(kinematics.profile.home)[:3, :3])
    )
    long = Held(3, upright, make_pose((0, 0, 0.15)), np.array([0.04, 0.04, 0.3]))
    for held in (None, long):
        rig = Rig()
        rig.obstacles = Obstacles(0.0, np.array([solid(7, (0.25, 0.2, 0.15), (0.1, 0.1, 0.3))]))
        rig.send(held=held)
        rig.run(1.6)
        assert rig.at_rest == bool(held)
    rig = Rig(joint=5)
    rig.send(held=replace(long, upright=True))
    rig.run(1.6)
    assert "tip" in rig.status.hold.reason
    assert rig.positions[-1][5] - rig.profile.home[5] < np.radians(20)


def test_joint_states_come_in_any_order_and_in_several_messages(profile):
    states, names = JointStates(profile), profile.joints[::-1]
    assert states.add(1.0, ["wheel", *names], [9, *profile.home[::-1]], [], []) is None
    assert states.missing == [profile.gripper.joint]
    arm = states.add(1.0, [profile.gripper.joint], [0.02], [], [])
    assert np.array_equal(arm.positions, profile.home) and arm.gripper_width == 0.04
    assert states.add(1.1, names[:3], profile.home[::-1][:3] + 0.01, [], []) is None
    arm = states.add(1.1, names[3:], profile.home[::-1][3:] + 0.01, [], [])
    assert np.allclose(arm.velocities, 0.1)
