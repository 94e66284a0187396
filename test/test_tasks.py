"""Whole tasks in lockstep, from pixels, with the real model."""

import numpy as np
import pytest
from builders import assert_clean, episode, lockstep, run_until, suite_episode

from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.scene.graph import Lesson

TASK, GOAL = "put the red mug in the box", TrueGoal("place", 1, "inside", 0)


@pytest.mark.parametrize("seed", [2, 3, 4, 5, 11, 18])
def test_basic_tasks(models, seed):
    with lockstep(models, "basic", seed) as session:
        result = suite_episode(session, "basic")
    assert_clean(result)
    assert result.reference_correct and result.graphs.id_switches == 0
    assert np.median(result.graphs.centre_errors_mm) < 6
    assert result.graphs.edges_right > 0.9 * max(
        result.graphs.edges_found, result.graphs.edges_true
    )


def test_a_conversation_of_several_tasks(models):
    with lockstep(models) as session:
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
        assert "block" in session.execute("what are you holding?").reply
        assert_clean(episode(session, "put it next to the blue mug"))
        assert_clean(episode(session, "put the red mug in the box on the table"))


def test_a_target_that_moves_is_grasped_where_it_now_is(models):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.instruct(TASK)
        session.wait(0.3)
        session.world.shift_object(1, (0.04, 0.02, 0))
        run_until(session, steps, "Done.")
    assert any(step.kind == "retry" and "has moved" in step.text for step in steps)


def test_a_target_that_is_taken_away_fails_the_task_with_the_reason(models):
    with lockstep(models) as session:
        session.instruct(TASK)
        session.world.shift_object(1, (2, 2, -0.74))
        session.wait(12)
        assert session.planner.task.success is False and "no longer" in session.planner.task.reply


def test_a_slip_is_noticed_by_the_gripper(models):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.instruct(TASK)
        run_until(session, steps, "carry")
        here = np.array(session.truth()[-1].objects[1])[:3, 3]
        session.world.shift_object(1, session.world.scene.objects[1].pose[:3, 3] - here)
        run_until(session, steps, "Done.")
    assert any(step.kind == "retry" and "slipped" in step.text for step in steps)


@pytest.mark.parametrize("spoken", [True, False])
def test_a_stop_keeps_the_load_and_the_next_task_goes_on_from_there(models, spoken):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.instruct(TASK)
        run_until(session, steps, "carry")
        session.wait(0.5)
        assert "still running" in session.instruct("pick up the bottle").reply
        assert "on your" in session.instruct("where is the bottle?").reply and session.planner.busy
        session.instruct("where is the red mug?")
        if spoken:
            session.instruct("不要!")
        else:
            session.controller.stop("asked")
        session.wait(0.6)
        assert session.world.arm_state().at_rest and session.planner.task.success is False
        if not spoken:
            assert "/graphcot/resume" in session.instruct(TASK).reply
            session.controller.resume(session.now)
            session.wait(0.2)
        assert_clean(episode(session, "put it in the box", GOAL))


def test_a_stop_voids_reasoning_that_is_still_running(models):
    with lockstep(models) as session:
        thinking = session.planner.hear(TASK, session.now)
        session.instruct("stop")
        assert not session.planner.commit(thinking(), session.now).goals
        assert not session.planner.busy


def teach(session, caption, **lesson):
    node = next(node for node in session.graph.nodes.values() if caption in node.caption)
    session.perception.lessons.teach(Lesson("Rex", **lesson), node)
    session.perception.apply_lessons()
    session.wait(0.3)


@pytest.mark.parametrize(
    ("seed", "thing", "kind"), [(3, "red mug", "handle"), (11, "bottle", "side")]
)
def test_a_taught_grasp_and_force_are_used(models, seed, thing, kind):
    steps = []
    with lockstep(models, "basic", seed, steps) as session:
        teach(session, thing, grasp=kind, grip_force_n=55.0)
        assert_clean(episode(session, "pick up rex"))
        assert session.world.model.actuator("gripper").forcerange[1] == 55
        assert_clean(episode(session, "put it down"))
    assert any(f"{kind} grasp" in step.text for step in steps)


def test_what_must_never_be_touched_is_not(models):
    with lockstep(models) as session:
        teach(session, "red mug", never_touch=True)
        for text in ("pick up Rex", TASK, "把积木放进红色的杯子"):
            outcome = session.execute(text)
            assert outcome.status == "refused" and "Rex" in outcome.reply


def test_things_are_taken_from_a_stack_and_a_bowl(models):
    with lockstep(models, "nested", 10) as session:
        upper, fruit = (session.world.scene.objects[index] for index in (5, 6))
        assert_clean(
            episode(session, f"put the {upper.color} can on the table", TrueGoal("place", 5, "on"))
        )
        assert f"{fruit.kind}." in session.execute("what is in the bowl?").reply


def test_a_stop_as_the_fingers_begin_to_close_does_not_forget_the_load(models):
    with lockstep(models) as session:
        session.instruct(TASK)
        while session.controller.gripper_width != 0:
            session.wait(0.001)
        session.instruct("cancel")
        session.planner.step(session.now)
        session.wait(2)
        assert "red mug" in session.execute("what are you holding?").reply
        assert_clean(episode(session, "pick it up"))


def test_a_second_thing_finds_room_in_the_box(models):
    with lockstep(models) as session:
        assert_clean(episode(session, TASK, GOAL))
        assert_clean(episode(session, "put the block in the box"))
