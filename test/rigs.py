"""Perception in front of a simulated table, with cameras that a test can place and move."""

import contextlib
from dataclasses import replace

import numpy as np

from graphcot_ros.core.geometry import make_pose, quaternion_of, yaw_rotation
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.evaluation.graph_scoring import pair_nodes, true_nodes
from graphcot_ros.perception.stage import Perception
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.camera import base_from_optical
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import Witness
from graphcot_ros.sim.world import World

BASE = "fr3_link0"


class Camera:
    def __init__(self, scene):
        self.world = World(load_profile("fr3"), scene)
        self.renderer = RgbdRenderer(self.world.model, scene)
        self.pose = base_from_optical(scene.seed)

    def film(self, pose, name="camera"):
        camera = self.world.model.camera("camera")
        camera.pos = pose[:3, 3]
        camera.quat = np.roll(quaternion_of(pose @ np.diag([1, -1, -1, 1])), 1)
        frame = self.renderer.render(self.world.time, self.world.configuration())
        return replace(frame, frame_id=name)


class Table(Camera):
    def __init__(self, models, scene, lessons=None):
        super().__init__(scene)
        self.models, self.perception = models, Perception(SceneGraphParameters(), lessons)
        self.jobs = 0

    def orbit(self, angle):
        """The camera's pose, turned about the middle of the table."""
        return make_pose((0.5, 0, 0), yaw_rotation(angle)) @ make_pose((-0.5, 0, 0)) @ self.pose

    def shoot(self, pose=None, name="camera", told=None):
        """A frame from `pose`, with TF saying that the camera is at `told`."""
        pose = self.pose if pose is None else pose
        self.world.step(50)
        placed = Transform(self.world.time, BASE, name, pose if told is None else told)
        self.perception.transforms.add([placed, *self.world.link_transforms()])
        return self.film(pose, name)

    def take(self, frame):
        jobs = self.perception.process(frame)
        self.jobs += len(jobs)
        self.models.run_to_end(self.perception, jobs)
        return self.perception.graph()

    def look(self, times=1, **how):
        return [self.take(self.shoot(**how)) for _ in range(times)][-1]

    @property
    def true(self):
        return true_nodes(self.world.scene, Witness(self.world).snapshot())

    def pairs(self, graph):
        return pair_nodes(self.true, graph)

    def assert_right(self, graph, tolerance=0.013):
        paired = self.pairs(graph)
        assert len(graph.nodes) == len(paired) == len(self.true), [
            n.caption for n in graph.nodes.values()
        ]
        for node in self.true:
            assert np.linalg.norm(paired[node.id].box.center - node.box.center) < tolerance, (
                node.label
            )


@contextlib.contextmanager
def table(models, scene="demo", seed=0, lessons=None):
    rig = Table(models, make_scene(scene, seed) if isinstance(scene, str) else scene, lessons)
    with contextlib.closing(rig.renderer):
        yield rig
