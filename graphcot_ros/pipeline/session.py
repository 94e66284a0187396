"""A simulated run as demo and evaluation see it, be it ROS 2 nodes or one process."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.truth import Truth

TASK_TIMEOUT_S = 60.0  # for each object


@dataclass(frozen=True)
class Outcome:
    """What the planner said and chose."""

    status: str
    reply: str
    success: bool = False
    targets: Sequence[int] = ()
    candidates: Sequence[int] = ()
    goals: Sequence[Mapping[str, Any]] = ()  # with the fields of Goal.msg


@dataclass(frozen=True)
class Listener:
    on_step: Callable[[ReasoningStep], None] = lambda step: None
    on_frame: Callable[[float, Array, SceneGraph | None], None] | None = None  # stamp, RGB, graph


class Session(Protocol):
    def wait_until_ready(self) -> SceneGraph: ...

    def execute(self, text: str) -> Outcome:
        """Give an instruction, and return once its task has ended or timed out."""

    def wait(self, seconds: float) -> None: ...

    @property
    def graphs(self) -> list[SceneGraph]:
        """Every graph so far."""

    def truth(self) -> list[Truth]:
        """Every snapshot so far."""

    def close(self) -> None: ...
