"""Scenes built for a kind of task. The seed decides the variant; object 1 is what is asked for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from graphcot_ros.core.geometry import Array, make_pose, yaw_rotation
from graphcot_ros.sim.layout import (
    GAP_M,
    GRASPABLE,
    REACH_M,
    USER,
    Placer,
    Scene,
    SceneObject,
    arrange,
    draw_kind,
    made,
)
from graphcot_ros.sim.objects import EVERY_KIND, KINDS

VARIANTS = {
    "relations": (
        "next_to",
        "side",
        "on",
        "closest",
        "left_of",
        "inside",
        "between",
        "nested",
        "farthest",
    ),
    "ambiguous": ("colors", "colors", "twins"),
    "absent": ("noun", "color", "noun", "destination", "stranger"),
    "multi_step": ("sequence", "all", "stack", "except", "buried", "tidy", "two_places"),
    "handover": ("taken", "taken", "ignored", "taken", "handle"),
    "disturbed": ("moved", "moved", "knocked", "knocked"),
    "pour": ("cup", "dispenser", "mug"),
}
SMALL = ("can", "apple", "orange", "lemon", "block")
LANDMARKS = ("mug", "bottle", "can", "bowl", "book", "banana", "phone")
Things = Sequence[SceneObject]


@dataclass
class _Recipe:
    contents: list[tuple[str, str]]
    placers: dict[int, Placer] = field(default_factory=dict)
    suits: Callable[[Things], Any] = lambda things: True
    # (upper, lower): the upper is stood on or in the lower, and takes no room on the table.
    piles: list[tuple[int, int]] = field(default_factory=list)
    extras: int = 2


def task_scene(suite: str, seed: int) -> Scene:
    random, variants = np.random.default_rng([seed, 6, len(suite)]), VARIANTS[suite]
    variant = variants[seed // 2 % len(variants)]  # even and odd seeds are the two languages
    while True:
        recipe = _RECIPES[suite](variant, random)
        used = {kind for kind, _ in recipe.contents}
        spare = [
            kind
            for kind in KINDS
            if kind not in used | {"box"} | ({"mug", "bowl"} if suite == "pour" else set())
        ]
        extras = [draw_kind([kind], random) for kind in random.permutation(spare)[: recipe.extras]]
        things = [made(*each, random) for each in recipe.contents + extras]
        for _ in range(20):
            objects = _stood(things, recipe, seed, random)
            if objects and recipe.suits(objects):
                return _staged(Scene(seed, objects, variant), suite)


def _stood(
    things: Things, recipe: _Recipe, seed: int, random: Generator
) -> tuple[SceneObject, ...]:
    uppers = dict(recipe.piles)
    order = [index for index in range(len(things)) if index not in uppers]
    placers = {order.index(index): placer for index, placer in recipe.placers.items()}
    gap = 0.035 if recipe.placers else GAP_M
    stood = dict(
        zip(order, arrange([things[i] for i in order], seed, random, gap, placers), strict=False)
    )
    for upper, lower in uppers.items() if stood else ():
        floor = 0.007 if stood[lower].kind == "bowl" else stood[lower].box.top
        stood[upper] = replace(
            things[upper],
            pose=stood[lower].pose
            @ make_pose((0, 0, floor), yaw_rotation(random.uniform(-0.3, 0.3))),
        )
    return tuple(stood[index] for index in sorted(stood))


def _staged(scene: Scene, suite: str) -> Scene:
    if scene.variant == "moved":  # its last object only kept a free place
        *objects, place = scene.objects
        return replace(
            scene, objects=tuple(objects), moves_by=np.append(place.xy - objects[1].xy, 0)
        )
    beads_in = (0 if scene.variant == "dispenser" else 1) if suite == "pour" else None
    return replace(
        scene,
        beads_in=beads_in,
        takes=scene.variant != "ignored",
        knocks=scene.variant == "knocked",
    )


def _near(
    index: int,
    distances: tuple[float, float],
    heading: Callable[[Things, Generator], float] | None = None,
) -> Placer:
    """`index` counts among what stands on the table."""

    def place(placed: Things, random: Generator) -> Array:
        angle = heading(placed, random) if heading else random.uniform(-np.pi, np.pi)
        xy = placed[index].xy + random.uniform(*distances) * np.array(
            [np.cos(angle), np.sin(angle)]
        )
        within = REACH_M[0] - 0.05 < np.hypot(*xy) < REACH_M[1] + 0.03
        return make_pose(
            (*(xy if within else placed[index].xy), 0), yaw_rotation(random.uniform(-np.pi, np.pi))
        )

    return place


def _distinct(kinds: Sequence[str], count: int, random: Generator) -> list[tuple[str, str]]:
    """Of one kind, in different colours."""
    kind = str(random.choice([each for each in kinds if len(set(EVERY_KIND[each][1])) >= count]))
    return [
        (kind, str(color)) for color in random.permutation(sorted(set(EVERY_KIND[kind][1])))[:count]
    ]


def _gap(first: SceneObject, second: SceneObject) -> float:
    return first.box.footprint_gap(second.box)


def _relations(variant: str, random: Generator) -> _Recipe:
    """Objects 1 and 2 are alike in kind and colour, and 3 and 4 tell them apart."""
    kinds = {"on": SMALL, "nested": SMALL, "inside": ("apple", "orange")}.get(variant, GRASPABLE)
    box, twin = draw_kind(["box"], random), draw_kind(kinds, random)
    others = random.permutation(
        [kind for kind in LANDMARKS if kind != twin[0] and (kind != "book" or variant != "nested")]
    )
    first, second = (draw_kind([kind], random) for kind in others[:2])
    recipe = _Recipe([box, twin, twin, first], extras=1)
    if variant == "next_to":
        recipe.placers[3] = _near(1, (0.09, 0.2))
        recipe.suits = lambda t: _gap(t[1], t[3]) < 0.06 and _gap(t[2], t[3]) > 0.18
    elif variant == "side":
        recipe.suits = lambda t: (
            t[1].xy[1] * t[2].xy[1] < 0 and min(abs(t[1].xy[1]), abs(t[2].xy[1])) > 0.06
        )
    elif variant == "closest":
        recipe.suits = lambda t: np.hypot(*(t[2].xy - USER)) - np.hypot(*(t[1].xy - USER)) > 0.08
    elif variant == "farthest":
        recipe.suits = lambda t: _gap(t[1], t[3]) - _gap(t[2], t[3]) > 0.1
    elif variant == "left_of":
        recipe.placers[3] = _near(
            1, (0.12, 0.25), lambda _, r: r.choice([-1, 1]) * np.pi / 2 + r.uniform(-0.4, 0.4)
        )
        recipe.suits = lambda t: (t[1].xy[1] - t[3].xy[1]) * (t[2].xy[1] - t[3].xy[1]) < 0
    elif variant == "between":
        recipe.contents.append(second)
        opposite = _near(
            1,
            (0.12, 0.2),
            lambda t, r: np.arctan2(*(t[1].xy - t[3].xy)[::-1]) + r.uniform(-0.3, 0.3),
        )
        recipe.placers, recipe.extras = {3: _near(1, (0.12, 0.2)), 4: opposite}, 0
        recipe.suits = lambda t: (t[3].xy - t[2].xy) @ (t[4].xy - t[2].xy) > 0
    elif variant == "nested":  # each on a book, and one of those next to object 5
        book = draw_kind(["book"], random)
        recipe.contents[3:], recipe.piles, recipe.extras = [book, book, first], [(1, 3), (2, 4)], 0
        recipe.placers[5] = _near(1, (0.13, 0.24))
        recipe.suits = lambda t: (
            _gap(t[3], t[5]) < 0.06 and min(_gap(t[4], t[5]), _gap(t[2], t[5])) > 0.18
        )
    else:
        recipe.contents[3], recipe.piles = (
            draw_kind(["book" if variant == "on" else "bowl"], random),
            [(1, 3)],
        )
    return recipe


def _ambiguous(variant: str, random: Generator) -> _Recipe:
    box = draw_kind(["box"], random)
    if variant == "twins":
        twin = draw_kind(GRASPABLE, random)
        return _Recipe([box, twin, twin], suits=lambda t: abs(t[1].xy[1] - t[2].xy[1]) > 0.12)
    return _Recipe([box, *_distinct(GRASPABLE, int(random.integers(2, 4)), random)])


def _multi_step(variant: str, random: Generator) -> _Recipe:
    box = draw_kind(["box"], random)
    small = [draw_kind([kind], random) for kind in random.permutation(SMALL)]
    blocks = _distinct(["block"], 3, random)
    other = next(each for each in small if each[0] != "block")
    return {
        "sequence": _Recipe([box, *small[:2]]),
        "all": _Recipe([box, *_distinct(["can", "block", "apple"], 2, random)]),
        "except": _Recipe([box, *blocks]),
        "stack": _Recipe([box, *blocks[:2], other]),
        "buried": _Recipe([box, *blocks[:2]], piles=[(2, 1)]),
        "tidy": _Recipe([box, *small[:3], draw_kind(["bottle", "mug"], random)], extras=0),
        "two_places": _Recipe([box, *small[:2], draw_kind(["book"], random)], extras=1),
    }[variant]


def _single(variant: str, random: Generator) -> _Recipe:
    target = draw_kind(["mug"] if variant == "handle" else GRASPABLE, random)
    recipe = _Recipe([draw_kind(["box"], random), target], extras=3)
    if variant == "moved":
        recipe.contents += [draw_kind([k for k in LANDMARKS if k != target[0]], random), target]
        recipe.extras = 0
    return recipe


def _pour(variant: str, random: Generator) -> _Recipe:
    if variant != "dispenser":
        return _Recipe([draw_kind(["bowl"], random), draw_kind([variant], random)])

    def facing_the_arm(_: Things, random: Generator) -> Array:
        bearing, reach = (
            random.choice([-1, 1]) * random.uniform(0.3, 1.2),
            random.uniform(0.6, 0.82),
        )
        position = (reach * np.cos(bearing), reach * np.sin(bearing), 0)
        return make_pose(
            position, yaw_rotation(bearing + np.pi + np.sign(bearing) * random.uniform(0, 1.1))
        )

    def way_is_clear(things: Things) -> bool:
        front = things[0].pose[:2] @ (0.3, 0, 0, 1)
        wrist = things[0].pose[:2] @ (0.42, 0, 0, 1)  # it is installed where the arm can serve it
        return np.hypot(*wrist) > 0.36 and all(
            np.hypot(*(each.xy - front)) > 0.16 for each in things[1:]
        )

    contents = [("dispenser", "white"), draw_kind(["cup", "cup", "mug"], random)]
    return _Recipe(contents, {0: facing_the_arm}, way_is_clear)


_RECIPES: dict[str, Callable[[str, Generator], _Recipe]] = {
    "relations": _relations,
    "ambiguous": _ambiguous,
    "absent": _single,
    "multi_step": _multi_step,
    "handover": _single,
    "disturbed": _single,
    "pour": _pour,
}
