"""Ranked grasps: from the top, from the side, on a rim and on a handle."""

from dataclasses import dataclass, replace

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.perception.containers import WALL_M
from graphcot_ros.perception.outlines import thinned
from graphcot_ros.perception.shape import Shape
from graphcot_ros.robot.hand import Hand
from graphcot_ros.scene.graph import Grasp

FINGER_PLAY_M = 0.004  # least spare opening, both sides together; from the side, 3 times that
SPARE_OPENING_M = 0.028
SURFACE_CLEARANCE_M = 0.003
PALM_CLEARANCE_M = 0.008
TIGHT_MARGIN_M, ROOMY_MARGIN_M = 0.006, 0.018
SNUG_MARGIN_M, SNUG_OPENING_M, SNUG_RISES_M = 0.003, 0.01, (0.005, 0.009, 0.013, 0.017)
RIM_DEPTH_M = 0.015
HANDLE_WIDTH_M = 0.011
# From straight down. The flatter keeps the palm off a tall body, but needs height for the wrist.
SHOULDER_TILT_RAD, WAIST_TILT_RAD = np.radians((50, 78))
THINNEST_SHARE = 0.55  # of the object's shortest side
SHORTEST_FOR_SIDE_M = 0.08
# From above is surest: it needs least room, and the load hangs straight.
_MERIT = {"top": 1.0, "rim": 0.9, "side": 0.55, "handle": 0.5}


@dataclass(frozen=True, eq=False)
class Candidates:
    """The grasps that fit one object, before its neighbours are considered."""

    poses: Array  # (G, 4, 4)
    widths: Array
    openings: Array
    scores: Array
    kinds: Array

    def __getitem__(self, index: Array) -> "Candidates":
        return Candidates(*(column[index] for column in vars(self).values()))


def find_candidates(shape: Shape, level: float, hand: Hand) -> Candidates:
    """`level` is the height of the table."""
    points = thinned(shape.points, 500)
    found = [] if shape.cavity else [_from_top(shape, points, hand)]
    if shape.box.size[2] > SHORTEST_FOR_SIDE_M and shape.box.size[:2].min() < hand.max_width + 0.02:
        found.append(_from_side(shape, points, hand))
    if shape.cavity and shape.cavity.round:
        found.append(_on_rim(shape, points))
    if shape.handle:
        yaw = np.arctan2(shape.handle.direction[1], shape.handle.direction[0]) + np.pi / 2
        poses = _poses(shape.handle.position, np.array([yaw]), 0.0)
        found.append(_candidates("handle", poses, np.array([HANDLE_WIDTH_M]), hand.max_width))
    found = found or [_candidates("top", np.empty((0, 4, 4)), np.empty(0), 0.0)]
    columns = zip(*(vars(each).values() for each in found), strict=True)
    every = Candidates(*map(np.concatenate, columns))
    every = every[
        every.widths + FINGER_PLAY_M * (1 + 2 * (every.kinds == "side")) <= hand.max_width
    ]
    every = every[hand.lowest(every.poses) > level + SURFACE_CLEARANCE_M - 1e-4]
    if not len(every.poses):
        return every
    return every[hand.blocked(points, every.poses, every.openings, 0.002, every.openings) < 2]


def clear_grasps(candidates: Candidates, obstacles: Array, hand: Hand) -> tuple[Grasp, ...]:
    """Those that touch none of the neighbours' points, best first."""
    return _clear(candidates, obstacles, hand, TIGHT_MARGIN_M)


def snug_grasps(candidates: Candidates, obstacles: Array, hand: Hand) -> tuple[Grasp, ...]:
    """For what lies in a bowl: barely open, and a little high, where the bowl is wider."""
    snug = candidates[candidates.kinds == "top"]
    # The rim hides part of it, so the widest measure is the truest.
    openings = np.minimum(snug.openings, snug.widths.max(initial=0) + SNUG_OPENING_M)
    # The bowl's near wall is seen from outside only, so as low as leaves room for its thickness.
    tries = [(rise, TIGHT_MARGIN_M) for rise in SNUG_RISES_M] + [(SNUG_RISES_M[-1], SNUG_MARGIN_M)]
    for rise, margin in tries:
        raised = replace(snug, poses=make_pose((0, 0, rise)) @ snug.poses, openings=openings)
        if grasps := _clear(raised, obstacles, hand, margin):
            break
    return grasps


def sidling_grasps(candidates: Candidates, obstacles: Array, hand: Hand) -> tuple[Grasp, ...]:
    """Beside something tall. The planner finds which way round the wrist will fit."""
    return clear_grasps(candidates[candidates.kinds == "top"], obstacles, hand.slimmed)


def _clear(
    candidates: Candidates, obstacles: Array, hand: Hand, margin: float
) -> tuple[Grasp, ...]:
    poses, openings, scores = candidates.poses, candidates.openings, candidates.scores.copy()
    if len(poses) and len(obstacles):
        cramped = np.flatnonzero(hand.blocked(obstacles, poses, openings, ROOMY_MARGIN_M) > 1)
        if len(cramped):
            blocked = hand.blocked(obstacles, poses[cramped], openings[cramped], margin) > 1
            scores[cramped] *= np.where(blocked, 0.0, 0.9)
    return tuple(
        Grasp(
            poses[i],
            float(candidates.widths[i]),
            float(openings[i]),
            str(candidates.kinds[i]),
            float(scores[i]),
        )
        for i in np.argsort(-scores, kind="stable")
        if scores[i] > 0
    )


