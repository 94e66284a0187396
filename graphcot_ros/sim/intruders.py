"""What gets in the arm's way and is no part of the task: a forearm, a monitor, a glass."""

from dataclasses import replace

import cv2
import mujoco
import numpy as np
from numpy.random import Generator

from graphcot_ros.core.geometry import Array, invert, make_pose, transform_points, yaw_rotation
from graphcot_ros.sim import shapes
from graphcot_ros.sim.camera import PINHOLE
from graphcot_ros.sim.layout import (
    GRASPABLE,
    USER,
    Placer,
    Scene,
    SceneObject,
    arrange,
    draw_kind,
    made,
)
from graphcot_ros.sim.objects import KINDS, ObjectModel
from graphcot_ros.sim.shapes import Collider, Part

INTRUDER = "intruder"
VARIANTS = ("forearm", "monitor", "forearm_early", "glass")
SKIN = np.array([205.0, 160.0, 130.0])
REACH_IN_M, REACH_SPEED_M_S, LINGER_S = 0.55, 0.8, 2.5


def intrusion_scene(seed: int) -> Scene:
    """The box and the target are on two sides, and the intruder is on the plain way between."""
    random, variant = np.random.default_rng([seed, 10]), VARIANTS[seed // 2 % len(VARIANTS)]
    while True:
        contents = [draw_kind(["box"], random), draw_kind(GRASPABLE, random)]
        spare = random.permutation([kind for kind in KINDS if kind not in dict(contents)])
        things = [
            made(*each, random)
            for each in (*contents, *(draw_kind([k], random) for k in spare[:2]))
        ]
        side = random.choice((-1, 1))
        placers = {0: _at(0.55 * side), 1: _at(-0.55 * side)}
        if variant in ("monitor", "glass"):
            model = _monitor(random) if variant == "monitor" else _glass(random)
            things.insert(2, SceneObject(variant, "", model, np.eye(4)))
            placers[2] = _at(0.0, radial=True)
        if not (objects := arrange(things, seed, random, placers=placers)):
            continue
        if variant in ("monitor", "glass"):
            return Scene(seed, objects[:2] + objects[3:], variant, intruder=objects[2])
        over = objects[int(variant == "forearm_early")].box
        height = over.top + random.uniform(0.06, 0.1)
        heading = np.arctan2(*(USER - over.center[:2])[::-1]) + random.uniform(-0.4, 0.4)
        pose = make_pose((*over.center[:2], height), yaw_rotation(heading))
        return Scene(
            seed,
            objects,
            variant,
            intruder=replace(things[0], kind="forearm", model=_forearm(), pose=pose),
        )


class Reaching:
    """The forearm comes in as the arm sets out, or once the target is lifted; then it leaves."""

    def __init__(self, data: mujoco.MjData, scene: Scene, target: int) -> None:
        self._data, self._scene, self._target = data, scene, target
        self._since: float | None = None
        self._home = data.qpos[:7].copy()
        self.act()

    def act(self) -> None:
        data, forearm = self._data, self._scene.intruder
        if not (forearm and forearm.kind == "forearm"):
            return
        set_out = (
            self._scene.variant == "forearm_early"
            and np.abs(data.qpos[:7] - self._home).max() > 0.01
        )
        if self._since is None and (set_out or data.xpos[self._target, 2] > 0.02):
            self._since = data.time
        elapsed, way = (
            0.0 if self._since is None else data.time - self._since,
            REACH_IN_M / REACH_SPEED_M_S,
        )
        out = np.interp(elapsed, np.cumsum([0, way, LINGER_S, way]), [REACH_IN_M, 0, 0, REACH_IN_M])
        # Between its visits it is nowhere near.
        data.mocap_pos[0] = transform_points(
            forearm.pose, np.array([out + 5 * (out == REACH_IN_M), 0, 0])
        )


def blind_to_glass(depth: Array, glass: SceneObject, base_from_camera: Array) -> None:
    """A depth camera reads nothing through glass."""
    vertices = glass.model.parts[0].mesh.vertices
    points = transform_points(invert(base_from_camera) @ glass.pose, vertices)
    outline = cv2.convexHull(np.rint(PINHOLE.project(points)).astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros(depth.shape, np.uint8), outline, 1)
    depth[(mask > 0) & (depth > points[:, 2].min() - 0.01)] = 0


def _at(bearing: float, radial: bool = False) -> Placer:
    def place(_: object, random: Generator) -> Array:
        angle, reach = bearing + random.uniform(-0.1, 0.1), random.uniform(0.5, 0.6)
        yaw = angle + random.uniform(-0.3, 0.3) if radial else random.uniform(-np.pi, np.pi)
        return make_pose((reach * np.cos(angle), reach * np.sin(angle), 0), yaw_rotation(yaw))

    return place


def _cuboids(color: Array, *pieces: tuple[tuple[float, ...], tuple[float, ...]]) -> ObjectModel:
    parts = [Part(shapes.rounded_cuboid(half, at, 0.005, 0.003), color) for half, at in pieces]
    return ObjectModel(parts, [Collider("box", half, make_pose(at)) for half, at in pieces], 1.0)


def _monitor(random: Generator) -> ObjectModel:
    width, top = random.uniform(0.26, 0.32), random.uniform(0.3, 0.37)
    screen = (width / 2, 0.012, (top - 0.1) / 2), (0, 0, (top + 0.1) / 2)
    stand = ((0.02, 0.012, 0.05), (0, 0, 0.05)), ((0.07, 0.05, 0.006), (0, 0, 0.006))
    return _cuboids(np.array([35.0, 35, 40]), screen, *stand)


def _glass(random: Generator) -> ObjectModel:
    radius, height = random.uniform(0.032, 0.045), random.uniform(0.2, 0.28)
    body = Part(shapes.lathe([(radius * 0.9, 0), (radius, height)]), np.full(3, 235.0), 0.9, 0.18)
    return ObjectModel([body], [shapes.upright("cylinder", (radius, height / 2), height / 2)], 0.3)


def _forearm() -> ObjectModel:
    """The palm is at the origin, and the elbow toward +x."""
    along = np.array([-0.09, -0.07, 0.0, 0.06, 0.09, 0.25, 0.42, 0.43])
    radii = (0.002, 0.022, 0.034, 0.03, 0.027, 0.04, 0.044, 0.002)
    axis = np.outer(along, (1, 0, 0.15))
    skin = Part(shapes.tube(axis, radii, (0, 1, 0)), SKIN, 0.1)
    return ObjectModel(
        [skin],
        [
            shapes.capsule(axis[1], axis[4], 0.028),
            shapes.capsule(axis[5], axis[6], 0.04),
            shapes.capsule(axis[4], axis[5], 0.03),
        ],
        1.5,
    )
