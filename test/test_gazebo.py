"""The real Gazebo, where `graphcot setup --gazebo` has installed it or ROS 2 has one."""

import json
from xml.etree import ElementTree

import pytest
import yaml
from builders import graphcot

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import bridge_file
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.gazebo import ensure_gazebo, has_gazebo


@pytest.mark.skipif(not has_gazebo(), reason="needs Gazebo: run `graphcot setup --gazebo`")
def test_a_pick_and_place_in_gazebo(ros):
    result = graphcot("eval", "--backend", "gazebo", "--seeds", "2:3", "--json")
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    assert found["task_success"] == 1 and found["wrong_object"] == 0, result.stderr


def test_the_exported_world_has_the_seeds_objects_and_every_file(tmp_path):
    assert (
        graphcot("gazebo", "--export", tmp_path / "世界", "scene:=basic", "seed:=3").returncode == 0
    )
    world = ElementTree.parse(tmp_path / "世界" / "world.sdf")
    places = [model.findtext("pose").split()[:2] for model in world.iter("model")][1:]
    assert [list(map(float, xy)) for xy in places] == [
        o.xy.tolist() for o in make_scene("basic", 3).objects
    ]
    names = {
        each.text.rpartition("/")[2] for tag in ("uri", "albedo_map") for each in world.iter(tag)
    }
    assert names <= {file.name for file in (tmp_path / "世界").iterdir()}
    assert "not empty" in graphcot("gazebo", "--export", tmp_path / "世界").stderr


def test_the_bridge_carries_what_the_nodes_need_and_no_true_pose():
    bridged = {
        e.get("ros_topic_name") or e["topic_name"]
        for e in yaml.safe_load(bridge_file().read_text())
    }
    camera = map(topics.camera_topic, (topics.COLOR, topics.DEPTH, topics.CAMERA_INFO))
    assert bridged == {*camera, topics.GAZEBO_JOINTS, topics.GAZEBO_ARM, topics.GAZEBO_FINGERS}


def test_what_gazebo_cannot_do_is_refused(tmp_path, monkeypatch):
    with pytest.raises(BadInputError, match="person or water"):
        resolve_parameters(parse_arguments(["backend:=gazebo", "scene:=pour"]))
    for name in ("PATH", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("MAMBA_EXE", raising=False)
    with pytest.raises(BadInputError, match="micromamba"):
        ensure_gazebo()
