""" "My usual cup", across restarts."""

import json

import pytest
from builders import graph_of, graphcot, lockstep, node, talk

from graphcot_ros.reasoning.dialogue.decision import Status
from graphcot_ros.reasoning.grounding.memory import Memory


def test_it_is_asked_once_and_then_known_by_its_look(tmp_path):
    path = tmp_path / "内存 file.json"
    assert talk("bring my usual cup", memory=Memory(path)).status is Status.QUESTION
    assert not path.exists()
    assert talk("bring my usual cup", "the blue one", memory=Memory(path)).about == (2,)
    renumbered = graph_of(node(2, "mug", "red", 0.5, -0.3), node(8, "mug", "blue", 0.4, 0.2))
    assert talk("把我常用的杯子给我", graph=renumbered, memory=Memory(path)).about == (8,)
    without_it = graph_of(node(2, "mug", "red", 0.5, -0.3))
    assert "not found" in talk("bring my usual cup", graph=without_it, memory=Memory(path)).reply
    talk("the red mug is my usual cup", memory=Memory(path))
    assert [each.look.color_shares for each in Memory(path).keepsakes] == [{"red": 1.0}]
    talk("forget my usual cup", memory=Memory(path))
    assert Memory(path).keepsakes == []


def test_it_is_known_from_pixels_after_it_has_moved(models, tmp_path):
    with lockstep(models, memory=Memory(tmp_path / "m.json")) as session:
        assert session.execute("the red mug is mine").status == "answer"
    with lockstep(models, memory=Memory(tmp_path / "m.json")) as session:
        session.world.shift_object(1, (0.04, 0.02, 0))
        session.wait(1.5)
        assert "red mug" in session.execute("where is my mug?").reply


def test_the_user_lists_and_clears_it():
    memory = Memory.at("")
    talk("the red mug is mine", "the bottle is mine", memory=memory)
    listed = json.loads(graphcot("memory", "--json").stdout)["things"]
    assert [(each["name"], each["color"]) for each in listed] == [
        ("my mug", "red"),
        ("my bottle", "green"),
    ]
    assert "did you mean 'my mug'" in graphcot("memory", "clear", "my mugg").stderr
    assert graphcot("memory", "clear", "my", "mug").stdout.startswith("my bottle")
    graphcot("memory", "clear")
    assert talk("bring my mug", memory=memory).status is Status.QUESTION


@pytest.mark.parametrize("content", [b'{"version": 1, "thi', b'{"version": 2, "things": []}'])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path, content):
    (path := tmp_path / "memory.json").write_bytes(content)
    for said in ("bring my mug", "the red mug is mine"):
        decision = talk(said, memory=Memory(path))
        assert decision.status is Status.REFUSED and str(path) in decision.reply
    assert path.read_bytes() == content
