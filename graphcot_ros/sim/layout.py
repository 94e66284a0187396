"""What a scene is, and how its objects are stood on the table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from graphcot_ros.core.geometry import Array, invert, make_pose, transform_points, yaw_rotation
from graphcot_ros.scene.box import Box
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.objects import EVERY_KIND, ObjectModel
from graphcot_ros.sim.textures import draw_color

GRASPABLE = ("mug", "bottle", "can", "apple", "orange", "lemon", "banana", "block")
USER = np.array([1.2, 0.0])
REACH_M = (0.38, 0.7)
BEARING_RAD = 0.85
GAP_M = 0.05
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

    @property
    def xy(self) -> Array:
        return self.pose[:2, 3]


@dataclass(frozen=True, eq=False)
class Scene:
    seed: int
    objects: tuple[SceneObject, ...]
    variant: str = ""  # which of its suite's kinds of task it was built for
    beads_in: int | None = None  # the object that holds water, which is beads
    # What the person does. They take what is held out to them, and may meddle once with object 1.
    takes: bool = True
    moves_by: Array = field(default_factory=lambda: np.zeros(3))
    knocks: bool = False
    intruder: SceneObject | None = None  # in the way, and no part of the task


Placer = Callable[[Sequence[SceneObject], Generator], Array]  # a pose, given those placed so far


def draw_kind(kinds: Sequence[str], random: Generator) -> tuple[str, str]:
    kind = str(random.choice(kinds))
    return kind, str(random.choice(EVERY_KIND[kind][1]))


def made(kind: str, color: str, random: Generator) -> SceneObject:
    return SceneObject(
        kind, color, EVERY_KIND[kind][0](draw_color(color, random), random), np.eye(4)
    )


def anywhere(placed: Sequence[SceneObject], random: Generator) -> Array:
    reach, bearing = random.uniform(*REACH_M), random.uniform(-BEARING_RAD, BEARING_RAD)
    position = (reach * np.cos(bearing), reach * np.sin(bearing), 0)
    return make_pose(position, yaw_rotation(random.uniform(-np.pi, np.pi)))


def arrange(
    things: Sequence[SceneObject],
    seed: int,
    random: Generator,
    gap: float = GAP_M,
    placers: Mapping[int, Placer] | None = None,
) -> tuple[SceneObject, ...]:
    """Stand the things apart, within reach and in view; nothing if there is no room."""
    camera_from_base = invert(base_from_optical(seed))
    placed: list[SceneObject] = []
    outlines: list[Array] = []
    for index, thing in enumerate(things):
        for _ in range(150):
            candidate = replace(thing, pose=(placers or {}).get(index, anywhere)(placed, random))
            pixels = PINHOLE.project(transform_points(camera_from_base, candidate.box.corners))
            outline = cv2.convexHull(pixels.astype(np.float32))
            in_view = (pixels > 8).all() and (
                pixels < (PINHOLE.width - 8, PINHOLE.height - 8)
            ).all()
            if in_view and all(
                _overlap(outline, other_outline) <= MOST_HIDDEN
                and candidate.box.footprint_gap(other.box) >= gap
                for other, other_outline in zip(placed, outlines, strict=True)
            ):
                placed.append(candidate)
                outlines.append(outline)
                break
        else:
            return ()
    return tuple(placed)


def _overlap(first: Array, second: Array) -> float:
    shared = cv2.intersectConvexConvex(first, second)[0]
    return float(shared / min(cv2.contourArea(first), cv2.contourArea(second)))
