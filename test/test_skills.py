"""The skills, from pixels, in lockstep."""

from dataclasses import replace

import numpy as np
import pytest
from builders import assert_clean, episode, graphcot, lockstep, run_until, suite_episode

from graphcot_ros.core.geometry import make_pose
from graphcot_ros.core.observation import Transform
from graphcot_ros.evaluation.suites import TrueGoal, suite_task
from graphcot_ros.sim.layout import made
from graphcot_ros.sim.scenes import make_scene

SKILLS = """
from graphcot_ros.core.geometry import make_pose
from graphcot_ros.reasoning.skills.skill import Skill


class Shake(Skill):
    name, words = "shake", ("shake", "摇")

    def check(self):
        self.arm.loads(self.target)

    def run(self):
        load = self.arm.loads(self.target)[0]
        yield from self.arm.take(load)
        poses = [make_pose((0, 0, rise)) @ self.arm.pose for rise in (0.05, 0)]
        yield from self.arm.through("shake", poses, load, speed=1.0)


class Faulty(Skill):
    name, words, grasps = "wave", ("wave",), False

    def run(self):
        yield 1 / 0
"""


def tool_of(session):
    return np.array(session.truth()[-1].tool)[:3, 3]


@pytest.mark.parametrize(
    ("suite", "seed"),
    [
        ("relations", 14),  # nested
        ("ambiguous", 5),
        ("multi_step", 4),  # stack, then a second goal
        ("multi_step", 9),  # what is on top is cleared first
        ("multi_step", 7012),  # the arm hides most of what shows that the camera has not moved
        ("multi_step", 7025),  # tidying close to what must not be touched
        ("handover", 1),
        ("handover", 28),  # the handle is out of sight at first
        ("disturbed", 4),
        ("pour", 0),
        ("pour", 9),  # at the dispenser
    ],
)
def test_suite_tasks(models, suite, seed):
    with lockstep(models, suite, seed) as session:
        result = suite_episode(session, suite)
    assert_clean(result)
    assert result.reference_correct


def test_a_hand_over_ends_on_a_word_but_not_on_a_push_and_goes_back_if_ignored(models):
    steps = []
    with lockstep(models, "handover", 4, steps, handover_wait_s=2.5) as session:
        ignored = episode(session, "hand me the mug", TrueGoal("return", 1))
        assert ignored.score.success and "nobody took" in ignored.outcome.reply
        steps.clear()
        session.instruct("hand me the mug")
        run_until(session, steps, "out to you")
        assert "Letting go" not in session.instruct("thanks").reply
        run_until(session, steps, "wait for you")
        session.world.data.body("object_1").xfrc_applied[:3] = (-7, 0, -3)
        for words in ("ok", "almost got it", "got it?", "等我拿到了再松手"):
            session.instruct(words)
        session.wait(1)
        assert session.world.arm_state().gripper_width < 0.015
        assert session.instruct("拿到了").reply == "好的，我松手。"
        run_until(session, steps, "Done.")


def test_the_user_is_where_tf_says(models):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.perception.transforms.add(
            [Transform(None, "fr3_link0", "user", make_pose((0.1, 1.0, 0.5)))]
        )
        session.wait(0.3)
        session.instruct("hand me the block")
        run_until(session, steps, "wait for you")
        x, y, _ = tool_of(session)
        assert abs(x - 0.06) < 0.05 and 0.45 < y < 0.66


def test_a_correction_puts_the_wrong_thing_back_first(models):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.instruct("put the red mug in the box")
        run_until(session, steps, "carry")
        assert session.execute("no, the blue one").success
        red, blue = (np.array(session.truth()[-1].objects[i])[:2, 3] for i in (1, 2))
        assert np.allclose(red, session.world.scene.objects[1].xy, atol=0.01)
        assert session.world.scene.objects[0].box.covers(np.append(blue, 0)[None])[0]


def test_a_blocked_destination_is_planned_round(models):
    steps = []
    with lockstep(models, "multi_step", 4, steps) as session:
        things = session.world.scene.objects
        session.instruct(f"put the {things[1].color} block on the {things[2].color} block")
        run_until(session, steps, "lift")
        session.world.shift_object(2, (0.0, 0.04, 0))
        run_until(session, steps, "Done.")
        assert any(step.kind == "retry" for step in steps)
        assert session.truth()[-1].objects[1][2][3] > 0.03


def test_a_neighbour_that_hems_the_target_in_is_moved_aside(models):
    scene = make_scene("multi_step", 6)
    box, target, *_ = scene.objects
    random, target = np.random.default_rng(0), replace(target, pose=make_pose((0.5, -0.2, 0)))
    beside = [
        replace(made("can", color, random), pose=make_pose(at) @ target.pose)
        for color, at in (("red", (-0.064, 0, 0)), ("green", (0, -0.064, 0)))
    ]
    steps = []
    with lockstep(models, replace(scene, objects=(box, target, *beside)), steps=steps) as session:
        assert_clean(episode(session, "pick up the block", TrueGoal("pick", 1)))
    assert any("in the way" in step.text for step in steps)


