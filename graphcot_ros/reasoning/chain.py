"""The reasoning chain, which admits only what is in the graph."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.scene.graph import Edge, SceneGraph

MOST_NAMED = 12  # nodes in the text of one step; its `node_ids` has them all


@dataclass(frozen=True)
class ReasoningStep:
    kind: str  # understand, find, edge, compare, decide, act, check, retry or result
    text: str
    node_ids: tuple[int, ...] = ()
    edge: Edge | None = None  # the one edge that this step read
    task_id: int = 0


@dataclass
class Chain:
    """Enforces the two hard rules: every node exists, and a step reads one edge that exists."""

    graph: SceneGraph
    voice: Voice
    steps: list[ReasoningStep] = field(default_factory=list)
    _noted: set[ReasoningStep] = field(default_factory=set)

    def note(
        self, kind: str, text: str, nodes: Iterable[int] = (), edge: Edge | None = None
    ) -> None:
        step = ReasoningStep(kind, text, tuple(nodes), edge)
        stored = edge and self.graph.edge(
            edge.source, edge.relation, edge.target, edge.reference_frame
        )
        if not self.graph.nodes.keys() >= set(step.node_ids) or stored != edge:
            raise GraphCotError(f"the step '{text}' is not borne out by the scene graph")
        if step not in self._noted:  # a fact that is needed twice is said once
            self._noted.add(step)
            self.steps.append(step)

    def found(self, kind: str, what: str, fits: Mapping[int, float]) -> None:
        voice, best = self.voice, sorted(fits, key=lambda node: -fits[node])[:MOST_NAMED]
        names = [f"{voice.tagged(self.graph.nodes[node])} ({fits[node]:.2f})" for node in best]
        listed = voice("and").join(names + ["…"] * (len(fits) > MOST_NAMED)) or voice("nothing")
        self.note(kind, voice("found", what=what, nodes=listed), fits)

    def read(self, edge: Edge, kind: str = "edge") -> None:
        source, target = (
            self.voice.tagged(self.graph.nodes[i]) for i in (edge.source, edge.target)
        )
        place = self.voice(edge.relation, node=target)
        text = self.voice("edge", source=source, place=place, confidence=edge.confidence)
        frame = f" [{edge.reference_frame}]" if edge.reference_frame else ""
        self.note(kind, text + frame, (edge.source, edge.target), edge)
