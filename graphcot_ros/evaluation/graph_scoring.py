"""Judges an episode's scene graphs from simulator truth."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from graphcot_ros.scene.graph import Cavity, Edge, Node, SceneGraph, stored_edge
from graphcot_ros.scene.relations import compute_edges
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.truth import Truth

SAME_OBJECT_M = 0.06
HOLDS = 0.5  # the confidence from which an edge counts
CONTAINERS = ("box", "bowl", "mug", "cup")


@dataclass(frozen=True)
class GraphScore:
    """Of the graph at the instruction and the graph at the end, but for `id_switches`."""

    centre_errors_mm: list[float]  # a missed object counts as SAME_OBJECT_M
    labels: list[tuple[float, bool]]  # at the instruction: confidence, and whether it was right
    edges_found: int
    edges_true: int
    edges_right: int
    id_switches: int  # over every graph of the episode


def score_graphs(scene: Scene, graphs: list[SceneGraph], history: list[Truth]) -> GraphScore:
    times = np.array([truth.time for truth in history])
    errors, labels, counts, switches = [], [], np.zeros(3, int), 0
    known: dict[int, int] = {}
    for number, graph in enumerate(graphs):
        true = true_nodes(scene, history[int(np.abs(times - graph.stamp).argmin())])
        paired = pair_nodes(true, graph)
        switches += sum(known.get(index, node.id) != node.id for index, node in paired.items())
        known |= {index: node.id for index, node in paired.items()}
        if number not in (0, len(graphs) - 1):
            continue
        for index, each in enumerate(true):
            offset = (
                paired[index].box.center - each.box.center if index in paired else SAME_OBJECT_M
            )
            errors.append(1000 * float(np.linalg.norm(offset)))
        if number == 0:
            labels = [(node.confidence, node.label == true[i].label) for i, node in paired.items()]
        found = _facts(graph.edges, {node.id: index for index, node in paired.items()})
        wanted = _facts(compute_edges(true, graph.user_position), {n.id: n.id for n in true})
        counts += len(found), len(wanted), len(found & wanted)
    edges_found, edges_true, edges_right = counts.tolist()
    return GraphScore(errors, labels, edges_found, edges_true, edges_right, switches)


def summarize_graphs(scores: list[GraphScore]) -> dict[str, float]:
    errors = [error for score in scores for error in score.centre_errors_mm]
    confidence, right = np.reshape([pair for score in scores for pair in score.labels], (-1, 2)).T
    bins = (confidence * 10).clip(0, 9).astype(int)
    edges_right = sum(score.edges_right for score in scores)
    figures = {
        "centre_error_median_mm": np.median(errors),
        "centre_error_p95_mm": np.percentile(errors, 95),
        "edge_precision": edges_right / max(sum(score.edges_found for score in scores), 1),
        "edge_recall": edges_right / max(sum(score.edges_true for score in scores), 1),
        "label_accuracy": right.sum() / max(len(right), 1),
        "label_calibration_error": np.abs(np.bincount(bins, confidence - right)).sum()
        / max(len(right), 1),
    }
    rounded = {name: round(float(value), 4) for name, value in figures.items()}
    return {**rounded, "id_switches": sum(score.id_switches for score in scores)}


def true_nodes(scene: Scene, truth: Truth) -> list[Node]:
    """Each object's body, without handle or flaps. Its id is its index."""
    nodes = []
    for index, (thing, pose) in enumerate(zip(scene.objects, truth.objects, strict=True)):
        box = thing.model.body.moved(np.array(pose))
        cavity = Cavity(box, thing.kind != "box") if thing.kind in CONTAINERS else None
        nodes.append(Node(index, box, {thing.kind: 1.0}, {thing.color: 1.0}, cavity=cavity))
    return nodes


def pair_nodes(true: list[Node], graph: SceneGraph) -> dict[int, Node]:
    """By the object's index, the node that stands for it."""
    nodes = list(graph.nodes.values())
    if not nodes:
        return {}
    gaps = np.array([[np.linalg.norm(a.box.center - b.box.center) for b in nodes] for a in true])
    # Size tells a thing from the container whose middle it is in.
    misfit = np.array([[abs(a.box.size.max() - b.box.size.max()) for b in nodes] for a in true])
    pairs = zip(*linear_sum_assignment(np.minimum(gaps, 0.1) + misfit / 4), strict=True)
    return {int(t): nodes[n] for t, n in pairs if gaps[t, n] < SAME_OBJECT_M}


def _facts(edges: tuple[Edge, ...], index_of: dict[int, int]) -> set[Edge]:
    """An edge of a node that stands for nothing matches no true edge."""
    return {
        stored_edge(
            index_of.get(e.source, -e.source),
            e.relation,
            index_of.get(e.target, -e.target),
            e.reference_frame,
            1.0,
        )
        for e in edges
        if e.confidence >= HOLDS
    }
