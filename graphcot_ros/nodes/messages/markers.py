"""The scene graph, and a plan that awaits a yes, as RViz markers."""

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from graphcot_ros.core.geometry import transform_points
from graphcot_ros.nodes.messages.geometry import header_message, pose_message, xyz
from graphcot_ros.reasoning.skills.situation import Preview
from graphcot_ros.scene.graph import DIRECTIONAL, SceneGraph

RESTING = ColorRGBA(r=0.2, g=0.8, b=1.0, a=0.35)
HELD = ColorRGBA(r=1.0, g=0.7, b=0.1, a=0.5)
PLANNED = ColorRGBA(r=0.2, g=1.0, b=0.3, a=1.0)
INK = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0)


def marker_messages(graph: SceneGraph, base_frame: str) -> MarkerArray:
    """Boxes, names, and the edges that do not depend on a viewpoint."""
    header = header_message(graph.stamp, base_frame)
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def text(namespace: str, number: int, words: str, position: np.ndarray) -> Marker:
        marker = Marker(header=header, ns=namespace, id=number, type=Marker.TEXT_VIEW_FACING)
        marker.text, marker.color, marker.scale.z = words, INK, 0.025
        marker.pose.position = Point(**xyz(position))
        return marker

    for node in graph.nodes.values():
        box = Marker(header=header, ns="boxes", id=node.id, type=Marker.CUBE)
        box.pose, box.scale = pose_message(node.box.pose), Vector3(**xyz(node.box.size))
        box.color = HELD if node.held else RESTING
        above = np.append(node.box.center[:2], node.box.top + 0.03)
        markers += [box, text("names", node.id, f"{node.caption} {node.confidence:.2f}", above)]
    for number, edge in enumerate(graph.edges):
        if edge.relation not in DIRECTIONAL and edge.confidence >= 0.5:
            ends = np.array([graph.nodes[end].box.center for end in (edge.source, edge.target)])
            line = Marker(header=header, ns="edges", id=number, type=Marker.LINE_STRIP, color=INK)
            line.points, line.scale.x = [Point(**xyz(end)) for end in ends], 0.002
            markers += [line, text("relations", number, edge.relation, ends.mean(axis=0))]
    return MarkerArray(markers=markers)


def preview_messages(preview: Preview | None, stamp: float, base_frame: str) -> MarkerArray:
    """The target, the grasp and the tool's path. Without a preview, the last one is taken away."""
    header = header_message(stamp, base_frame)
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def line(namespace: str, points: np.ndarray) -> Marker:
        marker = Marker(header=header, ns=namespace, type=Marker.LINE_STRIP, color=PLANNED)
        marker.points, marker.scale.x = [Point(**xyz(point)) for point in points], 0.005
        return marker

    if preview and len(preview.way) > 1:
        markers.append(line("path", preview.way))
    if preview and (load := preview.load):
        box, half = load.node.extent, load.grasp.opening / 2
        target = Marker(header=header, ns="target", type=Marker.CUBE, color=HELD)
        target.pose, target.scale = pose_message(box.pose), Vector3(**xyz(box.size + 0.01))
        fingers = np.array([(0, -half, 0), (0, -half, -0.05), (0, half, -0.05), (0, half, 0)])
        grasp = transform_points(load.grasp.base_from_tool, fingers)
        markers += [target, line("grasp", grasp)]
    return MarkerArray(markers=markers)
