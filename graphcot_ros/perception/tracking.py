"""Keeps each object's node from frame to frame, and refits only what has changed."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.core.subgoal import Held
from graphcot_ros.perception.color import color_shares
from graphcot_ros.perception.crop import object_crop
from graphcot_ros.perception.grasps import find_grasps
from graphcot_ros.perception.segmentation import FEWEST_POINTS, segment
from graphcot_ros.perception.shape import find_cavity, fit_box
from graphcot_ros.perception.view import View
from graphcot_ros.robot.hand import Hand
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Node

STILL_M = 0.007
HELD_PADDING_M = 0.03
REMEMBER_S = 10.0
CONFIRM_FRAMES = 2  # in a row, before an object is believed to have come or gone
_CORE = np.array(np.meshgrid((-0.2, 0, 0.2), (-0.2, 0, 0.2), (0.1, 0.4))).reshape(3, -1).T


@dataclass(frozen=True, eq=False)
class NamingJob:
    node_id: int
    crop: Array


@dataclass(eq=False)
class _Track:
    node: Node
    point_count: int = 0
    mean_color: Array | None = None
    clear_fit: bool = False  # fitted where it now is, with the arm out of the way
    named_size: Array | None = None  # its size when last sent for naming from a clear view
    sightings: int = 0
    misses: int = 0


class Tracker:
    def __init__(self, hand: Hand) -> None:
        self._hand = hand
        self._tracks: list[_Track] = []
        self._lost: list[_Track] = []
        self._next_id = 1

    @property
    def nodes(self) -> dict[int, Node]:
        return {track.node.id: track.node for track in self._tracks if track.node.id}

    def set_name(self, node_id: int, label_scores: dict[str, float]) -> None:
        for track in self._tracks + self._lost:
            if track.node.id == node_id:
                track.node = replace(track.node, label_scores=label_scores)

    def carry(self, held: Held | None, base_from_tool: Array, surface_z: float) -> None:
        """The held object moves with the gripper. One that was let go drops onto what is below."""
        for track in self._tracks:
            node = track.node
            if held and node.id == held.node_id:
                track.node = replace(
                    _moved(node, base_from_tool @ held.tool_from_object), held=True
                )
                track.clear_fit = False
            elif node.held:
                pose = node.box.pose.copy()
                pose[2, 3] = self._support_under(node, surface_z) + node.box.size[2] / 2
                track.node = replace(_moved(node, pose), held=False)

    def update(self, view: View, on_arm: Array) -> list[NamingJob]:
        """Take a frame. Returns the pictures of objects that need a name."""
        for track in self._tracks:
            if track.node.held:
                on_arm = on_arm | track.node.box.contains(view.points, HELD_PADDING_M)
        arm_depth = _arm_depth(view, on_arm)
        free = np.flatnonzero(~on_arm)
        claims = self._claim(view, [free[group] for group in segment(view.points[free])])
        for track in [track for track in self._tracks if not track.node.held]:
            if track not in claims:
                self._miss(track, view)
        jobs = []
        for track, index in claims.items():
            pixels = view.pixels[index]
            hidden = np.sum(arm_depth.flat[pixels] < view.depth.flat[pixels] + 0.03) > 3
            if self._observe(track, view, index, bool(hidden)):
                others = np.delete(view.pixels, index)
                jobs.append(NamingJob(track.node.id, object_crop(view.frame.color, pixels, others)))
        return jobs

    def _claim(self, view: View, groups: list[Array]) -> dict[_Track, Array]:
        """Share the points out. Known objects that touch keep apart; the rest are new tracks."""
        resting = [track for track in self._tracks if not track.node.held]
        resting.sort(key=lambda track: float(track.node.box.size.prod()))
        claims: dict[_Track, list[Array]] = {}
        for group in groups:
            points = view.points[group]
            middle, reach = points[0, :2], np.ptp(points[:, :2], axis=0).sum()
            nearby = [
                track
                for track in resting
                if np.hypot(*(track.node.box.center[:2] - middle))
                < reach + track.node.box.size.max()
            ]
            gaps = {track: _gap(track.node, points) for track in nearby}
            owners = [track for track in nearby if np.sum(gaps[track] < 0.002) >= FEWEST_POINTS / 2]
            if not owners:
                self._tracks.append(_Track(Node(0, fit_box(points, view.surface.top))))
                claims[self._tracks[-1]] = [group]
                continue
            # The smallest box that holds a point has it; other points go to the nearest.
            choice = np.argmin([np.maximum(gaps[track], 0.003) for track in owners], axis=0)
            for number, track in enumerate(owners):
                claims.setdefault(track, []).append(group[choice == number])
        joined = {track: np.concatenate(parts) for track, parts in claims.items()}
        return {track: index for track, index in joined.items() if len(index) >= FEWEST_POINTS / 2}

    def _observe(self, track: _Track, view: View, index: Array, hidden: bool) -> bool:
        """Update a track from its points. True if it needs naming."""
        points, colors = view.points[index], view.frame.color.reshape(-1, 3)[view.pixels[index]]
        track.node = replace(track.node, last_seen=view.frame.stamp)
        track.misses, track.sightings = 0, track.sightings + 1
        if track.node.id and hidden:
            return False
        recolored = track.mean_color is not None and _recolored(track.mean_color, colors)
        strays = np.mean(~track.node.box.contains(points, STILL_M))
        unchanged = strays < 0.03 and len(points) > 0.7 * track.point_count and not recolored
        if track.node.id and track.clear_fit and unchanged:
            return False
        bottom = self._support_under(track.node, view.surface.top)
        box = fit_box(points, bottom)
        cavity = find_cavity(points, box)
        grasps = find_grasps(points, box, cavity, self._hand)
        shares = color_shares(colors)
        track.node = replace(track.node, box=box, cavity=cavity, grasps=grasps, color_shares=shares)
        placed = not track.clear_fit and track.named_size is not None
        track.point_count, track.mean_color = len(points), colors.mean(axis=0)
        track.clear_fit = not hidden
        if placed:  # the arm put it there, so what it is is not in doubt
            track.named_size = box.size
            return False
        if not track.node.id:
            # Scraps next to the arm are more likely the arm than something new.
            if track.sightings < CONFIRM_FRAMES or (hidden and len(points) < 5 * FEWEST_POINTS):
                return False
            self._identify(track, view.frame.stamp)
        elif track.named_size is not None and _alike(box.size, track.named_size) and not recolored:
            return False
        track.named_size = None if hidden else box.size
        track.node = replace(track.node, label_scores={})
        return True

    def _identify(self, track: _Track, now: float) -> None:
        """Something that looks like an object just lost is that object, moved."""
        self._lost = [lost for lost in self._lost if now - lost.node.last_seen < REMEMBER_S]
        twins = [
            lost
            for lost in self._lost
            if lost.node.color == track.node.color
            and _alike(lost.node.box.size, track.node.box.size)
        ]
        if len(twins) == 1:
            self._lost.remove(twins[0])
            track.node = replace(track.node, id=twins[0].node.id)
        else:
            track.node = replace(track.node, id=self._next_id)
            self._next_id += 1

    def _miss(self, track: _Track, view: View) -> None:
        """An unseen object is gone only if the camera sees through the place where it was."""
        box = track.node.box
        behind = view.clearance_behind(transform_points(box.pose, _CORE * box.size))
        seen_through = np.mean(behind > min(0.01, box.size[2] / 2)) > 0.6
        track.misses = track.misses + 1 if seen_through else 0
        if not track.node.id or track.misses >= CONFIRM_FRAMES:
            self._tracks.remove(track)
            if track.node.id:
                self._lost.append(track)

    def _support_under(self, node: Node, surface_z: float) -> float:
        tops = [
            other.box.top
            for other in self.nodes.values()
            if other.id != node.id
            and not (other.cavity or other.held)
            and other.box.top < min(node.box.bottom + 0.015, node.box.center[2])
            and other.box.covers(node.box.center[None])[0]
        ]
        return max(tops, default=surface_z)


def _gap(node: Node, points: Array) -> Array:
    """How far each point is from the node's material; 0 or less within it."""
    gap = node.box.excess(points).max(axis=1)
    if node.cavity and not node.cavity.round:
        gap = np.maximum(gap, -node.cavity.box.excess(points)[:, :2].max(axis=1))
    return np.asarray(gap)


def _moved(node: Node, pose: Array) -> Node:
    box: Box = node.box.moved_to(pose)
    motion = box.pose @ invert(node.box.pose)
    grasps = tuple(replace(g, base_from_tool=motion @ g.base_from_tool) for g in node.grasps)
    cavity = node.cavity and replace(
        node.cavity, box=node.cavity.box.moved_to(motion @ node.cavity.box.pose)
    )
    return replace(node, box=box, grasps=grasps, cavity=cavity)


def _arm_depth(view: View, on_arm: Array) -> Array:
    """Per pixel, the depth of the nearest part of the arm close by in the image."""
    depth = np.full(view.depth.shape, np.inf, np.float32)
    depth.flat[view.pixels[on_arm]] = view.depth.flat[view.pixels[on_arm]]
    return cv2.erode(depth, np.ones((13, 13), np.uint8))


def _alike(first: Array, second: Array) -> bool:
    return bool(np.allclose(np.sort(first), np.sort(second), rtol=0.2, atol=0.005))


def _recolored(mean_color: Array, colors: Array) -> bool:
    return bool(np.abs(colors[::4].mean(axis=0) - mean_color).max() > 40)
