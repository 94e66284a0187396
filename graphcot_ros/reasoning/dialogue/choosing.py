"""Settles a reference on nodes, or stops to ask."""

from collections.abc import Callable, Collection

import numpy as np

from graphcot_ros.reasoning.dialogue.decision import Interruption
from graphcot_ros.reasoning.grounding.fits import SURE, Fits, contenders
from graphcot_ros.reasoning.grounding.grounder import Grounder
from graphcot_ros.reasoning.grounding.wording import reference_words, told_apart
from graphcot_ros.reasoning.query import Reference
from graphcot_ros.scene.graph import Node

MOST_OPTIONS = 6
MOST_LISTED = 15


def choose(
    grounder: Grounder,
    reference: Reference,
    slot: int,
    never: Collection[int] = (),
    suits: Callable[[Node], bool] = lambda node: True,
) -> list[Node]:
    """`suits` narrows the choice where the words leave one, and never rules out all that fit."""
    graph, voice = grounder.graph, grounder.chain.voice
    fits = grounder.find(reference) or grounder.nearly(reference)
    fits = {node: fit for node, fit in fits.items() if node not in never}
    if not fits:
        raise not_found(grounder, reference)
    several = reference.quantity == "all" or (reference.pronoun == "them" and not reference.count)
    fits = (
        {i: fit for i, fit in fits.items() if fit >= SURE} or fits if several else contenders(fits)
    )
    fits = {node: fit for node, fit in fits.items() if suits(graph.nodes[node])} or fits
    count = len(fits) if several else reference.count or 1
    if len(fits) < count:
        nodes = voice.names(graph.nodes[node] for node in fits)
        raise Interruption(voice("too_few", count=count, nodes=nodes))
    if reference.quantity == "any":
        easiest = sorted(
            fits, key=lambda node: (fits[node] < SURE, _effort(grounder, graph.nodes[node]))
        )
        fits = {node: fits[node] for node in easiest[:count]}
    if len(fits) > count or min(fits.values()) < SURE:
        raise Interruption(_question(grounder, fits), slot, tuple(fits))
    return [graph.nodes[node] for node in fits]


def not_found(grounder: Grounder, reference: Reference) -> Interruption:
    voice = grounder.chain.voice
    if reference.pronoun and not reference.ids:
        return Interruption(voice("no_referent"))
    names = list(dict.fromkeys(map(voice.name, grounder.graph.nodes.values())))
    seen = voice("and").join(names[:MOST_LISTED] + ["…"] * (len(names) > MOST_LISTED))
    what = reference_words(reference, voice)
    return Interruption(voice.sentence("not_found", what=what, seen=seen or voice("nothing")))


def _question(grounder: Grounder, fits: Fits) -> str:
    voice = grounder.chain.voice
    if len(fits) > MOST_OPTIONS:
        return voice("which_of_many", count=len(fits))
    graph = grounder.graph
    # A lone candidate is told from its look-alikes too, or "yes" would confirm nothing.
    name = voice.name(graph.nodes[min(fits)])
    twins = [i for i, node in graph.nodes.items() if voice.name(node) == name]
    if len(fits) == 1 and len(twins) > 1:
        return voice("confirm", options=told_apart(graph, twins, voice)[min(fits)])
    options = voice("or").join(told_apart(graph, fits, voice).values())
    return voice("which" if len(fits) > 1 else "confirm", options=options)


def _effort(grounder: Grounder, node: Node) -> tuple[object, ...]:
    buried = len(grounder.graph.carried_by(node.id))
    return not node.held, buried, node.hemmed_in, abs(np.hypot(*node.box.center[:2]) - 0.5)
