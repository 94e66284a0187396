"""Seeded table-top scenes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from graphcot_ros.core.geometry import Array, make_pose, yaw_rotation
from graphcot_ros.core.parameters import LEARNING_SUITES, TASK_SUITES
from graphcot_ros.sim.intruders import intrusion_scene
from graphcot_ros.sim.layout import (
    GAP_M,
    GRASPABLE,
    Scene,
    SceneObject,
    anywhere,
    arrange,
    draw_kind,
    made,
)
from graphcot_ros.sim.objects import KINDS, card
from graphcot_ros.sim.task_scenes import task_scene
from graphcot_ros.sim.textures import draw_color

CLOSE_GAP_M = 0.025
NEW_CATEGORY, NEW_COLOR = "lemon", "purple"
NEXT_TO_NONE_M = 0.13  # so that no goal holds from the start
BOWL_SHARE = 0.15  # of `seen`


def make_scene(name: str, seed: int) -> Scene:
    """A `basic` scene has a box and four to six things; in `demo`, one is a red mug.

    `ten` has ten objects, and `clutter` 8 to 12.
    `nested` adds a can on a can, fruit in a bowl and two touching blocks.
    `seen` is `basic` with no lemon or purple thing as the target, and now and then an apple or an
    orange for a bowl. The `new_…` scenes have a block for a bowl, a purple target, and a lemon.
    In these, object 0 is the box or bowl, and object 1 fits the gripper and is like no other.
    """
    if name in TASK_SUITES:
        return task_scene(name, seed)
    if name == "intrusion":
        return intrusion_scene(seed)
    random = np.random.default_rng([seed, 0])
    if name == "symbols":
        return _symbols(seed, random)
    while True:
        things = [made(kind, color, random) for kind, color in _draw_contents(name, random)]
        for _ in range(5):
            if objects := arrange(
                things, seed, random, CLOSE_GAP_M if name in ("ten", "clutter") else GAP_M
            ):
                return Scene(seed, objects + (_nest(objects, random) if name == "nested" else ()))


def _symbols(seed: int, random: Generator) -> Scene:
    """Three cards with digits that face the user. Object 1 is to go beside object 0."""
    digits = random.permutation(9)[:3] + 1

    def legible(placed: Sequence[SceneObject], random: Generator) -> Array:
        return make_pose(
            anywhere(placed, random)[:3, 3], yaw_rotation(random.normal(np.pi / 2, 0.2))
        )

    while True:
        things = [
            SceneObject("card", "white", card(draw_color("white", random), digit), np.eye(4))
            for digit in digits.tolist()
        ]
        things.insert(1, made(*draw_kind(("banana", "apple", "block"), random), random))
        placers = dict.fromkeys((0, 2, 3), legible)
        if objects := arrange(things, seed, random, NEXT_TO_NONE_M, placers):
            return Scene(seed, objects, str(digits[0]))


def _nest(objects: tuple[SceneObject, ...], random: Generator) -> tuple[SceneObject, ...]:
    can, bowl, block = objects[2:5]

    def make(kind: str, unlike: str = "") -> SceneObject:
        color = str(random.choice([each for each in KINDS[kind][1] if each != unlike]))
        return made(kind, color, random)

    upper, fruit = make("can", can.color), make(str(random.choice(["apple", "orange"])))
    twin = make("block", block.color)
    beside = (block.box.size[0] + twin.model.bounds.size[0]) / 2 + 0.0005
    return (
        replace(upper, pose=can.pose @ make_pose((0, 0, can.box.top), yaw_rotation(1))),
        replace(fruit, pose=bowl.pose @ make_pose((0, 0, 0.007))),
        replace(twin, pose=block.pose @ make_pose((beside, 0, 0))),
    )


def _draw_contents(name: str, random: Generator) -> list[tuple[str, str]]:
    def draw(*kinds: str) -> tuple[str, str]:
        return draw_kind(kinds, random)

    contents = [draw("box"), draw(*GRASPABLE)]
    if name in LEARNING_SUITES:
        contents = _draw_task(name, random)
    if name == "demo":
        contents = [("box", "brown"), ("mug", "red"), ("mug", "blue")]
    elif name == "nested":
        contents[1:] = [
            draw("mug", "bottle", "lemon", "banana"),
            *map(draw, ("can", "bowl", "block")),
        ]
    elif random.random() < 0.5:
        contents.append(draw(contents[1][0]))  # the same noun, so that colour has to decide
    count = {"nested": 5, "ten": 10}.get(name) or random.integers(
        *(8, 13) if name == "clutter" else (5, 8)
    )
    while len(contents := list(dict.fromkeys(contents))) < count:
        contents.append(draw(*(kind for kind in KINDS if kind not in ("box", contents[0][0]))))
    return contents


def _draw_task(name: str, random: Generator) -> list[tuple[str, str]]:
    kinds: tuple[str, ...]
    if name == "new_pair" or (name == "seen" and random.random() < BOWL_SHARE):
        kinds = ("block",) if name == "new_pair" else ("apple", "orange")
        container = "bowl"
    else:
        kinds, container = GRASPABLE, "box"
    while True:
        kind, color = draw_kind(kinds, random)
        if (kind == NEW_CATEGORY, color == NEW_COLOR) == (
            name == "new_category",
            name == "new_instance",
        ):
            return [draw_kind((container,), random), (kind, color)]
