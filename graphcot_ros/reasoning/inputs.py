"""The planner's newest inputs, and which of them have gone silent."""

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.status import ControllerStatus
from graphcot_ros.reasoning.skills.arm import EMPTY_GRIPPER_M, GRIPPER_START_S
from graphcot_ros.reasoning.skills.situation import Situation
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.scene.graph import SceneGraph

SILENCE_S = 1.0
FORCE_SILENCE_S = 0.25


class Inputs:
    """`now` is always local monotonic time."""

    def __init__(self, parameters: PlannerParameters, profile: ArmProfile) -> None:
        self.situation: Situation | None = None
        self.controller = ControllerStatus()
        self._widest_grip, self._joint_topics = profile.hand.max_width, parameters.joint_topics
        self._graph: SceneGraph | None = None
        self._heard: dict[str, float] = {}
        self._patience = {
            self._joint_topics: SILENCE_S,
            topics.CONTROLLER: SILENCE_S,
            topics.SCENE_GRAPH: parameters.graph_timeout_s,
        }
        self._last_force = self._last_busy = 0.0
        self._imagined: ArmState | None = None
        if parameters.dry_run:
            self._patience = {topics.SCENE_GRAPH: parameters.graph_timeout_s}
            self._imagined = ArmState(0.0, profile.home, 0 * profile.home, self._widest_grip)

    def on_graph(self, graph: SceneGraph, now: float) -> None:
        self._graph, self._heard[topics.SCENE_GRAPH] = graph, now
        if self.situation:
            self.situation.graph = graph
        elif self._imagined:
            self.situation = Situation(graph, self._imagined)

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        self._heard[self._joint_topics] = now
        if self.situation:
            self.situation.arm = arm
        elif self._graph:
            self.situation = Situation(self._graph, arm, may_hold_something=True)
        if self.situation and not EMPTY_GRIPPER_M < arm.gripper_width < self._widest_grip - 0.004:
            self.situation.may_hold_something = False

    def on_force(self, force: Array, now: float) -> None:
        self._last_force = now
        if self.situation:
            self.situation.force = force

    def on_controller(self, status: ControllerStatus, now: float) -> None:
        self.controller, self._heard[topics.CONTROLLER] = status, now

    def waiting_for(self, now: float, named: bool = True, calibrated: bool = True) -> str:
        for topic, limit in self._patience.items():
            if topic not in self._heard or now - self._heard[topic] > limit:
                return topic
        controller = self.controller
        if cause := controller.waiting_for or controller.uncalibrated * calibrated:
            return cause
        unnamed = named and not (self.situation and self.situation.graph.named)
        return f"names for the objects on {topics.SCENE_GRAPH}" * unnamed

    def check_load(self, now: float, busy: bool) -> None:
        """Forget a load that the fingers no longer hold, and a force that is no longer reported."""
        situation, self._last_busy = self.situation, now if busy else self._last_busy
        if situation and now - self._last_force > FORCE_SILENCE_S:
            situation.force = None
        if situation and situation.load:
            width = situation.arm.gripper_width
            # A task was stopped just before the grasp or during the release, if the fingers are
            # still open once any last command has had time to work.
            settled = now - self._last_busy > GRIPPER_START_S
            if width < EMPTY_GRIPPER_M or (settled and situation.load.is_let_go(width)):
                situation.load = None
