"""Chooses where to grasp and where to put down, so that the hand and its load touch nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from graphcot_ros.core.errors import GraphCotError, UnreachableError
from graphcot_ros.core.geometry import (
    Array,
    at_height,
    invert,
    make_pose,
    transform_points,
    yaw_of,
    yaw_rotation,
)
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import plan_legs
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import SUPPORTS, Grasp, Node, SceneGraph

HAND_MARGIN_M = 0.01
TRANSIT_MARGIN_M = 0.05
HOVER_M = 0.045
SIDE_BACK_OFF_M = 0.04
UNTOUCHABLE_MARGIN_M = 0.03
SET_DOWN_GAP_M = 0.004
LOAD_GAP_M = 0.014
PACKING_GAP_M = 0.006  # between things in a container
BESIDE_GAP_M = (0.025, 0.06)
MOST_TILT_RAD = np.radians(15)  # of a load on its way
HIGHEST_DROP_M = 0.06
_POSES_TRIED = 130
_SHELL_SPACING_M = 0.008
_HALF_TURN = make_pose((0, 0, 0), yaw_rotation(np.pi))


class StepError(GraphCotError):
    """A step cannot be done, or did not work. The text is the reason, in the user's language."""


@dataclass(frozen=True, eq=False)
class Load:
    """An object as the gripper holds it, or will."""

    node: Node
    grasp: Grasp
    tool_from_object: Array

    @property
    def hanging(self) -> float:
        """How far its underside is below the tool centre."""
        return float(self.grasp.base_from_tool[2, 3] - self.node.box.bottom)

    def is_let_go(self, gripper_width: float) -> bool:
        """Whether the fingers are as open as on the way in."""
        return gripper_width > self.grasp.opening - 0.002

    def backed_off(self, pose: Array) -> Array:
        """From a pose that holds it, straight back until the fingers are clear of it."""
        rise = self.node.box.size[2] - self.hanging
        return pose @ make_pose((0, 0, -HOVER_M - (SIDE_BACK_OFF_M if _tilted(pose) else rise)))


