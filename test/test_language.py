"""From sentences to goals, on scenes without pictures."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import desk, graph_of, node, talk
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.dialogue.conversation import says_stop
from graphcot_ros.reasoning.dialogue.decision import Status
from graphcot_ros.reasoning.language.lexicon import base_lexicon
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.scene.graph import Edge

ROOT = Path(__file__).parents[1]
# 1 red mug, 2 blue mug, 3 bottle by it, 4 box, 5 orange in it, 6 orange block, 7 yellow one on it
DESK = desk()


def plan_of(decision):
    return [
        " ".join(str(part) for part in goal.values() if part) for goal in decision.outcome["goals"]
    ]


@pytest.mark.parametrize(
    ("said", "plan"),
    [
        ("  PLEASE place the Red cup into the box!! ", "place 1 inside 4"),
        ("請把藍杯子放到盒子裡。", "place 2 inside 4"),
        ("把 red mug 放进 box", "place 1 inside 4"),
        ("pik up teh bottel", "pick 3"),
        ("把蓝色的杯子放进合子", "place 2 inside 4"),
        ("put the mug next to the bottle in the box", "place 2 inside 4"),
        ("put the bottle next to the red mug", "place 3 next_to 1"),
        ("move the bottle to the left of the box", "place 3 left_of 4"),
        ("put the orange on the table", "place 5 on"),
        ("pick up the block on the orange one", "pick 7"),
        ("pick up the mug on the left", "pick 2"),
        ("pick up the mug on your left", "pick 1"),
        ("from your side, pick up the left mug", "pick 1"),
        ("把瓶子右边的杯子拿起来", "pick 1"),
        ("hand me the tallest thing", "deliver 3"),
        ("把从左数第二个杯子给我", "deliver 1"),
        ("give me the thing between the blue mug and the red mug", "deliver 3"),
        ("give me the mug that is not red", "deliver 2"),
        ("put both mugs in the box", "place 1 inside 4,place 2 inside 4"),
        ("杯子除了红的，都放进盒子", "place 2 inside 4"),
        ("put the mugs in the box, sorry, not the red one", "place 2 inside 4"),
        ("before you give me the bottle, put the red mug in the box", "place 1 inside 4,deliver 3"),
        ("先把红杯子放进盒子，再把瓶子给我", "place 1 inside 4,deliver 3"),
        ("give me the red mug, no wait, the blue one", "deliver 2"),
        ("give me the red mug, or rather the blue one", "deliver 2"),
        ("give me the red mug|no, the other one", "deliver 2"),
        ("put the red mug in the box|the blue one too", "place 2 inside 4"),
        ("where is the bottle?|put it in the box", "place 3 inside 4"),
        ("pick up the bottle|put it down", "put_down 3"),
        ("pick up the bottle|let go", "let_go 3"),
        ("put the bottle|in the box", "place 3 inside 4"),
        ("I'm thirsty", "deliver 3"),
        ("我饿了", "deliver 5"),
        ("hand me the red mug, handle first", "present 1"),
        ("pour the bottle into the red mug", "pour 3 inside 1"),
        ("follow the yellow block", "follow 7"),
        ("stack the mugs", "place 2 on 1"),
        ("don't touch the red mug|hand me the mug", "deliver 2"),
        ("don't touch the red mug|you can touch the red mug|grab the red mug", "pick 1"),
        ("don't put the red mug in the box|grab the red mug", "pick 1"),
        ("别碰杯子，也别动积木|收拾一下桌子", "place 3 inside 4"),
    ],
)
def test_what_is_said_is_planned(said, plan):
    decision = talk(*said.split("|"))
    assert plan_of(decision) == plan.split(","), decision.reply


@pytest.mark.parametrize(
    ("said", "status", "reply"),
    [
        ("put the purple mug in the box", "refused", "not found in the current scene"),
        ("把剪刀放进盒子", "refused", "当前场景未找到目标物体"),
        ("pick up the cap", "refused", "not found"),
        ("把杯盖给我", "refused", "未找到"),
        ("put the box in the box", "refused", "not found"),
        ("fold the towel", "refused", "I can pick things up"),
        ("pour the bottle on the table", "refused", "no skill"),
        ("如果下雨就把红色的杯子放进盒子", "refused", "如果"),
        ("give me the bottle tomorrow", "refused", "tomorrow"),
        ("put it down", "refused", "holding nothing"),
        ("?!", "refused", "no request"),
        ("don't touch the bottle|pick up the bottle", "refused", "told not to touch"),
        ("don't touch the yellow block|pick up the orange block", "refused", "the yellow block"),
        ("don't touch the box|put the bottle in the box", "refused", "the brown box"),
        ("don't put the bottle in the box|put the bottle in the box", "refused", "told not to"),
        ("don't put the red mug in the box", "answer", "will not"),
        ("the bottle shouldn't move", "answer", "will not touch"),
        ("严禁把瓶子放到盒子旁边", "answer", "不会"),
        ("I put the bottle in the box yesterday", "answer", "What should I do"),
        ("give me the bottle. Actually, never mind", "answer", "will not move"),
        ("put the orange in the box", "answer", "already"),
        ("how many mugs are there?", "answer", "2: "),
        ("盒子裡有什麼", "answer", "橙子"),
        ("is the orange in the box?", "answer", "Yes"),
        ("put the mug in the box", "question", "the blue mug, or the red mug?"),
        ("把杯子放进盒子", "question", "蓝色的杯子，还是红色的杯子？"),
        ("put the bottle in the box surreptitiously", "question", "surreptitiously"),
        ("把红色的被子给我", "question", "要我把红色的杯子递给你吗"),
    ],
)
def test_what_is_not_plainly_asked_for_moves_nothing(said, status, reply):
    decision = talk(*said.split("|"))
    assert (decision.status.value, decision.goals) == (status, ()) and reply in decision.reply


@pytest.mark.parametrize(
    ("answers", "targets"),
    [
        (["the red one"], (1,)),
        (["左边那个"], (2,)),
        (["the second"], (1,)),
        (["not the red one"], (2,)),
        (["both"], (1, 2)),
        (["yes", "blue"], (2,)),
        (["hmm", "blue"], (2,)),
        (["yes"], ()),
        (["never mind"], ()),
        (["the purple one"], ()),
    ],
)
def test_an_answer_continues_the_task(answers, targets):
    decision = talk("put the mug in the box", *answers)
    assert tuple(sorted(goal.target.id for goal in decision.goals)) == targets
    assert all(goal.destination.id == 4 for goal in decision.goals)


def test_twins_are_told_apart_and_a_doubt_is_confirmed():
    twins = graph_of(node(1, "can", "red", 0.5, 0.2), node(2, "can", "red", 0.5, -0.2))
    assert "on the left, or the red can on the right" in talk("pick up the can", graph=twins).reply
    doubtful = graph_of(node(1, "apple", "red", 0.5, 0, sure=0.4))
    assert talk("pick up the apple", graph=doubtful).status is Status.QUESTION
    assert talk("pick up the apple", "yes", graph=doubtful).about == (1,)
    assert talk("grab the bottle stealthily", "yes").about == (3,)


def test_a_transitive_relation_is_read_edge_by_edge():
    graph = graph_of(
        node(1, "box", "brown", 0.6, 0, (0.3, 0.3, 0.04)),
        node(2, "plate", "white", 0.6, 0, (0.2, 0.2, 0.05), 0.002),
        node(3, "mug", "red", 0.6, 0, bottom=0.052),
        node(4, "mug", "red", 0.3, 0.3),
    )
    graph = replace(graph, edges=tuple(e for e in graph.edges if (e.source, e.target) != (3, 1)))
    decision = talk("give me the mug in the box", graph=graph)
    read = [(s.edge.source, s.edge.relation, s.edge.target) for s in decision.chain if s.edge]
    assert decision.about == (3,) and read == [(3, "on", 2), (2, "inside", 1)]


def test_a_ray_chooses_among_what_the_words_allow():
    eye = np.array([1.2, 0, 0.5])
    at_red = replace(DESK, pointing=np.array([eye, DESK.nodes[1].box.center - eye]))
    assert talk("give me the mug", graph=at_red).about == (1,)
    assert talk("把那个给我", graph=at_red).about == (1,)
    assert talk("give me the blue mug", graph=at_red).about == (2,)
    at_nothing = replace(DESK, pointing=np.array([eye, (0, 0, 1)]))
    assert talk("give me the mug", graph=at_nothing).status is Status.QUESTION


def test_in_a_crowd_a_bare_left_is_asked_about():
    crowd = graph_of(
        *(node(i, "block", "red", 0.5, 0.07 * i - 0.35, (0.03,) * 3) for i in range(1, 10))
    )
    assert talk("pick up the leftmost block", graph=crowd).candidates == [1, 9]
    assert talk("pick up the block furthest to my left", graph=crowd).about == (1,)
    assert talk("pick up the third block from your left", graph=crowd).about == (7,)


# As the arm sees it: it stands below, and its left is to the left. Ids count in reading order.
CROWD = """
    b.b....y..r
    .b.....r..r
    b.b....r...
    ...........
    .......b..b
    ...yry.....
