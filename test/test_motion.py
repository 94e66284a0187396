"""Whole tasks among obstacles, under delay, on other arms and behind the driver's stand-in."""

from dataclasses import replace

import numpy as np
import pytest
from builders import assert_clean, episode, lockstep, run_until, suite_episode

from graphcot_ros.core.errors import BlockedError
from graphcot_ros.core.geometry import make_pose, top_down_pose
from graphcot_ros.core.obstacles import KEEP_OUT, Obstacles, solid
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.perception.obstacles import ObstacleMap
from graphcot_ros.robot.clearance import Clearance
from graphcot_ros.robot.routes import plan_route
from graphcot_ros.sim.scenes import make_scene

TASK, GOAL = "put the red mug in the box", TrueGoal("place", 1, "inside", 0)
STAND_IN = ("backend:=stand_in", "speed:=1", "confirm:=false")


def has_moved(session):
    return not np.allclose(
        session.world.arm_state().positions, session.world.profile.home, atol=0.02
    )


@pytest.mark.parametrize(
    ("suite", "seed", "options"),
    [
        ("intrusion", 4, {}),  # a forearm
        ("intrusion", 2, {}),  # a monitor
        ("intrusion", 6, {}),  # a glass
        ("clutter", 1, {}),
        ("basic", 5038, {}),  # beside a bottle, where only the wrist's slim side fits
        ("basic", 2, {"launch": ["robot:=gen3"]}),
        ("basic", 3, {"launch": ["robot:=panda", *STAND_IN]}),
        ("basic", 4, {"policy": {"delay_s": 0.4, "delay_jitter_s": 0.1, "dropped_share": 0.2}}),
    ],
)
def test_tasks_end_without_contact_or_fault(models, suite, seed, options):
    with lockstep(models, suite, seed, **options) as session:
        assert_clean(suite_episode(session, suite))


def test_without_obstacles_the_arm_would_strike_the_forearm(models, monkeypatch):
    seeing = ObstacleMap.obstacles
    monkeypatch.setattr(ObstacleMap, "obstacles", lambda *given: Obstacles(seeing(*given).stamp))
    with lockstep(models, "intrusion", 4, attempts=1) as session:
        assert suite_episode(session, "intrusion").score.collisions


def test_a_route_goes_round_a_wall_and_keeps_the_hand_level(kinematics, profile):
    start = kinematics.inverse(top_down_pose((0.5, -0.35, 0.2), -np.pi / 2))
    goal = SubGoal(
        1, base_from_tool=top_down_pose((0.5, 0.35, 0.2), -np.pi / 2), transit_height=0.25
    )
    wall = np.array([solid(KEEP_OUT, (0.65, 0, 0.2), (0.3, 0.03, 0.4))])
    clearance = Clearance(profile, Obstacles(0.0, wall))
    clearance.equip(goal, 0.08)
    with pytest.raises(BlockedError):
        plan_route(kinematics, clearance, start, goal, detour=False)
    path = np.vstack(plan_route(kinematics, clearance, start, goal, detour=True))
    assert clearance.in_the_way(path, {}) is None and goal.reached(kinematics.forward(path[-1]))
    assert max(kinematics.forward(positions)[2, 2] for positions in path) < -0.999


def test_what_is_out_of_reach_or_in_a_keep_out_zone_is_refused_before_moving(models):
    scene = make_scene("demo", 0)
    box, red = scene.objects[:2]
    zone = " ".join(map(str, (*(red.xy - 0.1), 0, *(red.xy + 0.1), 0.5)))
    with lockstep(models, launch=[f"keep_out:={zone}"]) as session:
        assert "keep-out" in session.execute(TASK).reply
        session.wait(0.5)
        assert not has_moved(session)
    far = replace(red, pose=make_pose((0.85, -0.15, 0)))
    with lockstep(models, replace(scene, seed=2, objects=(box, far))) as session:
        assert "within reach" in session.execute("pick up the mug").reply
        session.wait(0.5)
        assert not has_moved(session)


def test_behind_a_real_driver_it_shows_its_plan_and_waits_for_a_yes(models):
    steps = []
    with lockstep(models, steps=steps, launch=STAND_IN[:2]) as session:
        assert "/graphcot/confirm" in session.instruct(TASK).reply
        session.instruct("yes, but what is that?")
        session.wait(2)
        preview = session.planner.inputs.situation.preview
        assert not has_moved(session) and preview.load.node.color == "red"
        session.instruct("yes")
        run_until(session, steps, "carry")
        session.plant.user_stop()
        session.wait(1)
        assert "user_stop" in session.planner.task.reply
        assert "user_stop" in session.controller.resume(session.now)
        session.plant.recover()
        session.wait(0.2)
        assert session.controller.resume(session.now) == ""
        session.wait(0.2)
        assert session.world.arm_state().at_rest and session.instruct(TASK).goals
        session.wait(0.5)
        assert session.planner.confirm()
        run_until(session, steps, "Done.")
        assert not session.truth()[-1].driver_faults


@pytest.mark.parametrize("stuck_at", [0.08, 0.0])
def test_a_gripper_that_never_answers_fails_the_task(models, stuck_at):
    with lockstep(models, attempts=1) as session:
        session.world.command_gripper(stuck_at, 30)
        session.world.command_gripper = lambda *_: None
        session.wait(1)
        result = episode(session, TASK, GOAL)
    assert not result.outcome.success and "could not finish" in result.outcome.reply
    assert result.score.collisions == 0
