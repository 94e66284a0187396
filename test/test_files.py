"""`graphcot perceive` and `graphcot plan`, and the files between them."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from builders import graphcot
from rigs import table

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.scene.files import graph_to_json, read_graph

REAL_FRAMES = Path(__file__).parents[2] / "shared" / "data" / "rgbd"
SCENE = {
    "nodes": [
        {"id": 4, "label": "Blue_Mug", "bbox3d": [0.4, 0.2, 0.8, 0.08, 0.08, 0.1]},
        {
            "id": "9",
            "label": "flask",
            "semantic": "水瓶",
            "bbox3d": [0.6, -0.2, 0.85, 0.07, 0.07, "0.2"],
        },
        {
            "id": 12,
            "label": "widget",
            "color": "绿色",
            "bbox3d": [0.4, 0.3, 0.77, 0.04, 0.04, 0.04],
        },
    ],
    "edges": [{"from": 4, "to": 9, "relation": "右前方", "reference_frame": "robot_base"}],
}


def test_perceive_writes_what_plan_reads(models, tmp_path):
    folder = tmp_path / "帧 1"
    folder.mkdir()
    with table(models) as rig:
        frame, count = rig.shoot(), len(rig.true)
    for name, units in (("good", 4000), ("scaled", 40000)):
        cv2.imwrite(str(folder / f"{name}-color.png"), frame.color[..., ::-1])
        cv2.imwrite(
            str(folder / f"{name}-depth.png"),
            (frame.depth * units).clip(0, 65535).astype(np.uint16),
        )
    camera = {
        "image_width": 640,
        "image_height": 480,
        "camera_matrix": {"data": frame.camera.matrix.ravel().tolist()},
    }
    (folder / "camera.yaml").write_text(yaml.safe_dump(camera))
    result = graphcot("perceive", folder, "--out", tmp_path, "--depth-scale", 0.00025, "--json")
    report = json.loads(result.stdout)
    assert result.returncode == 2 and "depth scale" in report["errors"]["scaled"]
    graph = read_graph(tmp_path / "good.json")
    masks = cv2.imread(str(tmp_path / "good-masks.png"), cv2.IMREAD_UNCHANGED)
    assert set(np.unique(masks)) == {0, *graph.nodes} and len(graph.nodes) >= count
    assert cv2.imread(str(tmp_path / "good-overlay.png")).shape == (480, 640, 3)
    plan = graphcot(
        "plan", "--scene", tmp_path / "good.json", "--json", "put the mug in the box", "the red one"
    )
    plan = json.loads(plan.stdout)
    assert plan["status"] == "planned" and graph.nodes[plan["destination"]].label == "box"
    red, green, _ = frame.color[masks == plan["targets"][0]].mean(axis=0)
    assert red > 3 * green and plan["steps"][0]["step"] == "approach"
    written = json.loads((tmp_path / "good.json").read_text())
    again = graph_to_json(graph, "good")
    assert again["edges"] == written["edges"]
    assert [node["embedding"] for node in again["nodes"]] == [
        n["embedding"] for n in written["nodes"]
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_scene_written_by_hand_loads(tmp_path, encoding):
    (tmp_path / "s.json").write_text(json.dumps(SCENE, ensure_ascii=False, indent=1), encoding)
    graph = read_graph(tmp_path / "s.json")
    assert [n.caption for n in graph.nodes.values()] == [
        "#4 blue mug",
        "#9  thermos",
        "#12 green widget",
    ]
    # What the file states wins over what the boxes say; the rest is computed.
    assert graph.edge(4, "right_of", 9, "robot_base") and not graph.edge(
        4, "left_of", 9, "robot_base"
    )
    assert graph.edge(4, "next_to", 12)


def test_a_batch_gives_a_line_per_case(tmp_path):
    (tmp_path / "s.json").write_text(json.dumps(SCENE))
    texts = [
        "pick up the widget",
        ["拿起水瓶", "put it next to the mug"],
        ["pick up the widget", "pick up the apple", "put it next to the mug"],
        "",
    ]
    lines = [json.dumps({"scene": "s.json", "text": text}) for text in texts]
    (tmp_path / "cases.jsonl").write_text("\r\n\r\n".join(lines))
    results = map(
        json.loads, graphcot("plan", "--batch", tmp_path / "cases.jsonl").stdout.splitlines()
    )
    assert [(r["status"], r["targets"], r["destination"]) for r in results] == [
        ("planned", [12], None),
        ("planned", [9], 4),
        ("refused", [], None),
        ("refused", [], None),
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"id": 12', '"id": 4', "node 3: the id 4 is used twice"),
        ('"label": "flask", ', "", "node 2: 'label' is missing"),
        ("0.08, 0.08, 0.1]", "80, 80, 100]", "in metres"),
        ("0.4, 0.2, 0.8", "0.4, NaN, 0.8", "6 numbers"),
        ('"to": 9', '"to": 7', "edge 1"),
        ("右前方", "atop", "Unknown relation"),
        ('{"nodes"', '{"version": 2, "nodes"', "newer"),
        ("}]}", "}]", "top level"),
    ],
)
def test_a_bad_scene_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "s.json").write_text(json.dumps(SCENE, ensure_ascii=False).replace(old, new))
    with pytest.raises(BadInputError, match=cause):
        read_graph(tmp_path / "s.json")


@pytest.mark.skipif(not REAL_FRAMES.is_dir(), reason="needs the real frames")
def test_real_frames(models):
    from graphcot_ros.core.parameters import SceneGraphParameters
    from graphcot_ros.perception.frame_files import read_camera, read_frame
    from graphcot_ros.perception.photo import perceive_photo, place_camera

    def perceive(folder, name, scale):
        frame = read_frame(REAL_FRAMES / folder, name, read_camera(REAL_FRAMES / folder), scale)
        return perceive_photo(*place_camera(frame), SceneGraphParameters(), models)

    nodes = perceive("ycb", "000002", 0.0001).graph.nodes.values()
    assert sorted(node.label for node in nodes) == ["bottle", "can", "can", "carton", "scissors"]
    for name in ("learn22", "learn30", "learn37", "test44"):
        masks = perceive("osd", name, 0.001).masks
        truth = cv2.imread(
            str(REAL_FRAMES / "osd-truth" / f"{name}-masks.png"), cv2.IMREAD_UNCHANGED
        )
        assert len(np.unique(masks)) == len(np.unique(truth))
        for label in np.unique(truth)[1:]:
            ours = masks == np.bincount(masks[truth == label]).argmax()
            assert np.sum(ours & (truth == label)) > 0.5 * np.sum(ours | (truth == label))