def test_following_keeps_the_hand_over_the_thing(models):
    with lockstep(models, follow_s=9.0) as session:
        session.instruct("follow the red mug")
        session.wait(4.5)
        before = tool_of(session)
        session.world.shift_object(1, (0, -0.06 * np.sign(before[1]), 0))
        session.wait(4)
        assert 0.04 < abs(tool_of(session)[1] - before[1]) < 0.08 and before[2] > 0.25
        session.wait(6)
        assert session.planner.task.success


def test_an_empty_cup_and_a_missing_dispenser_are_noticed(models):
    with lockstep(models, replace(make_scene("pour", 0), beads_in=None)) as session:
        assert "not found" in session.execute("fill the cup from the dispenser").reply
        assert "no lighter" in session.execute("pour the cup into the bowl").reply


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("pick up the red mug", True),
        ("where is the red mug?", False),
        ("don't touch the red mug", False),
    ],
)
def test_only_an_order_makes_the_arm_cruise_while_reasoning_runs(models, text, moves):
    with lockstep(models) as session:
        start, thinking = tool_of(session), session.planner.hear(text, session.now)
        session.wait(2)
        assert (np.linalg.norm(tool_of(session) - start) > 0.02) == moves and tool_of(session)[
            2
        ] > 0.25
        assert bool(session.planner.commit(thinking(), session.now).goals) == moves


def test_a_plan_from_a_graph_that_has_changed_is_made_again(models):
    with lockstep(models, "relations", 2, cruise=False) as session:  # twins, one on each side
        thought = session.planner.hear(
            f"pick up the left {session.world.scene.objects[1].kind}", session.now
        )()
        left = min((1, 2), key=lambda index: session.world.scene.objects[index].xy[1])
        session.world.shift_object(left, (2, 2, -0.74))
        session.wait(1)
        again = session.planner.commit(thought, session.now)
        assert thought.decision.goals and not session.planner.busy
        assert not session.planner.commit(
            again(), session.now
        ).goals  # only one on the right is left


def test_a_doubtful_edge_makes_the_arm_look_again(models):
    steps = []
    with lockstep(models, "relations", 0, steps) as session:
        task, graph = suite_task("relations", session.world.scene), session.graph
        # As after a long time behind the arm. The next frames show it plainly again.
        faded = tuple(replace(edge, confidence=0.4 * edge.confidence) for edge in graph.edges)
        session.planner.inputs.on_graph(replace(graph, edges=faded), session.now)
        outcome = session.execute(task.text)
    assert outcome.success and outcome.goals[0]["skill"] == "place"
    assert "look again" in next(step.text for step in steps if step.kind == "decide")


def test_a_user_adds_skills_from_a_file(models, tmp_path):
    (path := tmp_path / "my skills.py").write_text(SKILLS, encoding="utf-8")
    steps = []
    with lockstep(models, steps=steps, skill_files=str(path)) as session:
        assert "ZeroDivisionError" in session.execute("wave").reply
        assert "no part of" in session.execute("shake the box").reply
        assert "shake" in session.execute("fold the towel").reply
        assert session.execute("把积木摇一下").success
    assert [step.text for step in steps].count("shake") == 2
    path.write_text("import nothing_of_the_kind")
    (scene := tmp_path / "scene.json").write_text('{"nodes": []}')
    result = graphcot("plan", "--scene", scene, "--skill-files", path, "shake it")
    assert result.returncode == 2 and "nothing_of_the_kind" in result.stderr


def test_an_arm_stopped_under_the_spout_backs_out_before_it_rises(models):
    steps = []
    with lockstep(models, "pour", 9, steps) as session:
        scene = session.world.scene
        session.instruct(suite_task("pour", scene).text)
        run_until(session, steps, "等待出水")
        session.instruct("stop")
        session.wait(1)
        assert session.execute("put it down").success
        assert all(pose[2][2] > 0.99 for pose in session.truth()[-1].objects)


def test_a_pour_that_is_broken_off_is_not_called_done(models):
    with lockstep(models, "pour", 0) as session:
        task = suite_task("pour", session.world.scene)
        cup = task.goals[0].target
        session.instruct(task.text)
        while session.truth()[-1].objects[cup][2][2] > 0.98:
            session.wait(0.1)
        session.world.data.body(f"object_{cup}").xfrc_applied[2] = -60
        session.wait(0.15)
        session.world.data.body(f"object_{cup}").xfrc_applied[2] = 0
        session.wait(15)
        assert session.planner.task.success is False


def test_what_is_said_during_a_task_binds_it_and_leaves_it_its_object(models):
    steps = []
    with lockstep(models, steps=steps) as session:
        session.instruct("put the red mug in the box")
        run_until(session, steps, "lift")
        assert "still running" in session.instruct("pick up the blue mug").reply
        assert "is red" in session.instruct("what colour is it?").reply
        assert "cancelled" not in session.instruct("leave the blue mug alone").reply
        assert "cancelled" in session.instruct("leave the box alone").reply
        session.wait(1)
        assert session.instruct("give me the red mug").goals
        assert "cancelled" in session.instruct("leave the red mug alone").reply
        session.wait(1)
        assert session.execute("put it down").success