def _from_top(shape: Shape, points: Array, hand: Hand) -> Candidates:
    box = shape.box
    z = max(
        box.center[2],
        box.top - hand.palm_setback + PALM_CLEARANCE_M,
        box.bottom + hand.fingertip_reach + SURFACE_CLEARANCE_M,
    )
    reached = points[points[:, 2] > z - hand.fingertip_reach - 0.003]
    center = box.center[:2]
    if z > box.center[2] + 0.02 and len(reached):  # held by its top, as a bottle is by the cap
        center = (reached[:, :2].min(axis=0) + reached[:, :2].max(axis=0)) / 2
    yaws = box.yaw + np.arange(8) * np.pi / 8
    poses = _poses(np.array([*center, z], float), yaws, 0.0)
    if box.size[:2].max() > max(0.095, 1.6 * box.size[:2].min()):
        # A long thing can also be taken off centre, where there may be more room.
        lengthwise = box.pose[:3, int(box.size[1] > box.size[0])]
        across = poses[np.abs(poses[:, :3, 1] @ lengthwise) < 0.5]
        shifted = [
            across + np.pad(lengthwise[:, None] * s, ((0, 1), (3, 0))) for s in (-0.025, 0.025)
        ]
        poses = np.concatenate([poses, *shifted])
    off_center = np.hypot(*(poses[:, :2, 3] - center).T)
    found = _across_body("top", poses, reached, hand)
    found.scores[:] *= 1 - 6 * off_center
    # A sliver is the edge of something half seen, and the fingers would come down on the rest.
    necked = box.size[2] > 1.6 * box.size[:2].max()  # as a bottle is
    return found[found.widths > THINNEST_SHARE * box.size.min() * (0.5 if necked else 1)]


def _from_side(shape: Shape, points: Array, hand: Hand) -> Candidates:
    box = shape.box
    tall = box.size[2] > 0.14
    z = max(box.center[2], box.bottom + hand.wrist_radius) if tall else box.top - 0.022
    yaws = box.yaw + np.arange(8) * np.pi / 4
    poses = _poses(
        np.append(box.center[:2], [z]), yaws, WAIST_TILT_RAD if tall else SHOULDER_TILT_RAD
    )
    # Drawn back, so that the palm stays clear of the body.
    poses[:, :3, 3] -= poses[:, :3, 2] * 0.008
    return _across_body("side", poses, points[np.abs(points[:, 2] - z) < 0.02], hand)


def _on_rim(shape: Shape, points: Array) -> Candidates:
    z, center = shape.box.top - RIM_DEPTH_M, shape.box.center[:2]
    level = points[np.abs(points[:, 2] - z) < 0.006, :2]
    radius = (shape.box.size[0] - WALL_M) / 2
    if len(level) > 10:  # a bowl is narrower where the fingers close than at its rim
        radius = min(radius, float(np.median(np.hypot(*(level - center).T))))
    yaws = np.arange(12) * np.pi / 6
    poses = _poses(np.append(center, [z]), yaws, 0.0)
    poses[:, :3, 3] += poses[:, :3, 1] * radius
    if shape.handle:
        poses = poses[poses[:, :3, 1] @ shape.handle.direction < 0.75]
    found = _candidates("rim", poses, np.full(len(poses), WALL_M), np.inf)
    if shape.outer_box and not shape.handle:  # a finger could come down on a hidden handle
        found.scores[poses[:, :3, 1] @ shape.outer_box.pose[:3, 0] > 0.3] *= 0.4
    return found


def _across_body(kind: str, poses: Array, points: Array, hand: Hand) -> Candidates:
    """Each pose centred on what lies between its fingers."""
    offsets = points[None] - poses[:, None, :3, 3]
    sideways, closing = (np.einsum("gnk,gk->gn", offsets, poses[:, :3, axis]) for axis in (0, 1))
    between = np.abs(sideways) < hand.finger_breadth / 2 + 0.002
    low = np.where(between, closing, 1).min(axis=1, initial=1)
    high = np.where(between, closing, -1).max(axis=1, initial=-1)
    # The extremes of noisy points lie a little outside the surface.
    widths = np.where(between.sum(axis=1) >= 5, np.maximum(high - low - 0.002, 0.003), 1.0)
    poses[:, :3, 3] += poses[:, :3, 1] * ((low + high) / 2)[:, None]
    found = _candidates(kind, poses, widths, hand.max_width)
    # Wider than the narrowest is askew, and turns the object as the fingers close.
    found.scores[:] *= widths.min() / widths
    return found


def _candidates(kind: str, poses: Array, widths: Array, widest: float) -> Candidates:
    openings = np.minimum(widths + SPARE_OPENING_M, widest)
    return Candidates(
        poses, widths, openings, np.full(len(poses), _MERIT[kind]), np.full(len(poses), kind)
    )


def _poses(position: Array, closing_yaws: Array, tilt: float) -> Array:
    """(G, 4, 4) tool poses that close level, and point `tilt` away from straight down."""
    cos, sin, zero = np.cos(closing_yaws), np.sin(closing_yaws), np.zeros(len(closing_yaws))
    closing, level, down = np.array([cos, sin, zero]), np.array([-sin, cos, zero]), [[0], [0], [-1]]
    poses = np.tile(np.eye(4), (len(closing_yaws), 1, 1))
    poses[:, :3, 0] = (np.cos(tilt) * level - np.sin(tilt) * np.array(down)).T
    poses[:, :3, 1] = closing.T
    poses[:, :3, 2] = (np.sin(tilt) * level + np.cos(tilt) * np.array(down)).T
    poses[:, :3, 3] = position
    return poses
