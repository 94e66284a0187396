"""Answers a question about one object, without moving."""

from graphcot_ros.reasoning.grounding import Grounder
from graphcot_ros.reasoning.query import Query
from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.vocabulary import load_vocabulary

CONVINCED = 0.7


def answer(query: Query, node: Node, grounder: Grounder) -> tuple[str, tuple[int, ...]]:
    """The reply, and the nodes that it is about."""
    voice, graph = grounder.voice, grounder.graph
    group, _, asked = query.attribute.partition(" ")
    inside = [e.source for e in graph.edges if (e.relation, e.target) == ("inside", node.id)]
    if group == "contents" and inside:
        things = voice("and").join(voice.name(graph.nodes[each]) for each in inside)
        return voice("holds", node=node, things=things), tuple(inside)
    odds = grounder.attribute(group, node)
    likeliest = max(odds, key=odds.__getitem__, default="")
    value = load_vocabulary().attributes[group].get(likeliest, {}).get(voice.language, [""])[0]
    if asked and odds and odds.get(asked, 0) < 1 - CONVINCED and odds[likeliest] < CONVINCED:
        return voice("not_so"), (node.id,)
    if odds.get(likeliest, 0) < CONVINCED:
        return voice("cannot_tell", node=node), (node.id,)
    verdict = voice("yes" if likeliest == asked else "no") if asked else ""
    return verdict + voice("looks", node=node, value=value, confidence=odds[likeliest]), (node.id,)
