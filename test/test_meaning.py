"""Words from no list, attributes, and a user's own objects."""

import json
from dataclasses import replace

import numpy as np
import pytest
from rigs import table

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import SIGLIP_MODEL
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.dialogue.decision import Status
from graphcot_ros.scene.graph import Lesson
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.shapes import Part, lathe
from graphcot_ros.sim.textures import tinted


def ask(models, graph, text):
    return Conversation(models.meaning).say(text, graph)


@pytest.fixture(scope="module")
def mugs(models):
    """The demo scene, with stripes on the red mug and coffee in the blue one."""
    scene = make_scene("demo", 0)
    box, red, blue, *others = scene.objects
    stripes = tinted((200, 30, 30))
    stripes[np.arange(256) // 13 % 2 == 0] = 245
    striped = [replace(red.model.parts[0], paint=stripes), *red.model.parts[1:]]
    radius, height = blue.model.body.size[0] / 2 - 0.005, blue.model.body.top - 0.014
    coffee = Part(lathe([(radius, height), (0, height)]), np.array([45.0, 24.0, 10.0]), 0.1)
    red = replace(red, model=replace(red.model, parts=striped))
    blue = replace(blue, model=replace(blue.model, parts=[*blue.model.parts, coffee]))
    with table(models, replace(scene, objects=(box, red, blue, *others))) as rig:
        graph = rig.look()
        return graph, {index: node.id for index, node in rig.pairs(graph).items()}


@pytest.mark.parametrize(
    ("text", "index"),
    [
        ("pick up the striped mug", 1),
        ("拿起条纹的杯子", 1),
        ("pick up the cup of coffee", 2),
        ("pick up the cuboid", 5),
        ("拿起立方体", 5),
    ],
)
def test_the_pictures_answer_for_attributes_and_unlisted_words(models, mugs, text, index):
    graph, ids = mugs
    decision = ask(models, graph, text)
    assert (decision.about or tuple(decision.candidates)) == (ids[index],), decision.reply


def test_questions_about_pattern_contents_and_state(models, mugs):
    graph, _ = mugs
    assert ask(models, graph, "is the box open?").reply.startswith("Yes")
    assert ask(models, graph, "盒子是关着的吗").reply.startswith("不是")
    assert ask(models, graph, "is the blue mug empty?").reply.startswith("No")
    assert "empty" in ask(models, graph, "what is in the orange mug?").reply
    assert "plain" in ask(models, graph, "what pattern is the orange mug?").reply


@pytest.mark.parametrize(
    "noun",
    ["giraffe", "umbrella", "hammer", "banana", "guitar", "pizza", "wine bottle", "雨伞", "长颈鹿"],
)
def test_what_is_absent_is_not_found(models, mugs, noun):
    decision = ask(models, mugs[0], f"pick up the {noun}")
    assert decision.status is Status.REFUSED and all(
        word in decision.reply for word in noun.split()
    )


def test_a_taught_object_is_known_after_a_restart_from_another_side(models, tmp_path):
    path = tmp_path / "objects.json"
    lessons = Lessons(path, SIGLIP_MODEL)
    for angle in (-0.5, 0.5):
        with table(models) as rig:
            lessons.teach(
                Lesson("老张的杯子", "rim"), rig.pairs(rig.look(pose=rig.orbit(angle)))[1]
            )
    with table(models, lessons=Lessons(path, SIGLIP_MODEL)) as rig:
        graph = rig.look()
        assert ask(models, graph, "拿起老张的杯子").about == (rig.pairs(graph)[1].id,)
        assert [node.lesson for node in graph.nodes.values() if node.lesson] == [
            Lesson("老张的杯子", "rim")
        ]
        rig.world.shift_object(1, (3, 3, -0.74))
        assert "未找到" in ask(models, rig.look(3), "拿起老张的杯子").reply
    lessons.forget("老张的杯子")
    assert Lessons(path, SIGLIP_MODEL).names == ()


def test_more_views_never_lift_a_ban_and_bad_lessons_change_nothing(mugs, tmp_path):
    path, node = tmp_path / "objects.json", mugs[0].nodes[1]
    lessons = Lessons(path, SIGLIP_MODEL)
    lessons.teach(Lesson("vase", never_touch=True), node)
    assert lessons.teach(Lesson("Vase"), node) == 2 and lessons.recognize([node])[1].never_touch
    saved = path.read_bytes()
    for lesson in (Lesson("?!"), Lesson("x" * 99), Lesson("a", "sideways"), Lesson("a", "", 900.0)):
        with pytest.raises(BadInputError):
            lessons.teach(lesson, node)
    assert path.read_bytes() == saved
    for content, cause in (
        (saved[:50], "Cannot read"),
        (json.dumps({"version": 2}).encode(), "version 2"),
    ):
        path.write_bytes(content)
        with pytest.raises(BadInputError, match=cause):
            Lessons(path, SIGLIP_MODEL)
