"""The table, the floor and the light of a seed, for either simulator."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.sim import shapes, textures
from graphcot_ros.sim.shapes import Collider, Part

AMBIENT, HEADLIGHT = 0.28, 0.22


@dataclass(frozen=True, eq=False)
class Light:
    direction: tuple[float, float, float]
    strength: float
    color: Array


@dataclass(frozen=True, eq=False)
class Room:
    parts: list[Part]
    colliders: list[Collider]
    lights: list[Light]


def make_room(seed: int) -> Room:
    random = np.random.default_rng([seed, 4])
    tone = np.array([(205, 175, 130), (160, 120, 85), (205, 205, 200), (130, 135, 140)])
    top = textures.wood(tone[random.integers(len(tone))] * random.uniform(0.9, 1.05), random, 0.025)
    half, center = (0.6, 0.75, 0.02), (0.35, 0, -0.02)
    floor = shapes.panel((0, 0, -0.75), (4, 0, 0), (0, 4, 0))
    parts = [Part(face, top, 0.05) for face in shapes.cuboid_faces(half, center)]
    parts.append(Part(floor, random.uniform(95, 115, 3), 0.0))
    lights = []
    for strength, sideways in ((random.uniform(0.42, 0.55), 1), (random.uniform(0.12, 0.2), -1)):
        direction = (random.uniform(-0.7, -0.2), sideways * random.uniform(0.2, 0.8), -1)
        lights.append(Light(direction, strength, strength * random.uniform(0.96, 1.04, 3)))
    ground = Collider("box", (4, 4, 0.1), make_pose((0, 0, -0.85)))
    return Room(parts, [Collider("box", half, make_pose(center)), ground], lights)
