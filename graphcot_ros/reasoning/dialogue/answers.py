"""Answers a question about the scene, without moving."""

from msgspec.structs import replace

from graphcot_ros.reasoning.dialogue.choosing import choose
from graphcot_ros.reasoning.grounding.fits import SURE, Fits
from graphcot_ros.reasoning.grounding.grounder import Grounder
from graphcot_ros.reasoning.grounding.walking import gap
from graphcot_ros.reasoning.query import Command, Reference
from graphcot_ros.scene.graph import USER_FRAME, Edge, Node
from graphcot_ros.scene.relations import frame_axes
from graphcot_ros.scene.vocabulary import load_vocabulary

CONVINCED = 0.7
CENTRE_M = 0.08


def answer(command: Command, grounder: Grounder) -> tuple[str, list[Node]]:
    """The reply, and the nodes that it is about."""
    if command.topic in ("what", "count", "exists", ""):
        return _listing(command, grounder)
    voice = grounder.chain.voice
    nodes = [n for slot, each in enumerate(command.targets) for n in choose(grounder, each, slot)]
    replies = []
    for node in nodes:
        if command.topic == "where":
            replies.append(voice.sentence("located", node=node, place=_whereabouts(node, grounder)))
        elif command.topic == "color" and node.color:
            noun = voice("the", thing=load_vocabulary().noun(node.label, voice.language))
            color = load_vocabulary().color(node.color, voice.language)
            replies.append(voice.sentence("has_color", node=noun, color=color))
        elif command.topic == "size":
            size = " x ".join(f"{100 * side:.0f}" for side in node.box.size)
            replies.append(voice.sentence("has_size", node=node, size=size))
        elif command.claim and not command.claim.attributes:
            replies.append(_verdict(node, command.claim, grounder))
        else:
            said = command.claim.attributes[0] if command.claim else command.topic
            replies.append(_attribute(said, node, grounder))
    return " ".join(replies), nodes


def _listing(command: Command, grounder: Grounder) -> tuple[str, list[Node]]:
    voice, found = grounder.chain.voice, Fits()
    for reference in command.targets or (Reference(),):
        picks = any(each.kind == "rank" or each.by == "middle" for each in reference.constraints)
        picks |= (
            command.topic == "what"
            and bool(reference.noun)
            and any(c.kind == "side" for c in reference.constraints)
        )
        found |= grounder.find(replace(reference, quantity="the" if picks else "all", count=0))
    nodes = [grounder.graph.nodes[node] for node, fit in found.items() if fit >= SURE]
    within = [
        c for each in command.targets for c in each.constraints if c.kind == "inside" and c.anchors
    ]
    if not nodes and within and not command.targets[0].noun:  # coffee is no node
        container = (
            choose(grounder, within[0].anchors[0], 0)[0]
            if len(grounder.find(within[0].anchors[0])) < 2
            else None
        )
        if container and grounder.namer.attribute("contents", container):
            return _attribute("contents", container, grounder), []
    if not nodes:
        return voice("there_is_none"), []
    names = voice.names(nodes)
    if command.topic == "count":
        return voice("counted", count=len(nodes), nodes=names), nodes
    return voice("yes") * (command.topic == "exists") + voice("there_are", nodes=names), nodes


def _whereabouts(node: Node, grounder: Grounder) -> str:
    graph, voice = grounder.graph, grounder.chain.voice
    if node.held:
        return voice("gripper")
    edges, bearers = list[Edge](), {edge.source: edge for edge in graph.supports}
    while (edge := bearers.pop(edges[-1].target if edges else node.id, None)) is not None:
        edges.append(edge)
    beside = [other for other in graph.nodes.values() if graph.edge(node.id, "next_to", other.id)]
    places = [voice.place(edge.relation, graph.nodes[edge.target]) for edge in edges]
    if beside and not edges:
        nearest = min(beside, key=lambda other: gap(node, other))
        edges += filter(None, [graph.edge(node.id, "next_to", nearest.id)])
        places.append(voice.place("next_to", nearest))
    for edge in edges:
        grounder.chain.read(edge)
    across = node.box.center[:2] @ frame_axes(USER_FRAME, graph.user_position)[0]
    side = "centre" if abs(across) < CENTRE_M else "your_left" if across > 0 else "your_right"
    return voice("and").join([*places, voice(side)])


def _verdict(node: Node, claim: Reference, grounder: Grounder) -> str:
    voice = grounder.chain.voice
    compares = any(each.kind == "rank" for each in claim.constraints)
    fits = (
        grounder.find(claim)
        if compares
        else grounder.within(replace(claim, quantity="all"), {node.id: 1.0})
    )
    located = voice.sentence("located", node=node, place=_whereabouts(node, grounder))
    return voice("yes" if fits.get(node.id, 0) >= SURE else "no") + located


def _attribute(said: str, node: Node, grounder: Grounder) -> str:
    voice, (group, _, asked) = grounder.chain.voice, said.partition(" ")
    if group == "contents" and (inside := grounder.graph.carried_by(node.id)):
        return voice("no") * (asked == "empty") + voice("there_are", nodes=voice.names(inside))
    odds = grounder.namer.attribute(group, node)
    likeliest = max(odds, key=odds.__getitem__, default="")
    if asked and odds and odds.get(asked, 0) < 1 - CONVINCED and odds[likeliest] < CONVINCED:
        return voice("not_so")
    if odds.get(likeliest, 0) < CONVINCED:
        return voice("cannot_tell", node=node)
    entry = load_vocabulary().attributes[group].get(likeliest, {})
    value = entry.get(voice.language, [likeliest])[0]
    verdict = voice("yes" if likeliest == asked else "no") if asked else ""
    return verdict + voice("looks", node=node, value=value, confidence=odds[likeliest])
