"""Large holes in the depth image of the table. Glass makes them, so each is an obstacle."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.obstacles import NO_DEPTH, solid
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View

NARROWEST_M = 0.028  # thinner ones are the shadows of the sensor's projector
WIDEST_M = 0.16  # a wider one is taken to be as deep as it is seen, and no more
TALLEST_M = 0.4
BARE_SHARE = 0.4  # of its border; a hole within a mug or a phone is part of that
REMEMBER_S = 120.0


@dataclass(frozen=True, eq=False)
class _Hole:
    center: Array
    size: Array
    yaw: float
    seen_at: float


class Holes:
    """Of one camera. A hole is remembered until the camera sees through where it was."""

    def __init__(self) -> None:
        self._holes: list[_Hole] = []

    @property
    def solids(self) -> list[list[float]]:
        return [solid(NO_DEPTH, hole.center, hole.size, hole.yaw) for hole in self._holes]

    def update(self, view: View, surface: Surface, is_arm: Callable[[Array], Array]) -> None:
        now = view.frame.stamp
        self._holes = [
            h for h in self._holes if abs(now - h.seen_at) < REMEMBER_S and not _is_gone(h, view)
        ]
        distance = float(np.linalg.norm(view.eye - surface.base_from_surface[:3, 3]))
        width = max(3, round(NARROWEST_M * view.camera.fx / distance))
        kernel = np.ones((width, width), np.uint8)
        large = cv2.morphologyEx((view.depth == 0).astype(np.uint8), cv2.MORPH_OPEN, kernel)
        if not large.any():
            return
        count, labels = cv2.connectedComponents(large)
        bare = surface.bare(view)
        for label in range(1, count):
            mask = (labels == label).astype(np.uint8)
            border = (cv2.dilate(mask, np.ones((7, 7), np.uint8)) > 0) & (view.depth > 0)
            # Beside the arm it is the arm's shadow, or a part of what is already known.
            if (
                not border.any()
                or bare[border].mean() < BARE_SHARE
                or is_arm(view.cloud[border]).mean() > 0.1
            ):
                continue
            if hole := _standing_in(view, surface, mask):
                apart = [
                    h for h in self._holes if np.hypot(*(h.center - hole.center)[:2]) > NARROWEST_M
                ]
                self._holes = [*apart, hole]


def _is_gone(hole: _Hole, view: View) -> bool:
    axis = hole.center + np.outer((-0.3, 0, 0.3), (0, 0, hole.size[2]))
    return bool((view.sight(axis)[1] > 0).all())


def _standing_in(view: View, surface: Surface, mask: Array) -> _Hole | None:
    """The thing that stands at the hole's near end, and is tall enough to hide the rest."""
    level, eye = surface.level_at(view.eye), view.eye
    outline = max(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)
    rays = view.rays(outline[:, 0, 1], outline[:, 0, 0])
    rays = rays[rays[:, 2] < -0.05]
    if not len(rays):
        return None
    ground = rays[:, :2] * (level - eye[2]) / rays[:, 2:]  # from the point below the camera
    ranges = np.hypot(*ground.T)
    foot = ground[ranges < ranges.min() + 2 * NARROWEST_M]
    ahead = foot.mean(axis=0) / max(np.hypot(*foot.mean(axis=0)), 1e-6)
    across = foot @ (-ahead[1], ahead[0])
    width, near = max(np.ptp(across), NARROWEST_M), float((foot @ ahead).min())
    depth = min(width, WIDEST_M)
    height = (eye[2] - level) * (1 - (near + depth) / ranges.max())
    height = float(np.clip(height, NARROWEST_M, TALLEST_M))
    middle = (across.min() + across.max()) / 2 * np.array([-ahead[1], ahead[0]])
    center = np.append(eye[:2] + ahead * (near + depth / 2) + middle, [level + height / 2])
    if surface.distance_outside(center[None])[0] > 0:
        return None
    yaw = float(np.arctan2(ahead[1], ahead[0]))
    return _Hole(center, np.array([depth, width, height]), yaw, view.frame.stamp)
