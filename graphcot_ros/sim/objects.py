"""Household objects of varied size and colour. Each stands on z = 0, about the z axis."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import Array, make_pose, yaw_rotation
from graphcot_ros.scene.box import Box
from graphcot_ros.sim import shapes, textures
from graphcot_ros.sim.shapes import Collider, Part, lathe, upright
from graphcot_ros.sim.textures import fading, noise, tinted

METAL = np.array([200.0, 202.0, 208.0])
LEAF = np.array([55.0, 120.0, 40.0])
KRAFT = np.array([190.0, 150.0, 105.0])
STALK = np.array([75.0, 50.0, 25.0])


@dataclass(frozen=True, eq=False)
class ObjectModel:
    parts: list[Part]
    colliders: list[Collider]
    mass: float
    core: Box | None = None  # the bounds without handle or flaps

    @property
    def body(self) -> Box:
        return self.core or self.bounds

    @cached_property
    def bounds(self) -> Box:
        vertices = np.concatenate([part.mesh.vertices for part in self.parts])
        low, high = vertices.min(axis=0), vertices.max(axis=0)
        return Box((low + high) / 2, high - low)


def mug(color: Array, random: Generator) -> ObjectModel:
    radius, height, wall = random.uniform(0.036, 0.044), random.uniform(0.082, 0.105), 0.005
    inner, foot = radius - wall, radius * random.uniform(0.88, 1.0)
    outside = [(foot - 0.006, 0), (foot, 0.006), (radius, height * 0.6), (radius, height - 0.002)]
    lip = [(radius - wall / 2, height), (inner, height - 0.002)]
    inside = [(inner, height - 0.002), (inner, height / 2), (foot - wall, 0.008), (0, 0.008)]
    arc = np.linspace(-1.75, 1.75, 13)
    reach = (inner + 0.009 + 0.026 * np.cos(arc), 0 * arc, height * (0.52 + 0.3 * np.sin(arc)))
    handle = np.column_stack(reach)
    return ObjectModel(
        [
            Part(lathe(outside + lip), color, 0.8),
            Part(lathe(inside), tinted(color, fading(0.4, 0.85)), 0.5),
            Part(shapes.tube(handle, 0.0052, (0, 1, 0)), color, 0.8),
        ],
        [
            upright("cylinder", (foot - 0.002, 0.004), 0.004),
            *shapes.ring((foot - wall / 2, 0.003), (radius - wall / 2, height), wall),
            *(shapes.capsule(handle[i], handle[i + 3], 0.005) for i in range(0, 12, 3)),
        ],
        random.uniform(0.18, 0.3),
        Box(np.array([0, 0, height / 2]), np.array([2 * radius, 2 * radius, height])),
    )


def bowl(color: Array, random: Generator) -> ObjectModel:
    radius, height, wall = random.uniform(0.065, 0.08), random.uniform(0.052, 0.066), 0.005
    arc = np.linspace(0.42, np.pi / 2, 9)
    rise = 1 - np.cos(arc) / np.cos(arc[0])
    outside = np.column_stack([radius * np.sin(arc), 0.003 + (height - 0.003) * rise])
    inside = np.vstack([outside[:0:-1] - (wall, 0), (outside[0, 0], 0.007), (0, 0.006)])
    middle = outside - (wall / 2, 0)
    return ObjectModel(
        [
            Part(lathe([(outside[0, 0], 0), *outside, inside[0]]), color, 0.8),
            Part(lathe(inside), tinted(color, fading(0.62, 0.95)), 0.8),
        ],
        [
            upright("cylinder", (outside[1, 0], 0.003), 0.003),
            *shapes.ring((middle[0, 0], 0.005), tuple(middle[4]), wall),
            *shapes.ring(tuple(middle[4]), tuple(middle[-1]), wall),
        ],
        random.uniform(0.15, 0.25),
    )


def bottle(color: Array, random: Generator) -> ObjectModel:
    radius, height, neck = random.uniform(0.027, 0.032), random.uniform(0.16, 0.2), 0.0135
    shoulder, collar = height * 0.62, height - 0.022
    share = np.linspace(0, 1, 8)
    taper = neck + (radius - neck) * np.cos(share * np.pi / 2) ** 1.3 * (share < 1)
    top = np.column_stack([taper, shoulder + share * (collar - shoulder)])
    body = [(radius - 0.006, 0), (radius, 0.007), (radius, 0.02), *top, (neck, collar + 0.004)]
    cap = [(0.0155, collar + 0.003), (0.0155, height - 0.002), (0.014, height), (0, height)]
    band = [(radius + 4e-4, height * 0.26), (radius + 4e-4, height * 0.54)]
    word = str(random.choice(["AQUA", "JUICE", "TEA"]))
    return ObjectModel(
        [
            Part(lathe(body), color, 0.9),
            Part(lathe(band), textures.wrapper(color * 0.75, word, random)),
            Part(lathe(cap), color * 0.7 if random.random() < 0.5 else METAL * 1.15),
        ],
        [
            upright("cylinder", (radius, shoulder / 2), shoulder / 2),
            upright("ellipsoid", (radius, radius, (collar - shoulder) * 0.95), shoulder),
            upright("cylinder", (0.0155, 0.014), height - 0.014),
        ],
        random.uniform(0.1, 0.3),
    )


def can(color: Array, random: Generator) -> ObjectModel:
    radius, height = random.uniform(0.028, 0.033), random.uniform(0.1, 0.125)
    lid, well = radius * 0.84, height - 0.003
    top = [(radius, height - 0.012), (lid, well), (lid, height), (lid - 0.002, height)]
    top += [(lid - 0.003, well), (lid - 0.005, well), (0, well)]
    tab = lathe([(0.007, 0), (0.007, 0.0012), (0.0035, 0.0012), (0.0035, 0)], 12)
    mouth = lathe([(0.0075, 0.0004), (0, 0.0004)], 12)
    word = str(random.choice(["COLA", "SODA", "FIZZ"]))
    side = lathe([(radius, 0.008), (radius, height - 0.012)])
    return ObjectModel(
        [
            Part(side, textures.wrapper(color, word, random), 0.8),
            Part(lathe([(lid, 0), (radius, 0.008)]), METAL, 0.9),
            Part(lathe(top[:2]), color, 0.8),
            Part(lathe(top[1:]), METAL, 0.9),
            Part(tab.moved(make_pose((-0.005, 0, well))), METAL * 0.7, 0.9),
            Part(mouth.moved(make_pose((0.012, 0, well))), METAL * 0.35),
        ],
        [upright("cylinder", (radius, height / 2), height / 2)],
        random.uniform(0.1, 0.35),
    )


def _round_fruit(radius: float, squash: float, dimple: float, skin: Part) -> ObjectModel:
    """`skin` is given with a unit mesh; it is dented at both poles and stood on the table."""
    x, y, z = skin.mesh.vertices.T
    dent = 1 - dimple * np.exp(-((np.hypot(x, y) / 0.36) ** 2))
    vertices = radius * np.column_stack([x, y, z * dent * squash])
    half_height = float(vertices[:, 2].max())
    mesh = replace(skin.mesh, vertices=vertices + np.array([0, 0, half_height]))
    colliders = [
        upright("ellipsoid", (radius, radius, half_height * 0.99), half_height),
        upright("cylinder", (radius * 0.35, 0.004), 0.004),  # the flat that keeps it from rolling
    ]
    return ObjectModel([replace(skin, mesh=mesh)], colliders, 3600 * radius**3)


def _unit_sphere() -> shapes.Mesh:
    arc = np.linspace(0, np.pi, 21)
    return lathe(np.column_stack([np.sin(arc), -np.cos(arc)]))


def apple(color: Array, random: Generator) -> ObjectModel:
    radius = random.uniform(0.03, 0.034)
    blush = np.clip(0.1 + 0.04 * noise(random, 9, 70) + 0.12 * noise(random, 3, 4), 0, 1)
    blush = np.maximum(blush, np.clip(fading(0.8, -5), 0, 1))
    flesh = color * 0.85 + (15, 8, 12) if color[0] > color[1] else color / 2 + (85, 100, 15)
    skin = tinted(flesh * (1 - blush) + blush * (215, 200, 90), 1 + 0.04 * noise(random, 60, 90))
    x, y, z = (sphere := _unit_sphere()).vertices.T
    # Broad shoulders, a narrower foot and five faint lobes.
    girth = 0.97 + 0.13 * z + 0.015 * np.cos(5 * np.arctan2(y, x))
    body = replace(sphere, vertices=np.column_stack([x * girth, y * girth, z]))
    fruit = _round_fruit(radius, 1.15, 0.42, Part(body, skin, 0.9))
    share = np.linspace(0, 1, 5)
    stalk = np.column_stack([0.007 * share**2, 0 * share, fruit.bounds.top + 0.022 * share - 0.011])
    return replace(fruit, parts=[*fruit.parts, Part(shapes.tube(stalk, 0.0016, (0, 1, 0)), STALK)])


def orange(color: Array, random: Generator) -> ObjectModel:
    peel = tinted(color, 1 + 0.05 * noise(random, 64, 110) + 0.025 * noise(random, 6, 8))
    peel[:11] = (95, 105, 40)
    return _round_fruit(random.uniform(0.029, 0.034), 0.97, 0.06, Part(_unit_sphere(), peel, 0.4))


def lemon(color: Array, random: Generator) -> ObjectModel:
    radius, length = random.uniform(0.024, 0.028), random.uniform(0.036, 0.04)
    arc = np.linspace(0, np.pi, 33)
    tips = 1 + 0.17 * np.exp(-((np.sin(arc) / 0.28) ** 4))
    body = lathe(np.column_stack([radius * np.sin(arc), -length * np.cos(arc) * tips]), 40)
    body = replace(body, vertices=body.vertices * random.normal(1, 0.008, (len(body.vertices), 1)))
    lying = make_pose((0, 0, radius), Rotation.from_euler("y", np.pi / 2).as_matrix())
    unripe = np.clip(np.abs(fading(1, -1)) ** 4 * 0.6 + 0.08 * noise(random, 5, 6), 0, 1)
    peel = tinted(color * (1 - unripe) + unripe * (170, 190, 40), 1 + 0.07 * noise(random, 45, 70))
    peel[:9] = peel[-5:] = (105, 100, 40)
    colliders = [
        upright("ellipsoid", (length, radius, radius * 0.99), radius),
        upright("cylinder", (0.009, 0.003), 0.003),
    ]
    # A leaf from the stalk end, lying back over the shoulder.
    along = np.linspace(0, 1, 9)[:, None]
    bend, turn = np.broadcast_arrays(0.1 + 1.15 * along, np.sin(along * np.pi) * (-0.1, 0.35, 0.8))
    out = 0.003 + radius * np.sin(bend)
    leaf = np.dstack(
        [(length + 0.005) * np.cos(bend), out * np.sin(turn), radius + out * np.cos(turn)]
    )
    parts = [Part(body.moved(lying), peel, 0.45), Part(shapes.sheet(leaf[::-1]), LEAF, 0.4)]
    return ObjectModel(parts, colliders, 0.1)


def banana(color: Array, random: Generator) -> ObjectModel:
    bend, radius = random.uniform(0.09, 0.11), random.uniform(0.016, 0.018)
    arc = np.linspace(-1, 1, 21) * random.uniform(0.075, 0.085) / bend
    spine = np.column_stack([bend * np.sin(arc), bend * (0.88 - np.cos(arc)), 0 * arc + radius])
    girth = np.interp(range(21), (0, 1, 3, 6, 14, 17, 18, 20), (0, 0.35, 0.8, 1, 1, 0.6, 0.3, 0.3))
    peel = tinted(color, 1 + 0.03 * noise(random, 5, 30))
    peel[noise(random, 110, 50)[..., 0] > 2.3] = STALK * 1.5
    peel[:, :: textures.SIZE // 6] = color * 0.7
    peel[:24], peel[:8], peel[-11:] = (150, 150, 50), STALK, STALK
    return ObjectModel(
        [Part(shapes.tube(spine, radius * girth + 1e-4, (0, 0, 1), 12), peel, 0.2)],
        [shapes.capsule(spine[i], spine[i + 4], radius) for i in (4, 8, 12)],
        0.12,
    )


def block(color: Array, random: Generator) -> ObjectModel:
    half = random.uniform(0.019, 0.026)
    parts = [Part(shapes.rounded_cuboid([half] * 3, (0, 0, half), 0.002, 0.002), color * 0.85)]
    lettered = random.random() < 0.5
    for face, shade in enumerate((1, 0.9, 1, 0.9, 1.05)):
        paint = textures.wood(color * shade, random, 0.05)
        if lettered:
            letter = chr(ord("A") + random.integers(26))
            textures.write(paint, letter, (0.5, 0.54), (0.55, 0.75), (235, 215, 170))
        # Each painted face sits just proud of the rounded core.
        size = np.where(np.arange(3) == (0, 1, 0, 1, 2)[face], half + 1e-4, half - 0.002)
        parts.append(Part(shapes.cuboid_faces(size, (0, 0, half))[face], paint, 0.1))
    return ObjectModel(parts, [upright("box", (half, half, half), half)], 4800 * half**3)


def phone(color: Array, random: Generator) -> ObjectModel:
    width, thickness = random.uniform(0.032, 0.036), random.uniform(0.0045, 0.0055)
    half = (width, width * 2.08, thickness)
    screen = shapes.panel(
        (0, 0, 2 * thickness + 2e-4), (width - 0.003, 0, 0), (0, half[1] - 0.006, 0)
    )
    return ObjectModel(
        [
            Part(shapes.rounded_cuboid(half, (0, 0, thickness), 0.009, 0.002), color, 0.8),
            Part(screen, textures.lock_screen(random), 0.2),
        ],
        [upright("box", half, thickness)],
        0.17,
    )


def book(color: Array, random: Generator) -> ObjectModel:
    x, y, z = random.uniform((0.052, 0.078, 0.01), (0.064, 0.092, 0.016))
    pages = tinted((238, 232, 212), 0.95 + 0.05 * noise(random, 24, 2))
    pages[:24] = pages[-24:] = color
    paints = (pages, pages, color * 0.85, pages, textures.book_cover(color, random))
    faces = shapes.cuboid_faces((x, y, z), (0, 0, z))
    parts = [Part(face, paint, 0.1) for face, paint in zip(faces, paints, strict=True)]
    return ObjectModel(parts, [upright("box", (x, y, z), z)], 0.3)


def card(color: Array, digit: int) -> ObjectModel:
    """Thick enough to stand out from the table in depth. Its digit is upright along its y."""
    half = (0.04, 0.052, 0.007)
    face = tinted(color)
    textures.write(face, str(digit), (0.5, 0.52), (0.6, 0.8), textures.ink_on(color))
    faces = shapes.cuboid_faces(half, (0, 0, half[2]))
    parts = [
        Part(it, paint, 0.1) for it, paint in zip(faces, [*[color * 0.9] * 4, face], strict=True)
    ]
    return ObjectModel(parts, [upright("box", half, half[2])], 0.05)


def box(color: Array, random: Generator) -> ObjectModel:
    x, y, z = random.uniform((0.08, 0.095, 0.036), (0.095, 0.115, 0.044))
    wall = 0.002  # half the thickness

    def card(brightness: Array | float) -> Array:
        return tinted(color, brightness * (1 + 0.025 * noise(random, 3, 70)))

    floor = card(0.74 - 0.16 * np.maximum(*np.abs(np.mgrid[-1:1:256j, -1:1:256j]))[..., None] ** 5)
    floor[:, 126:130] = color * 0.4  # where the bottom flaps meet
    parts = [Part(shapes.panel((0, 0, 0.002), (x, 0, 0), (0, y, 0)), floor, 0.0)]
    colliders = [upright("box", (x, y, 0.0015), 0.0015)]
    for side, (out, along) in enumerate([(x, y), (y, x)] * 2):
        pose = make_pose((0, 0, 0), yaw_rotation(side * np.pi / 2)) @ make_pose((out - wall, 0, z))
        outside = card(1.0)
        textures.write(outside, "THIS SIDE UP", (0.36, 0.8), (0.5, 0.22), color * 0.3)
        outside[170:235, 185:235] = np.where(random.random((1, 50, 1)) < 0.4, 40, 235)  # a bar code
        paints = (outside, color, card(fading(0.9, 0.62)), color, KRAFT)
        faces = shapes.cuboid_faces((wall, along, z), (0, 0, 0))
        parts += [Part(f.moved(pose), paint, 0.0) for f, paint in zip(faces, paints, strict=True)]
        colliders.append(Collider("box", (wall, along, z), pose))
        # The lid's flap, folded out and hanging down.
        droop = Rotation.from_euler("y", random.uniform(0.9, 1.15)).as_matrix()
        flap = pose @ make_pose((wall, 0, z - 0.001), droop) @ make_pose((0.024, 0, 0))
        half = (0.024, along - 0.004, 0.0012)
        printed = card(1.05)
        textures.write(printed, "FRAGILE", (0.4, 0.38), (0.5, 0.5), textures.ink_on(color))
        printed[200:] = KRAFT * 1.15  # what is left of the packing tape
        paints = (KRAFT, KRAFT, KRAFT, KRAFT, np.rot90(printed).copy())
        faces = shapes.cuboid_faces(half, (0, 0, 0))
        parts += [Part(f.moved(flap), paint, 0.0) for f, paint in zip(faces, paints, strict=True)]
        colliders.append(Collider("box", half, flap))
    return ObjectModel(parts, colliders, 0.25, Box(np.array([0, 0, z]), 2 * np.array([x, y, z])))


def cup(color: Array, random: Generator) -> ObjectModel:
    """A tumbler, narrow enough to be held from the side."""
    radius, height, wall = random.uniform(0.031, 0.034), random.uniform(0.1, 0.12), 0.003
    foot = radius * random.uniform(0.76, 0.86)
    outside = [(foot - 0.003, 0), (foot, 0.003), (radius, height - 0.003), (radius + 0.001, height)]
    inside = [(radius - wall, height), (foot - wall, 0.008), (0, 0.008)]
    return ObjectModel(
        [
            Part(lathe([*outside, inside[0]]), color, 0.6),
            Part(lathe(inside), tinted(color, fading(0.45, 0.9)), 0.4),
        ],
        [
            upright("cylinder", (foot - 0.001, 0.004), 0.004),
            *shapes.ring((foot - wall / 2, 0.003), (radius - wall / 2, height), wall),
        ],
        random.uniform(0.06, 0.12),
    )


# In a dispenser's own frame, whose x points out of the machine.
SPOUT = np.array([0.17, 0.0, 0.22])


def dispenser(color: Array, random: Generator) -> ObjectModel:
    pieces = [((0.05, 0.07, 0.14), (0, 0, 0.14)), ((0.068, 0.035, 0.025), (0.118, 0, 0.255))]
    parts = [Part(shapes.rounded_cuboid(half, at, 0.01, 0.004), color, 0.7) for half, at in pieces]
    nozzle = lathe([(0.008, 0), (0.008, 0.01)], 12).moved(make_pose(SPOUT))
    colliders = [Collider("box", half, make_pose(at)) for half, at in pieces]
    return ObjectModel([*parts, Part(nozzle, METAL, 0.9)], colliders, 4.0)


PAINTS = ("red", "orange", "yellow", "green", "blue", "purple", "white", "black")
# The maker of each kind, and the colours it comes in.
KINDS: dict[str, tuple[Callable[[Array, Generator], ObjectModel], tuple[str, ...]]] = {
    "mug": (mug, PAINTS),
    "bowl": (bowl, PAINTS),
    "bottle": (bottle, PAINTS[:-1]),
    "can": (can, PAINTS[:-2]),
    "apple": (apple, ("red", "green")),
    "orange": (orange, ("orange",)),
    "lemon": (lemon, ("yellow",)),
    "banana": (banana, ("yellow",)),
    "block": (block, PAINTS[:-2]),
    "phone": (phone, ("black",)),
    "book": (book, PAINTS[:-2]),
    "box": (box, ("brown", "brown", "brown", "white", "blue", "green")),
}
# These stand only in the scenes that need them.
EVERY_KIND = KINDS | {"cup": (cup, PAINTS[:-1]), "dispenser": (dispenser, ("white",))}
