"""One object as perception remembers it, and what a new frame says about it."""

from dataclasses import dataclass, field, replace

import numpy as np

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.perception.grasps import Candidates
from graphcot_ros.perception.shell import PROBES, Shell
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View
from graphcot_ros.scene.graph import Node

HIDDEN_M = 0.025
RECOLORED = 45  # of 255
HALF_LIFE_S = 60.0
OCCLUSION_DOUBT = 0.3  # what being wholly hidden takes off the certainty at once
CERTAINTY_STEP = 0.1


@dataclass(eq=False)
class Track:
    node: Node
    shell: Shell
    solid: Array  # points of the whole object, with its inferred far side
    candidates: Candidates | None = None
    pixels: Array = field(default_factory=lambda: np.empty(0, int))  # where it was last fitted
    cropped: float = 0.0  # share of its outline that nearer things hid when it was fitted
    just_placed: bool = False  # its pose is the gripper's word, not yet the camera's
    upright_from_held: Array | None = None  # undoes the tilt of the gripper that holds it
    picture: bytes = b""
    first_seen: float = 0.0
    misses: int = 0
    visibility: dict[str, tuple[float, float]] = field(default_factory=dict)  # now, at best

    def move(self, motion: Array) -> None:
        self.node, self.shell = self.node.moved(motion), self.shell.moved(motion)
        self.solid = transform_points(motion, self.solid)
        if self.candidates:
            self.candidates = replace(self.candidates, poses=motion @ self.candidates.poses)

    def note_sighting(self, view: View, seen: float) -> None:
        """Keep `last_seen` and `certainty` up to date. Small changes are no change."""
        camera, now = view.frame.frame_id, view.frame.stamp
        self.visibility[camera] = seen, max(seen, self.visibility.get(camera, (0, 0.3))[1])
        visible = max(seen / best for seen, best in self.visibility.values())
        last_seen = now if seen > 0.1 else min(self.node.last_seen, now)
        certainty = 1 - OCCLUSION_DOUBT * max(1 - visible, self.cropped)
        certainty *= 0.5 ** ((now - last_seen) / HALF_LIFE_S)
        steady = abs(certainty - self.node.certainty) < 0.8 * CERTAINTY_STEP
        stepped = round(certainty / CERTAINTY_STEP) / round(1 / CERTAINTY_STEP)
        self.node = replace(
            self.node, last_seen=last_seen, certainty=self.node.certainty if steady else stepped
        )


@dataclass(frozen=True)
class Evidence:
    seen: float  # share of the object's surface that is where it was
    disturbed: bool  # it has moved, turned or been swapped
    gone: bool


def weigh_evidence(tracks: list[Track], view: View, surface: Surface) -> list[Evidence]:
    """Look where each object was. Hidden is not gone: only seeing past a place empties it."""
    if not tracks:
        return []
    points, colors = (
        np.concatenate(each) for each in zip(*(t.shell.probes for t in tracks), strict=True)
    )
    pixels, past = view.sight(points)
    through = (past > surface.tolerance(view.depth.take(pixels))).reshape(-1, PROBES)
    seen = (past > -HIDDEN_M).reshape(-1, PROBES) & ~through
    change = (view.colors(pixels).astype(np.float32) - colors).reshape(-1, PROBES, 3)
    seen_count, through_count = seen.sum(axis=1), through.sum(axis=1)
    shift = np.abs(np.sum(change * seen[..., None], axis=1)).max(axis=1)
    recolored = (seen_count > PROBES / 2) & (shift > RECOLORED * seen_count)
    disturbed = (through_count >= 0.04 * PROBES) | recolored
    gone = (through_count > 0.15 * PROBES) & (through_count > 0.7 * seen_count)
    columns = (seen_count / PROBES, disturbed, gone)
    return [Evidence(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]
