"""What RViz is given."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import yaml
from builders import desk, graph_of, node

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import share_directory
from graphcot_ros.messages.markers import Activity, marker_messages
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import rviz_arguments
from graphcot_ros.scene.graph import Lesson


def drawn(graph, **activity):
    return marker_messages(graph, Activity(**activity), "base").markers


def test_markers_start_afresh_and_pick_out_the_task():
    graph = desk()
    graph.nodes[1] = replace(graph.nodes[1], lesson=Lesson("我的茶杯 é"))
    gone = replace(graph.edge(3, "next_to", 2), source=99)
    first, *markers = drawn(graph, chosen={2}, read=[graph.edge(3, "next_to", 2), gone])
    assert (first.action, first.ns) == (first.DELETEALL, "")
    assert len({(m.ns, m.id) for m in markers}) == len(markers)  # RViz calls twins an error
    texts = {(m.ns, m.text) for m in markers}
    assert {("chain", "next_to"), ("relations", "inside"), ("relations", "on")} <= texts
    assert ("names", "#1 wodechabei ? 1.00") in texts
    colors = {m.id: m.color for m in markers if m.ns == "boxes"}
    assert colors.keys() == graph.nodes.keys() and colors[2] != colors[1] == colors[3]


@pytest.mark.parametrize("seed", range(3))
def test_the_labels_of_twenty_objects_do_not_cover_each_other(seed):
    random = np.random.default_rng(seed)
    places = [(0.3 + 0.12 * (i % 4), 0.15 * (i // 4) - 0.3) for i in range(20)]
    places += random.uniform(-0.02, 0.02, (20, 2))
    graph = graph_of(*(node(i + 1, "bottle", "yellow", *xy) for i, xy in enumerate(places)))
    view = configuration()["Views"]["Current"]
    assert view["Yaw"] == 0
    labels = [
        (at.y, at.z * np.cos(view["Pitch"]) - at.x * np.sin(view["Pitch"]), len(m.text), m.scale.z)
        for m in drawn(graph)
        if m.text and (at := m.pose.position)
    ]
    for (y1, up1, letters1, size), (y2, up2, letters2, _) in combinations(labels, 2):
        assert abs(up1 - up2) > size or abs(y1 - y2) > (letters1 + letters2) * size / 4


def configuration():
    text = (share_directory() / "config" / "graphcot.rviz").read_text()
    return yaml.safe_load(text)["Visualization Manager"]


def test_rviz_is_opened_on_the_profiles_frame_and_camera(tmp_path, monkeypatch):
    parameters = resolve_parameters(parse_arguments(["backend:=stand_in", "robot:=gen3"]))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInputError, match="ros-jazzy-rviz2"):
        rviz_arguments(parameters)
    (tmp_path / "rviz2").touch(0o755)
    words = " ".join(rviz_arguments(parameters))
    shown = {d["Topic"]["Value"] for d in configuration()["Displays"] if "Topic" in d}
    [camera] = shown - {topics.MARKERS, topics.PREVIEW}
    assert "-f base_link" in words and f"{camera}:=/camera/camera/color/image_raw" in words
