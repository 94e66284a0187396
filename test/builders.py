"""Scenes and runs that several test files need."""

import contextlib
import subprocess
import sys

import numpy as np

from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity, Node, SceneGraph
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


@contextlib.contextmanager
def lockstep(models, scene="demo", seed=0, steps=None, lessons=None):
    from graphcot_ros.pipeline.lockstep import Lockstep

    scene = make_scene(scene, seed) if isinstance(scene, str) else scene
    parameters = resolve_parameters(LaunchArguments(seed=scene.seed))
    listener = Listener() if steps is None else Listener(steps.append)
    with contextlib.closing(Lockstep(parameters, scene, models, listener, lessons)) as session:
        session.wait_until_ready()
        yield session


def graphcot(*arguments, **options):
    command = [*GRAPHCOT, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=400, **options)
