"""The scene graph. Everything is in the robot base frame, in metres."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.core.obstacles import Obstacles
from graphcot_ros.scene.box import Box

ROBOT_FRAME = "robot_base"
USER_FRAME = "user"
# A relation on the left is stored as the one on the right, with its ends swapped.
MIRRORS = {"right_of": "left_of", "behind": "in_front_of", "under": "on"}
DIRECTIONAL = ("left_of", "in_front_of")
SYMMETRIC = ("next_to", "touching")  # stored from the lower id to the higher
SUPPORTS = ("on", "inside")
GRASP_KINDS = ("top", "rim", "side", "handle")


@dataclass(frozen=True, eq=False)
class Grasp:
    base_from_tool: Array
    width: float  # of the object between the fingers
    opening: float  # of the fingers on the way in
    kind: str  # one of GRASP_KINDS
    score: float = 1.0  # from 0 to 1

    @property
    def outline(self) -> Array:
        return fork(self.base_from_tool, self.opening)


def fork(base_from_tool: Array, opening: float) -> Array:
    """(4, 3) corners of the two fingers and the palm between them, to draw."""
    half = opening / 2
    corners = [(0, -half, 0.008), (0, -half, -0.035), (0, half, -0.035), (0, half, 0.008)]
    return transform_points(base_from_tool, np.array(corners))


@dataclass(frozen=True, eq=False)
class Cavity:
    """The inside of an open container, from its floor to its rim."""

    box: Box
    round: bool


@dataclass(frozen=True, eq=False)
class Handle:
    position: Array  # (3,) where it would be held
    direction: Array  # (3,) unit and level, from the body out to it


@dataclass(frozen=True)
class Lesson:
    """What a user has taught about one of their own objects."""

    name: str
    grasp: str = ""  # one of GRASP_KINDS, or any
    grip_force_n: float = 0.0  # 0 for the default
    never_touch: bool = False


@dataclass(frozen=True, eq=False)
class Node:
    id: int
    box: Box  # of the body
    label_scores: Mapping[str, float] = field(default_factory=dict)  # empty until named
    color_shares: Mapping[str, float] = field(default_factory=dict)
    grasps: tuple[Grasp, ...] = ()  # best first; each is clear of the neighbours
    hemmed_in: bool = False  # its neighbours leave no room for a plain grasp
    cavity: Cavity | None = None
    handle: Handle | None = None
    outer_box: Box | None = None  # with handles and flaps, where those stick out of `box`
    embedding: Array | None = None  # SigLIP's, of unit length
    attributes: Mapping[str, str] = field(default_factory=dict)  # that a scene file states
    lesson: Lesson | None = None
    held: bool = False
    certainty: float = 1.0  # of where it is; falls while it is hidden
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
    def extent(self) -> Box:
        return self.outer_box or self.box

    @property
    def caption(self) -> str:
        name = self.lesson.name if self.lesson else f"{self.color} {self.label or '?'}"
        return f"#{self.id} {name}"

    def moved(self, motion: Array) -> "Node":
        """After a motion that keeps things upright."""
        return replace(
            self,
            box=self.box.moved(motion),
            grasps=tuple(replace(g, base_from_tool=motion @ g.base_from_tool) for g in self.grasps),
            cavity=self.cavity and Cavity(self.cavity.box.moved(motion), self.cavity.round),
            handle=self.handle
            and Handle(
                transform_points(motion, self.handle.position),
                motion[:3, :3] @ self.handle.direction,
            ),
            outer_box=self.outer_box and self.outer_box.moved(motion),
        )


@dataclass(frozen=True)
class Edge:
    """Read as: `source` is `relation` `target`."""

    source: int
    target: int
    relation: str
    confidence: float
    reference_frame: str = ""  # set for directional relations


def stored_edge(source: int, relation: str, target: int, frame: str, confidence: float) -> Edge:
    """The one way of writing a relation that the graph keeps."""
    if relation in MIRRORS:
        source, relation, target = target, MIRRORS[relation], source
    if relation in SYMMETRIC:
        source, target = sorted((source, target))
    return Edge(source, target, relation, confidence, frame if relation in DIRECTIONAL else "")


@dataclass(frozen=True, eq=False)
class SceneGraph:
    stamp: float
    nodes: Mapping[int, Node]
    edges: tuple[Edge, ...]
    surface: Box  # the part of the table that was seen; its top is the table's height
    user_position: Array = field(default_factory=lambda: np.array([1.2, 0.0]))
    complete: bool = True  # false while something seen has yet to become nodes
    taught_names: tuple[str, ...] = ()  # also of objects that are not here
    model: str = ""  # that made the embeddings
    pointing: Array | None = None  # (2, 3) origin and direction of the user's finger or gaze
    spout: Array | None = None  # pose of a dispenser's outlet; x points out of the machine
    obstacles: Obstacles = field(default_factory=Obstacles)

    @cached_property
    def _index(self) -> dict[tuple[int, str, int, str], Edge]:
        return {(e.source, e.relation, e.target, e.reference_frame): e for e in self.edges}

    @cached_property
    def supports(self) -> tuple[Edge, ...]:
        """The edges that say what rests on or in what."""
        return tuple(edge for edge in self.edges if edge.relation in SUPPORTS)

    @property
    def named(self) -> bool:
        return self.complete and all(node.label for node in self.nodes.values())

    def edge(self, source: int, relation: str, target: int, frame: str = USER_FRAME) -> Edge | None:
        """The stored edge that says `source` is `relation` `target`, if there is one."""
        form = stored_edge(source, relation, target, frame, 0.0)
        return self._index.get((form.source, form.relation, form.target, form.reference_frame))

    def differs_from(self, other: "SceneGraph", tolerance_m: float) -> bool:
        """Whether anything has come, gone, been renamed or moved, other than in the gripper."""
        return self.nodes.keys() != other.nodes.keys() or any(
            node.label != other.nodes[i].label
            or np.linalg.norm(node.box.center - other.nodes[i].box.center) > tolerance_m
            for i, node in self.nodes.items()
            if not node.held
        )

    def way_down(
        self, upper: int, lower: int, passed: frozenset[int] = frozenset()
    ) -> tuple[Edge, ...]:
        """The edges from a node down to one that bears it; none if that does not."""
        for edge in self.supports:
            if edge.source == upper and edge.target not in passed:
                if edge.target == lower:
                    return (edge,)
                if rest := self.way_down(edge.target, lower, passed | {upper}):
                    return (edge, *rest)
        return ()

    def carried_by(self, node_id: int) -> list[Node]:
        """What rests directly on or in a node."""
        return [self.nodes[edge.source] for edge in self.supports if edge.target == node_id]
