"""Chooses where to put a load down."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from graphcot_ros.core.geometry import Array, at_height, transform_points
from graphcot_ros.reasoning.skills.load import Load
from graphcot_ros.reasoning.skills.workspace import Workspace, twist
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import SUPPORTS, USER_FRAME, Node
from graphcot_ros.scene.relations import frame_axes

SET_DOWN_GAP_M = 0.004
LOAD_GAP_M = 0.014
PACKING_GAP_M = 0.006  # between things in a container
BESIDE_GAP_M = (0.025, 0.06)
ASIDE_GAP_M = 0.07  # from what it was in the way of, and from where it stood
HIGHEST_DROP_M = 0.06
PILE_MARGIN_M = 0.005
PLACE_WORTH_M = 0.08
_POSES_TRIED = 130


@dataclass(frozen=True)
class Spot:
    """A place as it was asked for. With no destination, it is on the table."""

    relation: str = "on"
    destination: Node | None = None
    frame: str = USER_FRAME
    away_from: Sequence[Box] = ()
    piled_to: float | None = None  # the height of what it is laid on, within a container


def release_pose(workspace: Workspace, load: Load, spot: Spot, start: Array | None) -> Array | None:
    """The tool pose for letting go that drops the load least; None if there is no room."""
    fitting = list(islice(_fitting(workspace, load, spot), _POSES_TRIED))
    # Where the hand is wider than a container, it lets go from above the rim.
    drops = np.arange(0, HIGHEST_DROP_M if spot.relation == "inside" else 1e-6, 0.006)
    # A better place is worth a little more of a drop.
    options = sorted(
        product(drops, range(len(fitting))),
        key=lambda o: o[0] + PLACE_WORTH_M * o[1] / len(fitting),
    )
    raised = (at_height(fitting[index], fitting[index][2, 3] + drop) for drop, index in options)
    pose = next((pose for pose in raised if can_set_down(workspace, load, pose, start)), None)
    if pose is None and spot.relation == "inside" and spot.destination and not spot.piled_to:
        # A full floor is no full box: the next thing lies on what is there, below the rim.
        rim, contents = spot.destination.box.top, workspace.graph.carried_by(spot.destination.id)
        levels = sorted(node.box.top for node in contents if node.box.top < rim - PILE_MARGIN_M)
        piled = (
            release_pose(workspace, load, replace(spot, piled_to=level), start) for level in levels
        )
        return next((each for each in piled if each is not None), None)
    return pose


def return_pose(workspace: Workspace, load: Load, start: Array | None) -> Array | None:
    """Back where it stood or, if that is taken or gone, on the table nearby."""
    pose, box = load.grasp.base_from_tool, load.node.box
    pose = at_height(pose, pose[2, 3] + SET_DOWN_GAP_M / 2)
    under = [n for n in workspace.others if n.box.covers(box.center[None])[0]]
    floors = [
        workspace.graph.surface.top,
        *(n.cavity.box.bottom if n.cavity else n.box.top for n in under),
    ]
    neighbours = (n for n in workspace.others if n not in under)
    if (
        abs(max(floors) - box.bottom) < 0.01
        and not any(
            n.box.footprint_gap(box) == 0 and n.box.top > box.bottom + 0.01 for n in neighbours
        )
        and can_set_down(workspace, load, pose, start)
    ):
        return pose
    return release_pose(workspace, load, Spot(), start)


def intruder(workspace: Workspace, load: Load, pose: Array, known: Sequence[Node]) -> Node | None:
    """What has come to stand where the load is to go, since the `known` scene."""
    placed = load.node.extent.moved(pose @ load.tool_from_object @ load.node.box.from_base)
    before = {node.id: node.box.center for node in known}
    for node in workspace.others:
        new = node.id not in before or np.linalg.norm(node.box.center - before[node.id]) > 0.015
        if (
            new
            and node.box.top > placed.bottom - HIGHEST_DROP_M
            and placed.footprint_gap(node.extent) < PACKING_GAP_M
        ):
            return node
    return None


def can_set_down(workspace: Workspace, load: Load, pose: Array, start: Array | None) -> bool:
    height = workspace.transit_height(load)
    stops = [
        (workspace.above(load, pose), height),
        (pose, None),
        (load.backed_off(pose), None),
    ]
    return workspace.is_clear(load, pose) and workspace.is_reachable(load, stops, start)


def _fitting(workspace: Workspace, load: Load, spot: Spot) -> Iterator[Array]:
    box, extent = load.node.box, load.node.extent
    floor, places = _places(workspace, box, spot)
    height = (spot.piled_to or floor) + box.size[2] / 2 + SET_DOWN_GAP_M
    square = spot.destination.box.yaw if spot.destination and spot.relation in SUPPORTS else box.yaw
    turns = (square - box.yaw + np.arange(8) * np.pi / 4 + np.pi) % (2 * np.pi) - np.pi
    for place, turn in product(places, sorted(turns, key=abs)):
        pose = load.holding_at(np.append(place, [height]), turn)
        placed = extent.moved(pose @ load.tool_from_object @ box.from_base)
        if twist(pose) < 2.0 and _has_room(workspace, placed, spot):
            yield pose


def _places(workspace: Workspace, box: Box, spot: Spot) -> tuple[float, Array]:
    """The height to set down on, and (N, 2) places to try, best first."""
    destination, table = spot.destination, workspace.graph.surface.top
    if destination is None:
        return table, _spiral(box.center[:2], 0.3, 0.03)
    if spot.relation not in SUPPORTS:
        center = destination.box.center[:2]
        places = _spiral(
            center, destination.box.size[:2].max() / 2 + box.size[:2].max() + 0.06, 0.02
        )
        if spot.relation == "next_to":
            return table, places[np.argsort(np.linalg.norm(places - box.center[:2], axis=1))]
        left, front = frame_axes(spot.frame, workspace.graph.user_position)
        axis = {"left_of": left, "right_of": -left, "in_front_of": front, "behind": -front}[
            spot.relation
        ]
        aim = (places - center) @ axis / np.maximum(np.linalg.norm(places - center, axis=1), 1e-6)
        return table, places[np.argsort(-aim, kind="stable")][: np.sum(aim > 0.85)]
    floor = (
        destination.cavity.box
        if destination.cavity and spot.relation == "inside"
        else destination.box
    )
    level = floor.bottom if spot.relation == "inside" else floor.top
    spare = np.maximum(floor.size[:2] / 2 - box.size[:2].min() / 2 - LOAD_GAP_M - 0.002, 0)
    packed = spot.relation == "inside" and not (destination.cavity and destination.cavity.round)
    spare *= 1.0 if packed else 0.6
    # In a box, from the corners inward, which leaves room for the next thing.
    shares = sorted(
        product(np.linspace(-1, 1, 7), repeat=2),
        key=lambda xy: np.hypot(*xy) * (-1 if packed else 1),
    )
    offsets = np.array([(*(spare * share), 0.0) for share in shares[: None if spare.any() else 1]])
    return level, transform_points(floor.pose, offsets)[:, :2]


def _has_room(workspace: Workspace, placed: Box, spot: Spot) -> bool:
    destination, relation = spot.destination, spot.relation
    if destination and destination.cavity and relation == "inside":
        inside = destination.cavity.box
        if destination.cavity.round:
            off_center = np.hypot(*(placed.center - inside.center)[:2])
            fits = placed.size[:2].max() + LOAD_GAP_M + 2 * off_center < inside.size[0]
        else:
            fits = inside.covers(placed.corners, -LOAD_GAP_M).all()
    elif destination and relation == "on":
        fits = True
    else:
        fits = workspace.graph.surface.covers(placed.corners, -0.03).all()
        fits = fits and all(placed.footprint_gap(box) >= ASIDE_GAP_M for box in spot.away_from)
        if destination:
            low, high = BESIDE_GAP_M
            fits = fits and low <= placed.footprint_gap(destination.extent) <= high
    gap = PACKING_GAP_M if relation == "inside" else LOAD_GAP_M
    return bool(fits) and all(
        other.box.top <= placed.bottom or placed.footprint_gap(other.extent) >= gap
        for other in workspace.others
        if not (destination and (other.id == destination.id or _bears(other, destination)))
    )


def _bears(lower: Node, upper: Node) -> bool:
    return lower.cavity is not None and bool(lower.cavity.box.covers(upper.box.corners).all())


def _spiral(center: Array, reach: float, spacing: float) -> Array:
    """Grid points within `reach` of `center`, nearest first."""
    steps = np.arange(-int(reach / spacing), int(reach / spacing) + 1) * spacing
    offsets = np.array(list(product(steps, steps)))
    return np.asarray(center + offsets[np.argsort(np.hypot(*offsets.T), kind="stable")])
