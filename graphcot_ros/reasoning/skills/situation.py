"""What skills read. The planner keeps it up to date between their steps."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.status import Hold
from graphcot_ros.core.subgoal import Held
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.skills.load import Load
from graphcot_ros.scene.graph import SceneGraph


@dataclass
class Dispensing:
    """A request to the dispenser. Whoever runs the planner sends it, and fills in the rest."""

    sent: bool = False
    done: bool = False
    failure: str = ""


@dataclass(frozen=True, eq=False)
class Preview:
    """What the user is asked to confirm."""

    way: Array  # (N, 3) of the tool
    load: Load | None


@dataclass
class Situation:
    graph: SceneGraph
    arm: ArmState
    force: Array | None = None  # (3,) N on the tool, in the base frame; None if nothing reports it
    load: Load | None = None
    may_hold_something: bool = False  # the fingers were part closed when the planner started
    hold: Hold | None = None  # if the controller has given up the present sub-goal
    forbidden: frozenset[int] = frozenset()
    way_out: list[Array] = field(default_factory=list)  # tool poses to go back through, last first
    entered: tuple[int, ...] = ()  # the nodes in whose boxes the hand then is
    routes: WeakKeyDictionary[Load, list[Array]] = field(default_factory=WeakKeyDictionary)
    preview: Preview | None = None
    awaits_yes: bool = False
    offering: bool = False  # the load is held out to the user
    told_to_release: bool = False
    dispensing: Dispensing | None = None
    notes: list[ReasoningStep] = field(default_factory=list)

    @property
    def grip_force_n(self) -> float:
        lesson = self.load.node.lesson if self.load else None
        return lesson.grip_force_n if lesson else 0.0

    @property
    def held(self) -> Held | None:
        held = self.load.held if self.load else None
        return replace(held, upright=False) if held and self.way_out else held
