"""Says references back, and tells candidates apart in words."""

from collections import Counter
from collections.abc import Collection

import numpy as np

from graphcot_ros.reasoning.language.lexicon import joined
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import PLACEMENTS, Command, Constraint, Reference
from graphcot_ros.scene.graph import USER_FRAME, Node, SceneGraph
from graphcot_ros.scene.relations import frame_axes


def head_words(reference: Reference, voice: Voice) -> str:
    if reference.pronoun or reference.noun == "table":
        return voice("it" if reference.pronoun else "table")
    noun = joined([reference.detail, "" if reference.noun == "one" else reference.noun]).strip()
    thing = voice.thing("/".join(reference.colors), noun)
    details = [reference.owner, reference.purpose, *(a.split()[-1] for a in reference.attributes)]
    details = [each for each in (*details, "other" * reference.other) if each]
    return voice("the", thing=f"{thing} ({', '.join(details)})" if details else thing)


def constraint_words(constraint: Constraint, voice: Voice) -> str:
    anchors = voice("and").join(reference_words(each, voice) for each in constraint.anchors)
    by = voice(f"by_{constraint.by or 'order'}")
    phrase = (
        constraint.kind
        if constraint.kind in (*PLACEMENTS, "under", "touching")
        else f"is_{constraint.kind}"
    )
    words = voice(phrase, node=anchors, by=by)
    remarks = [f"#{constraint.nth}"] * (constraint.nth != 1) + [anchors] * (
        constraint.kind == "rank"
    )
    remarks += [voice(f"for_{constraint.viewer}")] if constraint.viewer else []
    return f"{words} ({', '.join(filter(None, remarks))})" if any(remarks) else words


def reference_words(reference: Reference, voice: Voice) -> str:
    words = head_words(reference, voice)
    for constraint in reference.constraints:
        words = voice("related", node=words, place=constraint_words(constraint, voice))
    return words + "".join(
        voice("but_not", node=reference_words(e, voice)) for e in reference.excluded
    )


def command_words(command: Command, voice: Voice) -> str:
    """The typed query, readably."""

    def bracketed(reference: Reference | None) -> str:
        amount = reference and (reference.count or reference.quantity.replace("the", ""))
        return (
            f"[{f'{amount}: ' if amount else ''}{reference_words(reference, voice)}]"
            if reference
            else ""
        )

    parts = [command.intent, command.topic, command.word, *map(bracketed, command.targets)]
    parts += [command.relation, bracketed(command.destination), bracketed(command.claim)]
    return " ".join(filter(None, parts))


def told_apart(graph: SceneGraph, ids: Collection[int], voice: Voice) -> dict[int, str]:
    """From the user's left to right. Look-alikes get whatever sets them apart."""
    left = frame_axes(USER_FRAME, graph.user_position)[0]
    nodes = sorted((graph.nodes[i] for i in ids), key=lambda node: -node.box.center[:2] @ left)
    names = {node.id: voice.name(node) for node in nodes}
    for name in [name for name, count in Counter(names.values()).items() if count > 1]:
        alike = [node for node in nodes if names[node.id] == name]
        names |= dict(zip((n.id for n in alike), _marked(graph, alike, name, voice), strict=True))
    return names


def _marked(graph: SceneGraph, alike: list[Node], name: str, voice: Voice) -> list[str]:
    bearers = {edge.source: edge for edge in graph.supports}
    places = [
        voice.place(edge.relation, graph.nodes[edge.target]) if edge else voice.place("on", None)
        for edge in (bearers.get(node.id) for node in alike)
    ]
    if len(set(places)) == len(alike):
        return [voice("related", node=name, place=place) for place in places]
    if len(alike) > 3:
        return [voice("nth", node=name, nth=nth + 1) for nth in range(len(alike))]
    marks = ["left", *["middle"] * (len(alike) - 2), "right"]
    if len(alike) == 2:
        offset = alike[0].box.center[:2] - alike[1].box.center[:2]
        across, along = np.array(frame_axes(USER_FRAME, graph.user_position)) @ offset
        taller = alike[0].box.size[2] / max(alike[1].box.size[2], 1e-4)
        if not 0.75 < taller < 1.33:
            marks = ["tall", "short"][:: 1 if taller > 1 else -1]
        elif abs(along) > 2 * abs(across):
            marks = ["front", "back"][:: 1 if along > 0 else -1]
    return [voice(mark, node=name) for mark in marks]
