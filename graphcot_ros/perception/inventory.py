"""The objects that are known: how each is fitted, what it rests on, and where it can be grasped."""

from dataclasses import replace

import numpy as np

from graphcot_ros.core.geometry import Array, invert, make_pose
from graphcot_ros.core.subgoal import Held
from graphcot_ros.perception.association import Sighting
from graphcot_ros.perception.grasps import (
    clear_grasps,
    find_candidates,
    sidling_grasps,
    snug_grasps,
)
from graphcot_ros.perception.outlines import thinned, trimmed_range
from graphcot_ros.perception.shape import fit_shape
from graphcot_ros.perception.shell import Shell
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.track import Track
from graphcot_ros.robot.hand import Hand
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Node

MOVED_M = 0.005  # less is noise, and leaves the node as it is
NEIGHBOURHOOD_M = 0.15  # beyond the gripper's reach from any grasp
REMEMBER_S = 10.0


class Inventory:
    def __init__(self, hand: Hand) -> None:
        self.tracks: list[Track] = []
        self.lost: list[Track] = []  # lately gone; one may turn up elsewhere
        self._hand = hand
        self.next_id = 1
        self._changed_places: list[Box] = []

    @property
    def resting(self) -> list[Track]:
        return [track for track in self.tracks if not track.node.held]

    def add(self, sighting: Sighting, surface: Surface) -> Track:
        track = Track(Node(self.next_id, sighting.box), sighting.shell, sighting.shell.points)
        track.first_seen = sighting.view.frame.stamp
        self.next_id += 1
        self.refit(track, sighting, surface)
        return track

    def remove(self, track: Track) -> None:
        self.tracks.remove(track)
        self._changed_places.append(track.node.extent)
        self.lost.append(track)

    def forget_lost(self, now: float) -> None:
        self.lost = [each for each in self.lost if now - each.node.last_seen < REMEMBER_S]

    def refit(
        self, track: Track, sighting: Sighting, surface: Surface, shell: Shell | None = None
    ) -> None:
        """From the sighting alone, or from a `shell` that takes in earlier ones."""
        old, known = track.node, track in self.tracks
        if not known:
            self.tracks.append(track)
            self.lost = [each for each in self.lost if each is not track]
        track.shell, track.pixels = shell or sighting.shell, sighting.pixels
        track.cropped = min(sighting.cropped, track.cropped) if shell else sighting.cropped
        track.misses, track.just_placed, track.visibility = 0, False, {}
        points = track.shell.points
        self._underpin(track, sighting.box)
        shape = fit_shape(points, self._bottom(track, sighting, surface), sighting.view)
        shares = old.color_shares if shell else sighting.color_shares
        track.node = replace(old, color_shares=shares, last_seen=sighting.view.frame.stamp)
        same_parts = (bool(old.cavity), bool(old.handle)) == (
            bool(shape.cavity),
            bool(shape.handle),
        )
        if (
            known
            and track.candidates
            and same_parts
            and _same_place(old.extent, shape.outer_box or shape.box)
        ):
            return
        track.solid = shape.points
        track.candidates = find_candidates(shape, surface.level_at(shape.box.center), self._hand)
        track.node = replace(
            track.node,
            box=shape.box,
            cavity=shape.cavity,
            handle=shape.handle,
            outer_box=shape.outer_box,
        )
        self._changed_places += [old.extent, track.node.extent]
        if known and old.cavity:
            self._bring_along(old, track.node)

    def carry(self, held: Held | None, base_from_tool: Array, surface: Surface) -> None:
        """The held object moves with the gripper. One that was let go drops onto what is below."""
        for track in self.tracks:
            node = track.node
            if held and node.id == held.node_id:
                if not node.held:
                    self._uncover(node.box)
                tipped = base_from_tool @ held.tool_from_object
                pose = node.box.moved_to(tipped).pose
                track.upright_from_held = pose @ invert(tipped)
                track.move(pose @ invert(node.box.pose))
                track.node = replace(track.node, held=True, certainty=1.0)
                self._changed_places += [] if node.held else [node.extent]
            elif node.held:
                floor = self._support(track, node.box.center, node.box.bottom, surface)
                track.move(make_pose((0, 0, floor - node.box.bottom)))
                track.node, track.just_placed = replace(track.node, held=False), True
                track.visibility = {}
                self._changed_places.append(track.node.extent)

    def refresh_grasps(self) -> None:
        """For the objects near something that has changed."""
        places, self._changed_places, resting = self._changed_places, [], self.resting
        for track in resting if places else ():
            box = track.node.extent
            if track.candidates is None or not any(_neighbours(box, place) for place in places):
                continue
            others = [t for t in resting if t is not track and _neighbours(box, t.node.extent)]
            obstacles = np.concatenate([track.solid[:0], *(thinned(t.solid, 900) for t in others)])
            obstacles = obstacles[box.covers(obstacles, NEIGHBOURHOOD_M)]
            grasps = clear_grasps(track.candidates, obstacles, self._hand)
            if not grasps and any(
                t.node.cavity and t.node.box.covers(box.center[None])[0] for t in others
            ):
                grasps = snug_grasps(track.candidates, obstacles, self._hand)
            hemmed_in = bool(len(track.candidates.poses)) and not grasps
            grasps = grasps or sidling_grasps(track.candidates, obstacles, self._hand)
            if [(g.score, g.base_from_tool.tobytes()) for g in grasps] != [
                (g.score, g.base_from_tool.tobytes()) for g in track.node.grasps
            ] or hemmed_in != track.node.hemmed_in:
                track.node = replace(track.node, grasps=grasps, hemmed_in=hemmed_in)

    def _uncover(self, lifted: Box) -> None:
        """What it stood on was fitted without its top, so that is fitted afresh."""
        for track in self.resting:
            box = track.node.box
            if (
                not track.node.cavity
                and abs(box.top - lifted.bottom) < 0.015
                and box.footprint_gap(lifted) == 0
            ):
                track.node, track.candidates = replace(track.node, grasps=()), None
                track.just_placed = True

    def _underpin(self, track: Track, upper: Box) -> None:
        """Of a block under another, one face may be all that shows. It goes on underneath."""
        for other in self.resting:
            lower = other.node.box
            thin = lower.size[:2].min() < 0.75 * upper.size[:2].min()
            flush = abs(lower.size[:2].max() / upper.size[:2].max() - 1) < 0.3
            under = (
                abs(lower.top - upper.bottom) < 0.015 and upper.covers(lower.center[None], 0.01)[0]
            )
            if other is not track and thin and flush and under:
                center, size = (
                    np.append(a[:2], [b[2]])
                    for a, b in ((upper.center, lower.center), (upper.size, lower.size))
                )
                other.node = replace(other.node, box=Box(center, size, upper.yaw), grasps=())
                # Grasps that were fitted to the one face would close on its top.
                other.solid, other.candidates = other.node.box.shell(0.005, lid=True), None

    def _bottom(self, track: Track, sighting: Sighting, surface: Surface) -> float:
        """Down to its support, unless the camera sees through underneath it."""
        low = float(trimmed_range(track.shell.points[:, 2], 0.02)[0])
        center = sighting.box.center
        support = self._support(track, center, low, surface)
        if low - support > 0.025:
            column = np.linspace((*center[:2], support + 0.01), (*center[:2], low - 0.005), 6)
            if np.mean(sighting.view.sight(column)[1] > 0.01) > 0.3:
                return low
        return support

    def _support(self, track: Track, center: Array, low: float, surface: Surface) -> float:
        floors = [
            (box := other.node.box, other.node.cavity.box.bottom if other.node.cavity else box.top)
            for other in self.resting
            if other is not track
        ]
        under = (
            z for box, z in floors if z < min(low + 0.02, center[2]) and box.covers(center[None])[0]
        )
        return max(under, default=surface.level_at(center))

    def _bring_along(self, before: Node, after: Node) -> None:
        """What is out of sight in a container goes where the container goes."""
        shift = make_pose(after.box.center - before.box.center)
        for track in self.resting:
            unseen = track.node.last_seen < before.last_seen
            if unseen and before.box.contains(track.node.box.center[None])[0]:
                track.move(shift)


def _same_place(first: Box, second: Box) -> bool:
    if np.abs(first.center - second.center).max() > MOVED_M:
        return False
    # A round thing's yaw is arbitrary, so only a long one can be said to have turned.
    long = first.size[:2].max() > 1.2 * first.size[:2].min()
    turned = long and not first.covers(second.corners, 2 * MOVED_M).all()
    sizes = (np.append(np.sort(box.size[:2]), [box.size[2]]) for box in (first, second))
    return not turned and bool(np.abs(np.subtract(*sizes)).max() < 1.6 * MOVED_M)


def _neighbours(first: Box, second: Box) -> bool:
    reach = (first.size[:2].max() + second.size[:2].max()) / 2 + NEIGHBOURHOOD_M
    return bool(np.hypot(*(first.center - second.center)[:2]) < reach)
