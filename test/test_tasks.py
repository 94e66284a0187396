"""Whole tasks in lockstep, from pixels, with the real model."""

import numpy as np
import pytest
from builders import lockstep

from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import TrueGoal, basic_task
from graphcot_ros.sim.model import object_body

TASK, GOAL = "put the red mug in the box", TrueGoal("place", 1, "inside", 0)


def episode(session, text, goal=None):
    return run_episode(session, session.world.profile, session.world.scene, text, goal)


def assert_clean(result):
    assert result.outcome.success and result.score.success, result.outcome.reply
    assert result.score.wrong_object == result.score.collisions == 0
    assert result.score.limit_violations == 0


def run_until(session, steps, words):
    while not any(words in step.text for step in steps):
        assert session.planner.busy, steps[-1].text
        session.wait(0.05)


def move_object(session, index, position):
    body = session.world.model.body(object_body(index))
    address = session.world.model.jnt_qposadr[body.jntadr[0]]
    session.world.data.qpos[address : address + 3] = position


@pytest.mark.parametrize("seed", [2, 3, 4, 5, 11, 18])
def test_basic_tasks(namer, seed):
    with lockstep(namer, "basic", seed) as session:
        result = episode(session, *basic_task(session.world.scene))
    assert_clean(result)
    assert result.reference_correct


def test_a_conversation_of_several_tasks(namer):
    with lockstep(namer) as session:
        assert session.execute("把杯子放进盒子").status == "question"
        assert session.execute("pick up the scissors").status == "refused"
        assert "no part of" in session.execute("pick up the box").reply
        assert "not an open container" in session.execute("put the block in the bottle").reply
        session.wait(0.5)
        assert np.allclose(
            session.world.arm_state().positions, session.world.profile.home, atol=1e-3
        )
        assert session.execute("put the mug in the box").status == "question"
        assert_clean(episode(session, "the red one", GOAL))
        assert_clean(episode(session, "pick up the block"))
        assert "I am holding" in session.execute("pick up the bottle").reply
        assert_clean(episode(session, "put it next to the blue mug"))
        assert_clean(episode(session, "put the red mug in the box on the table"))


def test_a_target_that_moves_is_grasped_where_it_now_is(namer):
    steps = []
    with lockstep(namer, steps=steps) as session:
        session.instruct(TASK)
        session.wait(0.3)
        move_object(session, 1, session.world.scene.objects[1].pose[:3, 3] + (0.04, 0.02, 0))
        run_until(session, steps, "Done.")
    assert any(step.kind == "retry" and "has moved" in step.text for step in steps)


def test_a_target_that_is_taken_away_fails_the_task_with_the_reason(namer):
    with lockstep(namer) as session:
        session.instruct(TASK)
        move_object(session, 1, (2, 2, -0.74))
        session.wait(12)
        assert session.planner.task.success is False and "no longer" in session.planner.task.reply


def test_a_slip_is_noticed_by_the_gripper(namer):
    steps = []
    with lockstep(namer, steps=steps) as session:
        session.instruct(TASK)
        run_until(session, steps, "carry")
        move_object(session, 1, session.world.scene.objects[1].pose[:3, 3])
        run_until(session, steps, "Done.")
    assert any(step.kind == "retry" and "slipped" in step.text for step in steps)


@pytest.mark.parametrize("spoken", [True, False])
def test_a_stop_keeps_the_load_and_the_next_task_goes_on_from_there(namer, spoken):
    steps = []
    with lockstep(namer, steps=steps) as session:
        session.instruct(TASK)
        run_until(session, steps, "carry")
        session.wait(0.5)
        assert "still running" in session.instruct("pick up the bottle").reply
        if spoken:
            session.instruct("停")
        else:
            session.controller.stop("asked")
        session.wait(0.6)
        assert session.world.arm_state().at_rest and session.planner.task.success is False
        if not spoken:
            assert "/graphcot/resume" in session.instruct(TASK).reply
            session.controller.resume()
            session.wait(0.2)
        assert_clean(episode(session, "put it in the box", GOAL))


def test_a_stop_voids_reasoning_that_is_still_running(namer):
    with lockstep(namer) as session:
        thinking = session.planner.hear(TASK, session.now)
        session.instruct("stop")
        assert session.planner.commit(thinking(), session.now).goal is None
        assert not session.planner.busy
