"""Scenes and runs that several test files need."""

import contextlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from graphcot_ros.cli.plan import converse
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import Task, suite_task
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity, Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.relations import compute_edges
from graphcot_ros.sim.scenes import make_scene

USER = np.array([1.2, 0.0])
GRAPHCOT = [sys.executable, "-P", "-m", "graphcot_ros.cli"]


def node(id, label, color, x, y, size=(0.08, 0.08, 0.1), bottom=0.0, sure=1.0):
    box = Box(np.array([x, y, bottom + size[2] / 2]), np.array(size))
    inside = Box(box.center, box.size - (0.01, 0.01, 0))
    cavity = Cavity(inside, label == "bowl") if label in ("box", "bowl") else None
    return Node(id, box, {label: sure}, {color: 1.0}, cavity=cavity)


def graph_of(*nodes):
    table = Box(np.array([0.4, 0.0, 0.0]), np.array([1.0, 1.4, 0.0]))
    return SceneGraph(0.0, {n.id: n for n in nodes}, compute_edges(nodes, USER), table, USER)


def desk():
    return graph_of(
        node(1, "mug", "red", 0.5, 0.3),
        node(2, "mug", "blue", 0.5, -0.3),
        node(3, "bottle", "green", 0.5, -0.19, (0.06, 0.06, 0.2)),
        node(4, "box", "brown", 0.72, 0.05, (0.18, 0.2, 0.08)),
        node(5, "orange", "orange", 0.72, 0.05, (0.06, 0.06, 0.06), 0.004),
        node(6, "block", "orange", 0.3, 0.05, (0.04, 0.04, 0.04)),
        node(7, "block", "yellow", 0.3, 0.05, (0.04, 0.04, 0.04), 0.04),
    )


def unchecked(*words):
    """The nodes' parameters, without the calibration check that a real driver calls for."""
    parameters = resolve_parameters(parse_arguments(words))
    return replace(parameters, calibration=replace(parameters.calibration, require_check=False))


@contextlib.contextmanager
def lockstep(
    models,
    scene="demo",
    seed=0,
    steps=None,
    lessons=None,
    memory=None,
    launch=(),
    policy=None,
    **planner,
):
    """`launch` has name:=value words; `policy` and the rest are parameters of those nodes."""
    from graphcot_ros.pipeline.lockstep import Lockstep

    scene = make_scene(scene, seed) if isinstance(scene, str) else scene
    parameters = unchecked(f"seed:={scene.seed}", *launch)
    parameters = replace(
        parameters,
        planner=replace(parameters.planner, **planner),
        policy=replace(parameters.policy, **policy or {}),
    )
    listener = Listener() if steps is None else Listener(steps.append)
    with contextlib.closing(
        Lockstep(parameters, scene, models, listener, lessons, memory)
    ) as session:
        session.wait_until_ready()
        yield session


def graphcot(*arguments, **options):
    command = [*GRAPHCOT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=400, **options)


def talk(*turns, graph=None, **parts):
    """The decision after the last turn, on a scene that has no pictures."""
    no_pictures = Meaning(lambda texts: pytest.fail("a graph without embeddings needs no model"))
    return converse(Conversation(no_pictures, **parts), graph or desk(), turns)


def run_until(session, steps, words):
    while not any(words in step.text for step in steps):
        assert session.planner.busy, steps[-1].text
        session.wait(0.05)


def assert_clean(result):
    assert result.outcome.success and result.score.success, result.outcome.reply
    assert result.score.wrong_object == result.score.collisions == 0
    assert result.score.limit_violations == result.score.driver_faults == 0


def suite_episode(session, suite):
    scene = session.world.scene
    return run_episode(session, session.world.profile, scene, suite_task(suite, scene))


def episode(session, text, *goals):
    task = Task(text, goals or None)
    return run_episode(session, session.world.profile, session.world.scene, task)