"""


def crowd_of(picture, spacing=0.04, mirrored=False):
    colors = {"b": "blue", "r": "red", "y": "yellow"}
    rows = picture.split()
    places = [
        (colors[letter], 0.7 - spacing * row, spacing * (5 - column) * (-1 if mirrored else 1))
        for row, letters in enumerate(rows)
        for column, letter in enumerate(letters)
        if letter in colors
    ]
    size = (0.75 * spacing,) * 3
    return graph_of(*(node(i, "block", *place, size) for i, place in enumerate(places, 1)))


@pytest.mark.parametrize("spacing", [0.03, 0.05])
@pytest.mark.parametrize(
    ("said", "target"),
    [
        ("take the middle one of the blue cluster", 5),
        ("take the blue block at the centre of the bunch of five", 5),
        ("there are five blues together. take the middle one", 5),
        ("take the block between two pairs of blue blocks", 5),
        ("take the red block that has a yellow one to its right, as you see it", 14),
        ("take the red block that has a yellow one behind it and a red one in front of it", 6),
        ("take the red block with a yellow block on either side", 14),
        ("take the yellow block beside the pair of red blocks", 3),
        ("find the blue block farthest to your right. take the red block closest to it", 7),
        ("take the second red block from the yellow block farthest from you", 10),
        ("counting the yellow blocks from your left, take the second", 15),
        ("take the last blue block on your right", 12),
        ("拿起离你最近的红色积木", 14),
    ],
)
def test_in_a_crowd_groups_and_landmarks_pick_out_one_block(said, target, spacing):
    assert talk(said, graph=crowd_of(CROWD, spacing)).about == (target,)
    mirrored = said.replace("left", "<").replace("right", "left").replace("<", "right")
    assert talk(mirrored, graph=crowd_of(CROWD, spacing, mirrored=True)).about == (target,)


@pytest.mark.parametrize(
    "said",
    [
        "take the red block next to a red block",
        "take the third blue block",
        "take the yellow block nearest to you, next to the purple one",
        "take the red block nearest to you in the second row",
        "take the blue block farthest from you and nearest to you",
        "take the red block nearest to you. zigzag twice",
        "take the blue blocks on the left",
    ],
)
def test_in_a_crowd_words_that_leave_it_open_move_nothing(said):
    assert talk(said, graph=crowd_of(CROWD)).status is Status.QUESTION


def test_in_a_crowd_the_chain_reads_the_edge_to_the_landmark():
    decision = talk("take the yellow block beside the pair of red blocks", graph=crowd_of(CROWD))
    edges = [(step.edge.source, step.edge.target) for step in decision.chain if step.edge]
    assert decision.about == (3,) and edges == [(3, 6)]


@pytest.mark.parametrize("text", ["stop", "STOP!", "no no stop now", "停", "快停下"])
def test_stop_is_heard_among_other_words(text):
    assert says_stop(text) and not says_stop("pick up the stapler on top")


def test_the_chain_admits_no_node_or_edge_that_the_graph_lacks():
    chain = Chain(DESK, Voice("en"))
    for forged in ({"nodes": [99]}, {"edge": Edge(1, 4, "inside", 1.0)}):
        with pytest.raises(GraphCotError, match="not borne out"):
            chain.note("edge", "forged", **forged)
    assert chain.steps == []


BY_KIND = {}
for senses in base_lexicon().values():
    BY_KIND.setdefault(senses[0].kind, []).append(senses[0].text)
PRESENT = "mug,box,block,bottle,orange,red,blue,杯子,盒子,积木,the,it,one,的,把,in,on,next to,放"
WORD = st.sampled_from(PRESENT.split(",")) | st.sampled_from(sorted(BY_KIND)).flatmap(
    lambda kind: st.sampled_from(BY_KIND[kind])
)
SENTENCE = st.tuples(
    st.sampled_from(["", "put the", "pick up the", "give me the block", "把", "is the"]),
    st.lists(WORD, max_size=9).map(" ".join) | st.text(max_size=20),
).map(" ".join)


@settings(max_examples=1500)
@given(st.lists(SENTENCE, min_size=1, max_size=3))
def test_any_words_give_a_chain_of_real_nodes_and_edges(turns):
    decision = talk(*turns)
    assert decision.reply and bool(decision.goals) == (decision.status is Status.PLANNED)
    assert "not borne out" not in decision.reply
    for step in decision.chain:
        assert set(step.node_ids) <= DESK.nodes.keys()
        assert (step.kind == "edge") == (step.edge in DESK.edges)


@settings(max_examples=500)
@given(SENTENCE.filter(lambda text: not any(w in text for w in (*BY_KIND["allow"], "可以"))))
def test_nothing_that_is_said_later_touches_what_was_forbidden(text):
    decision = talk("don't touch the mugs", text, "yes")
    assert all(node.label != "mug" for goal in decision.goals for node in goal.touched)


def test_the_cases_that_it_was_tuned_on_stay_right():
    paths = sorted(map(str, ROOT.glob("benchmarks/cases/tuned_*/cases.jsonl")))
    command = [sys.executable, "-m", "benchmarks.instructions", *paths]
    report = json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)
    for counts in (each["all"] for each in report.values()):
        assert counts["right"] >= 0.93 * sum(counts.values()) and counts.get("wrong_action", 0) <= 1
