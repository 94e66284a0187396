"""Seeded table-top scenes."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from graphcot_ros.core.geometry import Array, invert, make_pose, transform_points, yaw_rotation
from graphcot_ros.scene.box import Box
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.objects import KINDS, ObjectModel
from graphcot_ros.sim.textures import draw_color

GRASPABLE = ("mug", "bottle", "can", "apple", "orange", "lemon", "banana", "block")
REACH_M = (0.38, 0.7)
BEARING_RAD = 0.85
GAP_M, CLOSE_GAP_M = 0.05, 0.025
MOST_HIDDEN = 0.12


@dataclass(frozen=True, eq=False)
class SceneObject:
    kind: str
    color: str
    model: ObjectModel
    pose: Array

    @cached_property
    def box(self) -> Box:
        return self.model.bounds.moved_to(self.pose @ self.model.bounds.pose)


@dataclass(frozen=True, eq=False)
class Scene:
    """Object 0 is an open box, and object 1 fits the gripper and differs from all the others."""

    seed: int
    objects: tuple[SceneObject, ...]


def make_scene(name: str, seed: int) -> Scene:
    """A `basic` scene has a box and four to six things; in `demo`, one is a red mug.

    `ten` has ten objects. `nested` adds a can on a can, fruit in a bowl and two touching blocks.
    """
    random = np.random.default_rng([seed, 0])
    while True:
        models = [
            (kind, color, KINDS[kind][0](draw_color(color, random), random))
            for kind, color in _draw_contents(name, random)
        ]
        for _ in range(5):
            gap = CLOSE_GAP_M if name == "ten" else GAP_M
            if objects := _arrange(models, invert(base_from_optical(seed)), gap, random):
                return Scene(seed, objects + (_nest(objects, random) if name == "nested" else ()))


def _nest(objects: tuple[SceneObject, ...], random: Generator) -> tuple[SceneObject, ...]:
    can, bowl, block = objects[2:5]

    def make(kind: str, unlike: str = "") -> tuple[str, str, ObjectModel]:
        color = str(random.choice([each for each in KINDS[kind][1] if each != unlike]))
        return kind, color, KINDS[kind][0](draw_color(color, random), random)

    upper, fruit = make("can", can.color), make(str(random.choice(["apple", "orange"])))
    twin = make("block", block.color)
    beside = (block.box.size[0] + twin[2].bounds.size[0]) / 2 + 0.0005
    return (
        SceneObject(*upper, can.pose @ make_pose((0, 0, can.box.top), yaw_rotation(1))),
        SceneObject(*fruit, bowl.pose @ make_pose((0, 0, 0.007))),
        SceneObject(*twin, block.pose @ make_pose((beside, 0, 0))),
    )


def _draw_contents(name: str, random: Generator) -> list[tuple[str, str]]:
    def draw(*kinds: str) -> tuple[str, str]:
        kind = str(random.choice(kinds))
        return kind, str(random.choice(KINDS[kind][1]))

    contents = [draw("box"), draw(*GRASPABLE)]
    if name == "demo":
        contents = [("box", "brown"), ("mug", "red"), ("mug", "blue")]
    elif name == "nested":
        contents[1:] = [
            draw("mug", "bottle", "lemon", "banana"),
            *map(draw, ("can", "bowl", "block")),
        ]
    elif random.random() < 0.5:
        contents.append(draw(contents[1][0]))  # the same noun, so that colour has to decide
    count = {"nested": 5, "ten": 10}.get(name) or random.integers(5, 8)
    while len(contents := list(dict.fromkeys(contents))) < count:
        contents.append(draw(*(kind for kind in KINDS if kind != "box")))
    return contents


def _arrange(
    models: list[tuple[str, str, ObjectModel]],
    camera_from_base: Array,
    gap: float,
    random: Generator,
) -> tuple[SceneObject, ...]:
    """Stand the objects apart, within reach and in view; nothing if there is no room."""
    placed: list[tuple[SceneObject, Array]] = []
    for kind, color, model in models:
        for _ in range(150):
            reach, bearing = random.uniform(*REACH_M), random.uniform(-BEARING_RAD, BEARING_RAD)
            position = (reach * np.cos(bearing), reach * np.sin(bearing), 0)
            pose = make_pose(position, yaw_rotation(random.uniform(-np.pi, np.pi)))
            candidate = SceneObject(kind, color, model, pose)
            pixels = PINHOLE.project(transform_points(camera_from_base, candidate.box.corners))
            outline = cv2.convexHull(pixels.astype(np.float32))
            in_view = (pixels > 8).all() and (
                pixels < (PINHOLE.width - 8, PINHOLE.height - 8)
            ).all()
            if in_view and all(
                _overlap(outline, other_outline) <= MOST_HIDDEN
                and candidate.box.footprint_gap(other.box) >= gap
                for other, other_outline in placed
            ):
                placed.append((candidate, outline))
                break
        else:
            return ()
    return tuple(thing for thing, _ in placed)


def _overlap(first: Array, second: Array) -> float:
    shared = cv2.intersectConvexConvex(first, second)[0]
    return float(shared / min(cv2.contourArea(first), cv2.contourArea(second)))
