import pytest
from builders import desk, graph_of, node
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcot_ros.reasoning.dialogue import Dialogue, Status, says_stop
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.vocabulary import language_of

DESK = desk()
NO_PICTURES = Meaning(lambda texts: pytest.fail("a graph without embeddings needs no model"))


def talk(*turns, graph=DESK):
    question = None
    for text in turns:
        decision = Dialogue(graph, Voice(language_of(text)), NO_PICTURES, None, question).decide(
            text
        )
        question = decision.question
    return decision


@pytest.mark.parametrize(
    ("text", "target", "relation", "destination"),
    [
        ("put the red mug in the box", 1, "inside", 4),
        ("  PLEASE place the Red cup into the box!! ", 1, "inside", 4),
        ("把红色的杯子放进盒子", 1, "inside", 4),
        ("请把蓝杯子放到盒子里。", 2, "inside", 4),
        ("把 red mug 放进 box", 1, "inside", 4),
        ("put the mug next to the bottle in the box", 2, "inside", 4),
        ("把瓶子旁边的杯子放进盒子", 2, "inside", 4),
        ("pick up the bottle and put it in the box", 3, "inside", 4),
        ("put the bottle next to the red mug", 3, "next_to", 1),
        ("put the orange on the table", 5, "on", None),
        ("pick up the orange block", 6, "", None),
        ("pick the orange up", 5, "", None),
        ("can you grab the fruit that's in the box", 5, "", None),
        ("pick up the block on the orange one", 7, "", None),
        ("pick up the mug on the left", 2, "", None),
        ("pick up the mug on your left", 1, "", None),
        ("拿起右边的杯子", 1, "", None),
        ("把瓶子右边的杯子拿起来", 1, "", None),
        ("pick up the mug to the left of the bottle", 2, "", None),
    ],
)
def test_instructions_are_grounded(text, target, relation, destination):
    chosen = talk(text).chosen
    assert (chosen["target_id"], chosen["relation"]) == (target, relation)
    assert chosen.get("destination_id") == destination


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("put the purple mug in the box", "not found in the current scene"),
        ("把剪刀放进盒子", "当前场景未找到目标物体"),
        ("put the red mug in the basket", "The basket: not found"),
        ("pick up the mug in the box", "not found"),
        ("put the box in the box", "not found"),
        ("don't put the red mug in the box", "don't"),
        ("不要把红色的杯子放进盒子", "不要"),
        ("put the big red mug in the box", '"big"'),
        ("如果下雨就把红色的杯子放进盒子", "如果"),
        ("someday put the red mug in the box", "someday"),
        ("avoid the red mug", "avoid"),
        ("pick up the gizmo", "not found"),
        ("the bottle shouldn't move near the box", "shouldn't"),
        ("the bottle may move near the box", "may"),
        ("严禁瓶子放到盒子旁边", "严禁"),
        ("put the orange, the block in the box", "orange, block"),
        ("把瓶子、杯子放进盒子", "瓶子, 杯子"),
        ("fold the towel", '"fold"'),
        ("put the red mug", "cannot tell"),
        ("no, put the red mug in the box", "cannot tell"),
        ("put the mug next to the bottle on the table on the table", "cannot tell"),
        ("put the block on the block on the table", "[the block on the block]"),
        ("put it down", '"it"'),
        ("?!", "cannot tell"),
    ],
)
def test_what_is_absent_or_not_understood_is_refused(text, cause):
    decision = talk(text)
    assert decision.status is Status.REFUSED and decision.goal is None and cause in decision.reply


def test_several_candidates_get_a_question_in_the_users_language():
    assert (
        talk("put the mug in the box").reply
        == "Which one do you mean: the blue mug, or the red mug?"
    )
    assert talk("把杯子放进盒子").reply == "你指的是哪一个：蓝色的杯子，还是红色的杯子？"


@pytest.mark.parametrize(
    ("answers", "target"),
    [
        (["the red one"], 1),
        (["左边那个"], 2),
        (["the one next to the bottle"], 2),
        (["yes", "blue"], 2),
        (["hmm", "blue"], 2),
        (["yes"], None),
        (["no", "blue"], None),
        (["no don't", "blue"], None),
        (["pick up the apple", "blue"], None),
        (["the bottle"], None),
    ],
)
def test_an_answer_continues_the_task(answers, target):
    assert talk("put the mug in the box", *answers).chosen.get("target_id") == target


def test_twins_are_told_apart_by_place_and_a_doubt_is_confirmed():
    twins = graph_of(node(1, "can", "red", 0.5, 0.2), node(2, "can", "red", 0.5, -0.2))
    assert "on the left, or the red can on the right" in talk("pick up the can", graph=twins).reply
    doubtful = graph_of(node(1, "apple", "red", 0.5, 0, sure=0.4))
    assert talk("pick up the apple", graph=doubtful).status is Status.QUESTION
    assert talk("pick up the apple", "yes", graph=doubtful).chosen["target_id"] == 1


@pytest.mark.parametrize("text", ["stop", "STOP!", "no no stop now", "停", "快停下"])
def test_stop_is_heard_among_other_words(text):
    assert says_stop(text) and not says_stop("pick up the stapler on top")


WORDS = "put,pick up,in,on,next to,left of,on the left,it,and"
WORDS += ",red,orange,mug,box,block,bottle,table,one,gizmo,empty,is,吗,what is in,down"
WORDS += ",yes,把,放进,放到,里,旁边,左边,的,杯子,盒子,拿起"


@settings(max_examples=600)
@given(
    st.sampled_from(["", "put", "pick up", "pick up the block"]),
    st.lists(st.sampled_from(WORDS.split(",")), max_size=6).map(" ".join) | st.text(max_size=20),
)
def test_any_words_give_a_chain_of_real_nodes_and_edges(opening, rest):
    decision = talk(f"{opening} {rest}")
    assert decision.reply and (decision.goal is not None) == (decision.status is Status.PLANNED)
    for step in decision.chain:
        assert set(step.node_ids) <= DESK.nodes.keys()
        assert step.edge is None or step.edge in DESK.edges
