"""One link of the reasoning chain."""

from dataclasses import dataclass

from graphcot_ros.scene.graph import Edge


@dataclass(frozen=True)
class ReasoningStep:
    kind: str  # understand, find, edge, decide, act, check, retry or result
    text: str
    node_ids: tuple[int, ...] = ()
    edge: Edge | None = None  # the one edge that this step read
    task_id: int = 0
