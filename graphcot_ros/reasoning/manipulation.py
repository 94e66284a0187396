"""Chooses where to grasp and where to put down, so that the hand and its load touch nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from graphcot_ros.core.errors import GraphCotError, UnreachableError
from graphcot_ros.core.geometry import Array, at_height, invert, make_pose, yaw_of, yaw_rotation
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import plan_legs
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Grasp, Node, SceneGraph

HAND_MARGIN_M = 0.008
ROOMY_MARGIN_M = 0.02
TRANSIT_MARGIN_M = 0.05
HOVER_M = 0.04
SET_DOWN_GAP_M = 0.004
LOAD_GAP_M = 0.014
BESIDE_GAP_M = (0.025, 0.06)
HIGHEST_DROP_M = 0.06
_POSES_TRIED = 60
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
        top = max([self.graph.surface.top, *(node.box.top for node in nodes)])
        hanging = load.tool_from_object[2, 3] + load.node.box.size[2] / 2 if load else 0.0
        return float(top + hanging + TRANSIT_MARGIN_M)

    def grasps(self, target: Node) -> Iterator[Load]:
        """Clear and reachable grasps, the narrow, roomy and untwisted ones first."""
        hand = self.kinematics.profile.hand
        for edge in self.graph.edges:
            if edge.target == target.id and edge.relation in ("on", "inside"):
                other = self.graph.nodes[edge.source]
                raise StepError(self.voice("loaded", node=target, other=other))
        if not target.grasps:
            raise StepError(self.voice("too_wide", node=target))
        obstacles = self._obstacles()
        ranked = []
        for grasp in target.grasps:
            tight, cramped = (
                hand.touched_by(obstacles, grasp.base_from_tool, grasp.opening, margin).any()
                for margin in (HAND_MARGIN_M, ROOMY_MARGIN_M)
            )
            for pose in () if tight else (grasp.base_from_tool, grasp.base_from_tool @ _HALF_TURN):
                cost = grasp.width + 0.002 * _twist(pose) + 0.006 * cramped
                ranked.append((cost, replace(grasp, base_from_tool=pose)))
        for _, grasp in sorted(ranked, key=lambda each: each[0]):
            load = Load(target, grasp, invert(grasp.base_from_tool) @ target.box.pose)
            if self._reachable(grasp.base_from_tool, self.transit_height(load)):
                yield load

    def release_pose(self, load: Load, relation: str, destination: Node | None) -> Array | None:
        """The tool pose for letting go that drops the load least; None if there is no room."""
        hand, box = self.kinematics.profile.hand, load.node.box
        obstacles = self._obstacles()
        floor, spots = self._spots(box, relation, destination)
        height = floor + box.size[2] / 2 + SET_DOWN_GAP_M
        object_from_tool = invert(load.tool_from_object)
        fitting = []
        square = destination.box.yaw if destination and relation == "inside" else box.yaw
        turns = (square - box.yaw + np.arange(8) * np.pi / 4 + np.pi) % (2 * np.pi) - np.pi
        for spot, turn in product(spots, sorted(turns, key=abs)):
            yaw = box.yaw + turn
            placed = Box(np.append(spot, height), box.size, yaw)
            pose = placed.pose @ object_from_tool
            if _twist(pose) < 2.0 and self._has_room(placed, relation, destination):
                fitting.append(pose)
                if len(fitting) == _POSES_TRIED:
                    break
        # Where the hand is wider than a container, it lets go from above the rim.
        drops = np.arange(0, HIGHEST_DROP_M if relation == "inside" else 1e-6, 0.006)
        for drop, pose in product(drops, fitting):
            raised = at_height(pose, pose[2, 3] + drop)
            blocked = hand.touched_by(obstacles, raised, load.grasp.opening, HAND_MARGIN_M)
            if not blocked.any() and self._reachable(raised, self.transit_height(load)):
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
        # From the walls inward, which leaves room for the next thing.
        return inside.bottom, _spiral(inside.center[:2], inside.size[:2].max() / 2, 0.012)[::-1]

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
                fits = fits and low <= placed.footprint_gap(destination.box) <= high
        return bool(fits) and all(
            placed.footprint_gap(other.box) >= LOAD_GAP_M or other.box.top <= placed.bottom
            for other in self.others
            if not (destination and other.id == destination.id)
        )

    def _obstacles(self) -> Array:
        shells = [np.empty((0, 3))]
        for node in self.others:
            shells.append(node.box.shell(_SHELL_SPACING_M, lid=node.cavity is None))
            if node.cavity:
                shells.append(node.cavity.box.shell(_SHELL_SPACING_M, lid=node.cavity.round))
        return np.concatenate(shells)

    def _reachable(self, pose: Array, transit_height: float) -> bool:
        try:
            plan_legs(self.kinematics, self.kinematics.profile.home, pose, transit_height)
        except UnreachableError:
            return False
        return True


def _twist(pose: Array) -> float:
    """How far the wrist is turned from facing straight out from the base, in radians."""
    turn = yaw_of(pose) - np.arctan2(pose[1, 3], pose[0, 3])
    return float(abs((turn + np.pi) % (2 * np.pi) - np.pi))


def _spiral(center: Array, reach: float, spacing: float) -> Array:
    """Grid points within `reach` of `center`, nearest first."""
    steps = np.arange(-int(reach / spacing), int(reach / spacing) + 1) * spacing
    offsets = np.array(list(product(steps, steps)))
    return np.asarray(center + offsets[np.argsort(np.hypot(*offsets.T), kind="stable")])
