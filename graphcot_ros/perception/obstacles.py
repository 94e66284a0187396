"""Gathers all that the arm must keep clear of."""

from collections import defaultdict
from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from graphcot_ros.core import obstacles as solids
from graphcot_ros.core.geometry import Array, transform_points, yaw_of
from graphcot_ros.core.obstacles import MOST_SOLIDS, Obstacles, keep_out_solids, solid
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.perception.holes import Holes
from graphcot_ros.perception.inventory import Inventory
from graphcot_ros.perception.solids import solids_of
from graphcot_ros.perception.strangers import Strangers
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.surroundings import Surroundings
from graphcot_ros.perception.track import Track
from graphcot_ros.perception.view import View
from graphcot_ros.scene.box import Box

KNOWN_PADDING_M = 0.022
HELD_PADDING_M = 0.045
BEYOND_REACH_M = 0.2  # for what is on its way in
FLOATING_M = 0.04
LIMB_M = 0.28


class ObstacleMap:
    def __init__(
        self, parameters: SceneGraphParameters, inventory: Inventory, surroundings: Surroundings
    ) -> None:
        self._surroundings = surroundings
        self._inventory, self._reach = inventory, parameters.workspace_radius_m + BEYOND_REACH_M
        self._keep_out = keep_out_solids(parameters.keep_out)
        self._began: float | None = None
        self._stamps: dict[str, float] = {}  # the oldest counts, so that a dead camera shows
        self._strangers: dict[str, Strangers] = defaultdict(Strangers)
        self._holes: dict[str, Holes] = defaultdict(Holes)
        self._fitted: WeakKeyDictionary[Track, tuple[Box, Array]] = WeakKeyDictionary()

    def update(
        self, view: View, surface: Surface, base: Array, is_arm: Callable[[Array], Array]
    ) -> None:
        self._began = self._began or view.frame.stamp
        self._stamps[view.frame.frame_id] = view.frame.stamp
        grounded = [
            t for t in self._inventory.resting if not self._may_be_person(t, surface.extent.top)
        ]

        def unexplained(points: Array) -> Array:
            index = np.flatnonzero(np.linalg.norm(points - base, axis=1) < self._reach)
            index = index[~is_arm(points[index])]
            for track in grounded:
                index = index[~track.node.extent.contains(points[index], KNOWN_PADDING_M)]
            for track in self._inventory.tracks:
                if track.node.held and track.upright_from_held is not None:
                    upright = transform_points(track.upright_from_held, points[index])
                    index = index[~track.node.extent.contains(upright, HELD_PADDING_M)]
            return np.bincount(index, minlength=len(points)) > 0

        self._strangers[view.frame.frame_id].update(view, surface, unexplained)
        self._holes[view.frame.frame_id].update(view, surface, is_arm)

    def obstacles(self, table: Box, base_from_start: Array) -> Obstacles:
        """`table` is in the base frame, and everything else in the frame where the base began."""
        found: list[Strangers | Holes] = [*self._strangers.values(), *self._holes.values()]
        others = np.reshape([row for each in found for row in each.solids], (-1, solids.COLUMNS))
        tracks = self._inventory.resting
        rows = np.vstack([others, *(self._solids(track, table.top) for track in tracks)])
        room = MOST_SOLIDS - 1 - len(self._keep_out)
        if len(rows) > room:  # coarser, and never smaller
            extents = ((t.node.id, t.node.extent) for t in tracks)
            rows = np.vstack([others, *(solid(i, b.center, b.size, b.yaw) for i, b in extents)])
        if len(rows) > room:
            rows = np.array([solid(solids.UNEXPLAINED, (0, 0, 0), (2 * self._reach,) * 3)])
        rows[:, solids.CENTER] = transform_points(base_from_start, rows[:, solids.CENTER])
        rows[:, solids.YAW] += yaw_of(base_from_start)
        # The table goes on beyond what is seen of it, unless the arm stands lower.
        size = (4, 4) if table.top < 0.05 else table.size[:2]
        slab = solid(solids.TABLE, table.center - (0, 0, 0.25), (*size, 0.5), table.yaw)
        return Obstacles(
            min(self._stamps.values(), default=0.0), np.vstack([slab, self._keep_out, rows])
        )

    def _solids(self, track: Track, level: float) -> Array:
        box, rows = self._fitted.get(track, (None, np.empty(0)))
        if box is not track.node.box:
            rows = np.array(solids_of(track.node, track.solid, track.node.id))
            self._fitted[track] = track.node.box, rows
        if self._may_be_person(track, level):
            rows = rows.copy()
            rows[:, solids.OWNER] = solids.UNEXPLAINED
        return rows

    def _may_be_person(self, track: Track, level: float) -> bool:
        """It looks like a hand, is as long as a forearm and new, or rests on nothing."""
        box, newcomer = track.node.box, track.first_seen > (self._began or 0)
        if track.node.label == "hand" or (
            newcomer and box.size[:2].max() > LIMB_M and not track.node.cavity
        ):
            return True
        if self._surroundings.has_spout(track.node):  # a dispenser's head, which overhangs
            return False
        return box.bottom > level + FLOATING_M and not any(
            other is not track
            and other.node.box.bottom < box.bottom < other.node.box.top + FLOATING_M / 2
            and other.node.extent.covers(box.center[None], 0.02)[0]
            for other in self._inventory.resting
        )
