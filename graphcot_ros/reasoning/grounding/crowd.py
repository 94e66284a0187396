"""Picks one thing out of a crowd of look-alikes, or says that the words leave it open.

There, words of place fit many things a little, so none of them rules a thing out by itself.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np

from graphcot_ros.reasoning.chain import MOST_NAMED, Chain
from graphcot_ros.reasoning.grounding.candidates import SIDE_OF, Link
from graphcot_ros.reasoning.grounding.comparing import Comparer
from graphcot_ros.reasoning.grounding.fits import SURE, Fits, doubted
from graphcot_ros.reasoning.grounding.layout import Layout
from graphcot_ros.reasoning.grounding.standing import View
from graphcot_ros.reasoning.grounding.walking import stored_relation
from graphcot_ros.reasoning.grounding.weighing import Weigher, head_of, is_graded
from graphcot_ros.reasoning.grounding.wording import constraint_words
from graphcot_ros.reasoning.query import SIZES, Reference
from graphcot_ros.scene.graph import SceneGraph

CROWD = 8  # things of one label, all over the table
LEAD = 2.5  # times the score of the next best, for the best to be acted on
PLAUSIBLE = 0.1  # the least score that is acted on
OTHER_VIEW = 0.15  # that a bare "left" is not seen from the side that the other words take


def is_crowded(graph: SceneGraph) -> bool:
    labels = Counter(node.label for node in graph.nodes.values())
    return max(labels.values(), default=0) >= max(CROWD, 0.7 * labels.total())


def viewers(reference: Reference) -> dict[str, float]:
    """Whose a bare "left" or "front" may be, and how likely.

    In a crowd, people as often mean the listener's, and no reply would show them the mistake.
    """
    constraints = [each for part in reference.parts() for each in part.constraints]
    ways = (*SIDE_OF, *SIDE_OF.values())
    # The options of a question are given as the user sees them.
    if reference.ids or not any({c.kind, c.by} & {*ways} and not c.viewer for c in constraints):
        return {"user": 1.0}
    named = {each.viewer for each in constraints}
    if "robot" in named and "user" not in named:
        return {"robot": 1.0, "user": OTHER_VIEW}
    return {"user": 1.0, "robot": 1.0}


def is_placed(reference: Reference) -> bool:
    """Whether it picks out one thing by where that is."""
    graded = [c for c in reference.constraints if is_graded(c) and c.by not in SIZES]
    if reference.ids:  # "the second" counts the options
        graded = [each for each in graded if each.kind != "rank" or each.by]
    ranked = any(each.kind == "rank" for each in graded)
    one = reference.quantity == "the" or (reference.quantity == "any" and ranked)
    return bool(graded) and one and not reference.count and reference.pronoun != "them"


def pick_out(
    chain: Chain, reference: Reference, kind: str, exactly: Callable[[Reference, str, bool], Fits]
) -> Fits:
    """One sure node, or else those that have to be asked about."""
    layout, exactly = Layout(chain.graph), cache(exactly)
    readings, understood = [], True
    for viewer, likelihood in viewers(reference).items():
        weigher = Weigher(View(layout, Comparer(chain.graph, True, viewer)), exactly)
        found = weigher.weigh(reference, kind)
        if not weigher.all_there:
            return {}
        readings.append((likelihood * found.scores, found))
        understood &= weigher.understood
    scores = np.max([each for each, _ in readings], axis=0)
    if not scores.any():
        return {}
    leading = np.flatnonzero(scores > scores.max() / LEAD).tolist()
    fits, borne_out = Fits(), len(leading) <= MOST_NAMED
    for index in leading:
        _, found = max(readings, key=lambda reading: reading[0][index])
        fits[layout.ids[found.sets[index].argmax()]] = float(scores[index])
        if len(leading) <= MOST_NAMED:
            confidences = [_read(chain, link) for link in found.links(index, layout)]
            borne_out &= min(confidences, default=1.0) >= SURE
    words = (constraint_words(each, chain.voice) for each in reference.constraints)
    chain.found("compare", " ".join(words), fits)
    named = exactly(head_of(reference), kind, False)
    fits = dict.fromkeys(fits, max(named[node] for node in fits))
    sure = understood and borne_out and scores.max() >= PLAUSIBLE
    return fits if sure else doubted(fits)


def _read(chain: Chain, link: Link) -> float:
    """The confidence of its edge. Things that a camera sees a hair apart are said to touch."""
    for name in (link.relation,) if link.relation in SIDE_OF else (link.relation, "next_to"):
        relation, frame = stored_relation(name, link.viewer)
        edge = chain.graph.edge(link.source, relation, link.target, frame)
        if edge and (name != "touching" or edge.confidence >= SURE):
            chain.read(edge)
            return edge.confidence
    return 0.0
