"""The scene graph, the task and a plan that awaits a yes, as RViz markers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphcot_ros.calibration.verdict import LARGEST_RESIDUAL_M
from graphcot_ros.core.geometry import Array
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import header_message, pose_message, xyz
from graphcot_ros.reasoning.skills.situation import Preview
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import SUPPORTS, Edge, SceneGraph

RESTING = new("std_msgs/ColorRGBA", r=0.2, g=0.8, b=1.0, a=0.35)
CHOSEN = new("std_msgs/ColorRGBA", r=1.0, g=0.7, b=0.1, a=0.6)
READ = new("std_msgs/ColorRGBA", r=1.0, g=0.8, b=0.2, a=1.0)
PLANNED = new("std_msgs/ColorRGBA", r=0.2, g=1.0, b=0.3, a=1.0)
ALARM = new("std_msgs/ColorRGBA", r=1.0, g=0.25, b=0.2, a=1.0)
INK = new("std_msgs/ColorRGBA", r=1.0, g=1.0, b=1.0, a=1.0)
FAINT = new("std_msgs/ColorRGBA", r=0.65, g=0.65, b=0.7, a=1.0)
_MARKER = "visualization_msgs/Marker"
CUBE, LINE_STRIP, TEXT_VIEW_FACING, DELETEALL = 1, 4, 9, 3
TEXT_M = 0.018
LETTER_SHARE = 0.55  # of the text's height
VIEW_PITCH_RAD = 0.8  # as in config/graphcot.rviz, which looks along -x
MOST_LIFTS = 15


@dataclass
class Activity:
    """What the other nodes are doing."""

    chosen: set[int] = field(default_factory=set)
    read: list[Edge] = field(default_factory=list)
    subgoal: tuple[str, Array] | None = None  # its skill, and the fingers at its pose
    chunk: Array = field(default_factory=lambda: np.empty((0, 3)))  # the tool's way
    residuals: list[tuple[Array, float]] = field(default_factory=list)  # each with where it was


class _Canvas:
    """Each array first clears the one before, so what has gone is deleted."""

    def __init__(self, stamp: float, frame: str) -> None:
        self._header = header_message(stamp, frame)
        self._labels: list[tuple[float, float, float]] = []  # across, up and half the width
        self.array = new(
            "visualization_msgs/MarkerArray",
            markers=[new(_MARKER, header=self._header, action=DELETEALL)],
        )

    def box(self, namespace: str, number: int, box: Box, color: Any) -> None:
        marker = self._add(namespace, number, CUBE, color)
        marker.pose, marker.scale = pose_message(box.pose), xyz("Vector3", box.size)

    def line(self, namespace: str, number: int, points: Array, color: Any, m: float) -> None:
        if len(points) > 1:
            marker = self._add(namespace, number, LINE_STRIP, color)
            marker.points, marker.scale.x = [xyz("Point", point) for point in points], m

    def label(self, namespace: str, number: int, words: str, at: Array, color: Any) -> None:
        """Lifted, on a thread, until it covers no earlier one in the opening view."""
        words, (sin, cos) = _in_ascii(words), (np.sin(VIEW_PITCH_RAD), np.cos(VIEW_PITCH_RAD))
        half, lifts = len(words) * LETTER_SHARE * TEXT_M / 2, TEXT_M * np.arange(1, MOST_LIFTS)
        ups, (across, up, halves) = (
            (at[2] + lifts) * cos - at[0] * sin,
            np.reshape(self._labels, (-1, 3)).T,
        )
        covered = (np.abs(ups[:, None] - up) < 1.2 * TEXT_M) & (
            np.abs(at[1] - across) < half + halves
        )
        step = int(covered.sum(axis=1).argmin())
        self._labels.append((at[1], ups[step], half))
        marker, top = (
            self._add(namespace, number, TEXT_VIEW_FACING, color),
            at + np.array([0, 0, lifts[step]]),
        )
        marker.text, marker.pose.position = words, xyz("Point", top)
        marker.scale.z, marker.scale.x = TEXT_M, TEXT_M / 2  # x is the width of a space
        if step:
            self.line(namespace, -1 - number, np.array([at, top]), FAINT, 0.0007)

    def _add(self, namespace: str, number: int, kind: int, color: Any) -> Any:
        marker = new(_MARKER, header=self._header, ns=namespace, id=number, type=kind, color=color)
        self.array.markers.append(marker)
        return marker


def marker_messages(graph: SceneGraph, activity: Activity, base_frame: str) -> Any:
    canvas = _Canvas(graph.stamp, base_frame)
    for node in sorted(graph.nodes.values(), key=lambda each: -each.box.center[0]):
        chosen, top = node.held or node.id in activity.chosen, (*node.box.center[:2], node.box.top)
        canvas.box("boxes", node.id, node.box, CHOSEN if chosen else RESTING)
        name = f"{node.caption} {node.confidence:.2f}"
        canvas.label("names", node.id, name, np.array(top), READ if chosen else INK)
        for grasp in () if node.held else node.grasps[:1]:
            canvas.line("grasps", node.id, grasp.outline, FAINT, 0.002)
    read = {(e.source, e.relation, e.target) for e in activity.read}
    plain = (e for e in telling_edges(graph) if (e.source, e.relation, e.target) not in read)
    _draw_edges(canvas, "chain", graph, activity.read, READ, 0.005)
    _draw_edges(canvas, "relations", graph, plain, FAINT, 0.0015)
    if activity.subgoal:
        skill, fingers = activity.subgoal
        canvas.line("subgoal", 0, fingers, PLANNED, 0.005)
        canvas.label("subgoal", 1, skill, fingers[1:3].mean(axis=0), PLANNED)
    canvas.line("chunk", 0, activity.chunk, PLANNED, 0.003)
    for number, (place, residual) in enumerate(activity.residuals):
        color = ALARM if residual > LARGEST_RESIDUAL_M else PLANNED
        canvas.label("residuals", number, f"{residual * 1000:.1f} mm", place, color)
    return canvas.array


def preview_messages(preview: Preview | None, stamp: float, base_frame: str) -> Any:
    """The target, the grasp and the tool's path. Without a preview, the last one is taken away."""
    canvas = _Canvas(stamp, base_frame)
    if preview:
        canvas.line("path", 0, preview.way, PLANNED, 0.005)
    if preview and (load := preview.load):
        box, grasp = load.node.extent, load.grasp
        canvas.box("target", 0, Box(box.center, box.size + 0.01, box.yaw), CHOSEN)
        canvas.line("grasp", 0, grasp.outline, PLANNED, 0.005)
    return canvas.array