@dataclass(frozen=True, eq=False)
class Workspace:
    """The scene as it stands in the way of moving `target`."""

    graph: SceneGraph
    target: Node | None
    kinematics: Kinematics
    voice: Voice

    @property
    def others(self) -> list[Node]:
        moving = self.target and self.target.id
        return [node for node in self.graph.nodes.values() if node.id != moving]

    def transit_height(self, load: Load | None) -> float:
        """The tool height at which hand and load pass over everything."""
        nodes = self.others if load else self.graph.nodes.values()
        top = max([self.graph.surface.top, *(node.extent.top for node in nodes)])
        return float(top + (load.hanging if load else 0.0) + TRANSIT_MARGIN_M)

    def grasps(self, target: Node) -> Iterator[Load]:
        """Clear and reachable grasps, the narrow, roomy and untwisted ones first."""
        for edge in self.graph.edges:
            if edge.target == target.id and edge.relation in SUPPORTS:
                other = self.graph.nodes[edge.source]
                raise StepError(self.voice("loaded", node=target, other=other))
        if not (target.grasps or target.hemmed_in):
            raise StepError(self.voice("too_wide", node=target))
        taught = target.lesson.grasp if target.lesson else ""
        turned = [
            replace(grasp, base_from_tool=pose)
            for grasp in target.grasps
            if taught in ("", grasp.kind)
            for pose in (grasp.base_from_tool, grasp.base_from_tool @ _HALF_TURN)
        ]
        for grasp in sorted(turned, key=lambda g: 0.04 * _twist(g.base_from_tool) - g.score):
            load, pose = (
                Load(target, grasp, invert(grasp.base_from_tool) @ target.box.pose),
                grasp.base_from_tool,
            )
            # The graph's grasps are clear along their own line; a tilted hand also comes down.
            if (
                self._clear(load, pose) if _tilted(pose) else self._spares_untouchables(load, pose)
            ) and self._reachable(load):
                yield load

    def release_pose(self, load: Load, relation: str, destination: Node | None) -> Array | None:
        """The tool pose for letting go that drops the load least; None if there is no room."""
        box = load.node.box
        floor, spots = self._spots(box, relation, destination)
        height = floor + box.size[2] / 2 + SET_DOWN_GAP_M
        object_from_tool, extent = invert(load.tool_from_object), load.node.extent
        fitting = []
        square = destination.box.yaw if destination and relation == "inside" else box.yaw
        turns = (square - box.yaw + np.arange(8) * np.pi / 4 + np.pi) % (2 * np.pi) - np.pi
        for spot, turn in product(spots, sorted(turns, key=abs)):
            placed = make_pose(np.append(spot, height), yaw_rotation(box.yaw + turn))
            pose = placed @ object_from_tool
            if _twist(pose) < 2.0 and self._has_room(
                extent.moved(placed @ box.from_base), relation, destination
            ):
                fitting.append(pose)
                if len(fitting) == _POSES_TRIED:
                    break
        # Where the hand is wider than a container, it lets go from above the rim.
        drops = np.arange(0, HIGHEST_DROP_M if relation == "inside" else 1e-6, 0.006)
        for drop, pose in product(drops, fitting):
            raised = at_height(pose, pose[2, 3] + drop)
            if self._clear(load, raised) and self._reachable(load, raised):
                return raised
        return None

    def _spots(self, box: Box, relation: str, destination: Node | None) -> tuple[float, Array]:
        """The height to set down on, and (N, 2) places to try, best first."""
        if destination is None:
            return self.graph.surface.top, _spiral(box.center[:2], 0.3, 0.03)
        if relation == "next_to":
            spots = _spiral(destination.box.center[:2], destination.box.size[:2].max() + 0.1, 0.025)
            nearest = np.argsort(np.linalg.norm(spots - box.center[:2], axis=1))
            return self.graph.surface.top, spots[nearest]
        if relation == "on":
            if destination.cavity:
                raise StepError(self.voice("not_flat", node=destination))
            return destination.box.top, destination.box.center[None, :2]
        if destination.cavity is None:
            raise StepError(self.voice("not_open", node=destination))
        inside = destination.cavity.box
        if destination.cavity.round:
            return inside.bottom, inside.center[None, :2]
        # From the corners inward, which leaves room for the next thing.
        spare = inside.size[:2] / 2 - box.size[:2].min() / 2 - LOAD_GAP_M - 0.002
        shares = sorted(
            product((-1, -0.5, 0, 0.5, 1), repeat=2), key=lambda xy: -np.hypot(xy[0], xy[1])
        )
        offsets = np.column_stack([np.array(shares) * spare, np.zeros(len(shares))])
        return inside.bottom, transform_points(inside.pose, offsets)[:, :2]

    def _has_room(self, placed: Box, relation: str, destination: Node | None) -> bool:
        if destination and destination.cavity and relation == "inside":
            inside = destination.cavity.box
            if destination.cavity.round:
                fits = placed.size[:2].max() + LOAD_GAP_M < inside.size[0]
            else:
                fits = inside.covers(placed.corners, -LOAD_GAP_M).all()
        elif destination and relation == "on":
            fits = True
        else:
            fits = self.graph.surface.covers(placed.corners, -0.03).all()
            if destination:
                low, high = BESIDE_GAP_M
                fits = fits and low <= placed.footprint_gap(destination.extent) <= high
        gap = PACKING_GAP_M if relation == "inside" else LOAD_GAP_M
        return bool(fits) and all(
            placed.footprint_gap(other.extent) >= gap or other.box.top <= placed.bottom
            for other in self.others
            if not (destination and other.id == destination.id)
        )

    def _clear(self, load: Load, pose: Array) -> bool:
        """Whether the hand can come to the pose, and leave it, without touching anything else."""
        clear = not self._touches(self._obstacles, load, pose, HAND_MARGIN_M)
        return clear and self._spares_untouchables(load, pose)

    def _spares_untouchables(self, load: Load, pose: Array) -> bool:
        return not self._touches(self._untouchables, load, pose, UNTOUCHABLE_MARGIN_M)

    def _touches(self, points: Array, load: Load, pose: Array, margin: float) -> bool:
        poses = [pose]
        if _tilted(pose):
            ends = (pose, load.backed_off(pose))
            poses += [
                at_height(end, end[2, 3] + rise) for end in ends for rise in np.arange(0, 0.3, 0.02)
            ]
        openings = np.full(len(poses), load.grasp.opening)
        points = points[
            np.hypot(*(points[:, :2] - pose[:2, 3]).T) < (0.4 if _tilted(pose) else 0.16)
        ]
        return bool(
            self.kinematics.profile.hand.blocked(points, np.array(poses), openings, margin).any()
        )

    @cached_property
    def _obstacles(self) -> Array:
        return _shells(self.others)

    @cached_property
    def _untouchables(self) -> Array:
        return _shells(node for node in self.others if node.lesson and node.lesson.never_touch)

    def _reachable(self, load: Load, release: Array | None = None) -> bool:
        """Whether the arm can make the whole way, by the paths that the policy will take."""
        grasp, height = load.grasp.base_from_tool, self.transit_height(load)
        stops = [(load.backed_off(grasp), height), (grasp, None), (at_height(grasp, height), None)]
        if release is not None:
            stops += [(release, height), (load.backed_off(release), None)]
        positions = self.kinematics.profile.home
        try:
            for pose, transit_height in stops:
                legs = plan_legs(self.kinematics, positions, pose, transit_height)
                positions = legs[-1][-1]
                carried = legs[1] if pose is release else ()
                tilts = (self.kinematics.forward(each)[2, :3] @ grasp[2, :3] for each in carried)
                if min(tilts, default=1) < np.cos(MOST_TILT_RAD):
                    return False
        except UnreachableError:
            return False
        return True


def _shells(nodes: Iterable[Node]) -> Array:
    shells = [np.empty((0, 3))]
    for node in nodes:
        shells.append(node.extent.shell(_SHELL_SPACING_M, lid=node.cavity is None))
        if node.cavity:
            shells.append(node.cavity.box.shell(_SHELL_SPACING_M, lid=False))
    return np.concatenate(shells)


def _tilted(pose: Array) -> bool:
    return bool(pose[2, 2] > -0.95)


def _twist(pose: Array) -> float:
    """How far the wrist is turned from facing straight out from the base, in radians."""
    turn = yaw_of(pose) - np.arctan2(pose[1, 3], pose[0, 3])
    return float(abs((turn + np.pi) % (2 * np.pi) - np.pi))


def _spiral(center: Array, reach: float, spacing: float) -> Array:
    """Grid points within `reach` of `center`, nearest first."""
    steps = np.arange(-int(reach / spacing), int(reach / spacing) + 1) * spacing
    offsets = np.array(list(product(steps, steps)))
    return np.asarray(center + offsets[np.argsort(np.hypot(*offsets.T), kind="stable")])
