"""Grasps from above that fit the gripper: across the body, or on a container's rim."""

from collections.abc import Iterator

import numpy as np

from graphcot_ros.core.geometry import Array, invert, top_down_pose, transform_points
from graphcot_ros.perception.shape import WALL_M
from graphcot_ros.robot.hand import Hand
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Cavity, Grasp

FINGER_PLAY_M = 0.005  # least spare opening, both sides together
SURFACE_CLEARANCE_M = 0.003
PALM_CLEARANCE_M = 0.008
RIM_DEPTH_M = 0.015
RIM_OPENING_M = 0.036
_MOST_POINTS = 1500


def find_grasps(points: Array, box: Box, cavity: Cavity | None, hand: Hand) -> tuple[Grasp, ...]:
    """Best first. Neighbours are not considered here."""
    points = points[:: len(points) // _MOST_POINTS + 1].astype(float)
    if cavity:
        return tuple(_rim_grasps(points, box, cavity, hand)) if cavity.round else ()
    # A wider grasp is askew, and turns the object as the fingers close.
    return tuple(sorted(_top_grasps(points, box, hand), key=lambda grasp: grasp.width))


def _top_grasps(points: Array, box: Box, hand: Hand) -> Iterator[Grasp]:
    z = max(
        box.center[2],
        box.top - hand.palm_setback + PALM_CLEARANCE_M,
        box.bottom + hand.fingertip_reach + SURFACE_CLEARANCE_M,
    )
    if z + SURFACE_CLEARANCE_M > box.top + hand.fingertip_reach:
        return
    reached = points[points[:, 2] > z - hand.fingertip_reach - 0.003]
    upright = z > box.center[2] + 0.02  # held by its top, as a bottle is by the cap
    center = _middle(reached) if upright else box.center[:2]
    for yaw in box.yaw + np.arange(8) * np.pi / 8:
        pose = top_down_pose(np.append(center, z), yaw)
        local = transform_points(invert(pose), reached)
        between = local[np.abs(local[:, 0]) < hand.finger_breadth / 2, 1]
        if len(between) < 10:
            continue
        low, high = np.percentile(between, (1, 99))
        if high - low + FINGER_PLAY_M <= hand.max_width:
            pose[:3, 3] += pose[:3, 1] * (low + high) / 2
            yield Grasp(pose, float(high - low), min(high - low + 0.03, hand.max_width), "top")


def _middle(points: Array) -> Array:
    return np.asarray(np.percentile(points[:, :2], (1, 99), axis=0).mean(axis=0))


def _rim_grasps(points: Array, box: Box, cavity: Cavity, hand: Hand) -> Iterator[Grasp]:
    z, center = box.top - RIM_DEPTH_M, cavity.box.center[:2]
    level = points[np.abs(points[:, 2] - z) < 0.006, :2]
    radius = (cavity.box.size[0] + WALL_M) / 2
    if len(level) > 10:  # a bowl is narrower where the fingers close than at its rim
        radius = min(radius, float(np.median(np.linalg.norm(level - center, axis=1))))
    for yaw in np.arange(16) * np.pi / 8:
        position = center + radius * np.array([np.cos(yaw), np.sin(yaw)])
        pose = top_down_pose(np.append(position, z), yaw)
        # This leaves out the side with the handle.
        if hand.touched_by(points, pose, RIM_OPENING_M - 0.008, 0.008).sum() < 3:
            yield Grasp(pose, WALL_M, RIM_OPENING_M, "rim")