def telling_edges(graph: SceneGraph) -> list[Edge]:
    """What rests on what, and each thing's surest neighbour. All of them would be a thicket."""
    shown, linked = list[Edge](), set[int]()
    for edge in sorted(graph.edges, key=lambda e: (e.relation not in SUPPORTS, -e.confidence)):
        ends = {edge.source, edge.target}
        near = edge.relation == "next_to" and linked.isdisjoint(ends)
        if edge.confidence >= 0.5 and (near or edge.relation in SUPPORTS):
            shown.append(edge)
            linked |= ends
    return shown


def _draw_edges(
    canvas: _Canvas,
    namespace: str,
    graph: SceneGraph,
    edges: Iterable[Edge],
    color: Any,
    m: float,
) -> None:
    for number, edge in enumerate(edges):
        if graph.nodes.keys() >= {edge.source, edge.target}:
            ends = np.array([graph.nodes[end].box.center for end in (edge.source, edge.target)])
            canvas.line(namespace, 2 * number, ends, color, m)
            canvas.label(namespace, 2 * number + 1, edge.relation, ends.mean(axis=0), color)


def _in_ascii(words: str) -> str:
    """RViz draws text byte by byte, with a Latin font."""
    if words.isascii():
        return words
    from pypinyin import lazy_pinyin  # it takes a while to load

    return "".join(lazy_pinyin(words)).encode("ascii", "replace").decode()
