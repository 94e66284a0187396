"""How what is computed today differs from what was recorded, in words; nothing if it does not."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array, pose_error
from graphcot_ros.core.obstacles import KEEP_OUT, OWNER
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import pose_of
from graphcot_ros.perception.surroundings import USER_MOVED_M
from graphcot_ros.recording import layout
from graphcot_ros.scene.appearance import overlap
from graphcot_ros.scene.graph import Edge, Node, SceneGraph

SAME_M = 0.001
SAME_RAD = np.radians(0.5)
# Where perception has to start afresh, it fits and names each object from another frame.
NEAR_M = 0.015
PLAINLY_SEEN = 0.9
PLAIN_EDGE = 0.9
ALIKE = 0.25


def graph_difference(then: SceneGraph, now: SceneGraph, exact: bool) -> str:
    return next(chain((_exact if exact else _plain)(then, now), _given(then, now)), "")


def result_difference(then: Entry | None, now: Entry | None) -> str:
    """Of the planner's results. Their wording does not count."""
    if then and now and then.topic == now.topic == layout.SUBGOAL and _gist(then) == _gist(now):
        old, new = then.message, now.message
        distance, angle = pose_error(pose_of(old.pose), pose_of(new.pose))
        wider = new.gripper_width - old.gripper_width
        for name in ("speed", "grip_force_n", "tolerance_m", "tolerance_rad"):
            if (was := getattr(old, name)) != getattr(new, name):
                return f"the step '{old.words}' has {name} {getattr(new, name)}, and had {was}"
        if distance > SAME_M or angle > SAME_RAD or abs(wider) > SAME_M:
            return (
                f"the step '{old.words}' is {distance * 1000:.1f} mm and {np.degrees(angle):.1f}° "
                f"from the recorded one, with the gripper {wider * 1000:+.0f} mm wider"
            )
    same = then and now and _gist(then) == _gist(now)
    return "" if same else f"recorded: {_words(then)}; now: {_words(now)}"


def _exact(then: SceneGraph, now: SceneGraph) -> Iterator[str]:
    for old, new in _pairs(then, now):
        apart = np.linalg.norm(old.box.corners - new.box.corners, axis=1).max()
        if (old.label, old.color) != (new.label, new.color):
            yield f"{old.caption} is now {new.caption}"
        if apart > SAME_M:
            yield _moved(old, new)
        if len(old.grasps) != len(new.grasps) or any(
            np.greater(pose_error(a.base_from_tool, b.base_from_tool), (SAME_M, SAME_RAD)).any()
            for a, b in zip(old.grasps, new.grasps, strict=True)
        ):
            yield f"{old.caption} has other grasps"
    yield from _unpaired(then, now, 0.0)
    yield from _lone_edges(then, now, 0.0, set(then.nodes))
    if not _same(then.obstacles.solids, now.obstacles.solids):
        yield "the obstacles differ"


def _given(then: SceneGraph, now: SceneGraph) -> Iterator[str]:
    """What the user has told perception."""
    for old, new in _pairs(then, now):
        if old.lesson != new.lesson:
            yield f"{old.caption} is now {new.caption}, as it was taught"
    solids = (graph.obstacles.solids for graph in (then, now))
    if not _same(*(rows[rows[:, OWNER] == KEEP_OUT] for rows in solids)):
        yield "the keep-out zones differ"
    if np.linalg.norm(then.user_position - now.user_position) > 2 * USER_MOVED_M:
        yield "the user stands elsewhere"


def _same(first: Array, second: Array) -> bool:
    return first.shape == second.shape and bool(np.allclose(first, second, atol=SAME_M))


def _plain(then: SceneGraph, now: SceneGraph) -> Iterator[str]:
    """Only about what both see plainly, which a filled container and its contents are not."""
    filled = [then.nodes[edge.target].extent for edge in then.supports if edge.relation == "inside"]

    def in_the_open(graph: SceneGraph) -> SceneGraph:
        nodes = {
            i: node
            for i, node in graph.nodes.items()
            if not any(box.covers(node.box.center[None], NEAR_M)[0] for box in filled)
        }
        return replace(graph, nodes=nodes)

    then, now, seen = in_the_open(then), in_the_open(now), set()
    for old, new in _pairs(then, now):
        if min(old.certainty, new.certainty) >= PLAINLY_SEEN and not old.held:
            seen.add(old.id)
            if np.linalg.norm(old.box.center - new.box.center) > NEAR_M:
                yield _moved(old, new)
            if old.label and overlap(old.label_scores, new.label_scores) < ALIKE:
                yield f"{old.caption} is now {new.caption}"
    yield from _unpaired(then, now, PLAINLY_SEEN) if then.complete else ()
    yield from _lone_edges(then, now, PLAIN_EDGE, seen)


def _pairs(then: SceneGraph, now: SceneGraph) -> Iterator[tuple[Node, Node]]:
    return ((old, now.nodes[i]) for i, old in then.nodes.items() if i in now.nodes)


def _moved(old: Node, new: Node) -> str:
    apart = np.linalg.norm(old.box.center - new.box.center)
    resized = np.abs(np.sort(old.box.size) - np.sort(new.box.size)).max()
    return (
        f"the box of {old.caption} is {apart * 1000:.1f} mm from where it was, and its size "
        f"differs by {resized * 1000:.1f} mm"
    )


def _unpaired(then: SceneGraph, now: SceneGraph, certainty: float) -> Iterator[str]:
    for graph, other, fate in ((then, now, "is no longer found"), (now, then, "is new")):
        for node in graph.nodes.values():
            counts = not certainty or (node.certainty >= certainty and not node.held)
            if node.id not in other.nodes and counts:
                yield f"{node.caption} {fate}"


def _lone_edges(
    then: SceneGraph, now: SceneGraph, confidence: float, among: set[int]
) -> Iterator[str]:
    for graph, other, fate in ((then, now, "is gone"), (now, then, "is new")):
        for edge in graph.edges:
            counts = edge.confidence >= confidence and among >= {edge.source, edge.target}
            contact = bool(confidence) and edge.relation == "touching"  # finer than the noise
            if counts and not contact and not _find(other, edge):
                yield f"the edge #{edge.source} {edge.relation} #{edge.target} {fate}"


def _find(graph: SceneGraph, edge: Edge) -> Edge | None:
    return graph.edge(edge.source, edge.relation, edge.target, edge.reference_frame)


def _gist(entry: Entry) -> tuple[Any, ...]:
    it = entry.message
    if entry.topic == topics.REASONING:
        edges = [(edge.source, edge.relation, edge.target) for edge in it.edge]
        return entry.topic, it.kind, sorted(it.node_ids), edges
    if entry.topic == layout.SUBGOAL:
        return entry.topic, it.skill, it.target_id, it.destination_id, it.held_id
    nodes = sorted(it.targets), sorted(it.candidates)
    return entry.topic, it.status, it.goals, nodes, it.finished, it.success


def _words(entry: Entry | None) -> str:
    if entry is None:
        return "nothing"
    it = entry.message
    if entry.topic == topics.REASONING:
        return f"{it.kind} '{it.text}'"
    return (
        f"the step '{it.words or it.skill}'" if entry.topic == layout.SUBGOAL else f"'{it.reply}'"
    )
