"""The scene graph. Everything is in the robot base frame, in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import networkx as nx

from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.box import Box

ROBOT_FRAME = "robot_base"
USER_FRAME = "user"
# A relation on the left is stored as the one on the right, with its ends swapped.
MIRRORS = {"right_of": "left_of", "behind": "in_front_of", "under": "on"}
DIRECTIONAL = ("left_of", "in_front_of")


@dataclass(frozen=True, eq=False)
class Grasp:
    base_from_tool: Array
    width: float  # of the object between the fingers
    opening: float  # of the fingers on the way in
    kind: str  # "top" or "rim"


@dataclass(frozen=True, eq=False)
class Cavity:
    """The inside of an open container, from its floor to its rim."""

    box: Box
    round: bool


@dataclass(frozen=True, eq=False)
class Node:
    id: int
    box: Box
    label_scores: Mapping[str, float] = field(default_factory=dict)  # empty until named
    color_shares: Mapping[str, float] = field(default_factory=dict)
    grasps: tuple[Grasp, ...] = ()  # best first
    cavity: Cavity | None = None
    held: bool = False
    last_seen: float = 0.0

    @property
    def label(self) -> str:
        return max(self.label_scores, key=self.label_scores.__getitem__, default="")

    @property
    def confidence(self) -> float:
        return self.label_scores.get(self.label, 0.0)

    @property
    def color(self) -> str:
        return max(self.color_shares, key=self.color_shares.__getitem__, default="")

    @property
    def caption(self) -> str:
        return f"#{self.id} {self.color} {self.label or '?'}"


@dataclass(frozen=True)
class Edge:
    """Read as: `source` is `relation` `target`."""

    source: int
    target: int
    relation: str
    confidence: float
    reference_frame: str = ""  # set for directional relations


@dataclass(frozen=True, eq=False)
class SceneGraph:
    stamp: float
    nodes: Mapping[int, Node]
    edges: tuple[Edge, ...]
    surface: Box  # the part of the table that was seen; its top is the table's height
    user_position: Array  # (2,)

    @cached_property
    def network(self) -> nx.MultiDiGraph:
        network = nx.MultiDiGraph()
        network.add_nodes_from((node.id, {"node": node}) for node in self.nodes.values())
        for edge in self.edges:
            network.add_edge(
                edge.source, edge.target, (edge.relation, edge.reference_frame), edge=edge
            )
        return network

    @property
    def named(self) -> bool:
        return all(node.label for node in self.nodes.values())

    def edge(self, source: int, relation: str, target: int, frame: str = USER_FRAME) -> Edge | None:
        """The stored edge that says `source` is `relation` `target`, if there is one."""
        if relation in MIRRORS:
            source, relation, target = target, MIRRORS[relation], source
        if relation == "next_to":
            source, target = sorted((source, target))
        key = (relation, frame if relation in DIRECTIONAL else "")
        found: Edge | None = self.network.get_edge_data(source, target, key, {}).get("edge")
        return found
