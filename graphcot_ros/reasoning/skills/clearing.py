"""What has to be moved before a goal can be met."""

from collections.abc import Callable

from graphcot_ros.reasoning.goal import Goal
from graphcot_ros.scene.graph import Node, SceneGraph

HEMMING_GAP_M = 0.02  # what stands farther off is not moved unasked
SMALL_TOP_M = 0.1  # a top this small has room for one thing


def piled_on(graph: SceneGraph, goal: Goal, grasps: bool) -> list[tuple[Node, Node]]:
    """What rests on the target, or takes up the destination, from the top down.

    Each comes with what it is in the way of. What is to be poured or drunk stays where it is.
    """
    target, destination = goal.target, goal.destination
    bases = [target] if target and grasps and goal.skill not in ("pour", "fill") else []
    if destination and goal.relation == "on" and destination.box.size[:2].max() < SMALL_TOP_M:
        bases.append(destination)
    found: dict[int, tuple[Node, Node]] = {}
    for base in bases:
        pile = [base]
        for lower in pile:
            pile += [
                n
                for n in graph.carried_by(lower.id)
                if n not in pile and not _is_contents(n, lower)
            ]
        found |= {n.id: (n, base) for n in pile[1:] if not (target and n.id == target.id)}
    return sorted(found.values(), key=lambda pair: -pair[0].box.bottom)


def hemming_in(graph: SceneGraph, target: Node, movable: Callable[[Node], bool]) -> Node | None:
    """The nearest neighbour that keeps the fingers from the target, and can itself be grasped."""
    neighbours = [
        node
        for node in graph.nodes.values()
        if node.id != target.id
        and node.grasps
        and movable(node)
        and not graph.carried_by(node.id)
        and node.extent.footprint_gap(target.extent) < HEMMING_GAP_M
    ]
    return min(neighbours, key=lambda node: node.extent.footprint_gap(target.extent), default=None)


def _is_contents(node: Node, container: Node) -> bool:
    """It lies low in a cup, or is seen there and cannot be grasped: it goes along."""
    narrow = container.box.size[:2].max() < SMALL_TOP_M
    perceived = node.embedding is not None
    return (
        container.cavity is not None
        and node.box.top < container.box.top
        and (narrow or (perceived and not node.grasps))
    )
