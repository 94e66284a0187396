"""Talks to a running node graph, for `graphcot say`, `demo` and `eval --ros`."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from sensor_msgs.msg import Image

import graphcot_ros.msg as msg
from graphcot_ros.action import Execute
from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.messages.camera import color_of
from graphcot_ros.messages.geometry import seconds_of
from graphcot_ros.messages.motion import plain_of
from graphcot_ros.messages.scene import graph_of, step_of
from graphcot_ros.nodes.runtime import NEWEST
from graphcot_ros.pipeline.session import Listener, Outcome
from graphcot_ros.scene.graph import SceneGraph

ANSWER_TIMEOUT_S = 10.0


class Client:
    def __init__(
        self,
        domain_id: int | None,
        listener: Listener,
        check: Callable[[], None],
        camera: str = topics.CAMERA,
    ) -> None:
        """`check` is called while waiting, and raises if there is no point in it any more."""
        self._listener, self._check = listener, check
        self._context = rclpy.Context()
        no_signals = SignalHandlerOptions.NO
        rclpy.init(
            args=[], context=self._context, domain_id=domain_id, signal_handler_options=no_signals
        )
        self.node = node = rclpy.create_node(
            f"graphcot_client_{time.time_ns()}", context=self._context
        )
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(node)
        self.on_graph: Callable[[SceneGraph], None] = lambda graph: None
        self.graph: SceneGraph | None = None
        self._health: dict[str, DiagnosticStatus] = {}
        self._planner_heard = 0.0
        self._action = ActionClient(node, Execute, topics.EXECUTE)
        node.create_subscription(msg.SceneGraph, topics.SCENE_GRAPH, self._on_graph, NEWEST)
        node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, 20)
        self._steps = node.create_subscription(
            msg.ReasoningStep, topics.REASONING, lambda m: listener.on_step(step_of(m)), 200
        )
        if listener.on_frame:
            node.create_subscription(
                Image, topics.camera_topic(topics.COLOR, camera), self._on_image, 2
            )

    @property
    def complaints(self) -> list[str]:
        """What the nodes that are not ready say about it."""
        unwell = (each for each in self._health.values() if each.level != DiagnosticStatus.OK)
        return [f"{each.name.removeprefix('graphcot: ')}: {each.message}" for each in unwell]

    def spin_until(self, condition: Callable[[], object], timeout_s: float) -> bool:
        deadline = time.monotonic() + timeout_s
        while not condition():
            self._check()
            if time.monotonic() > deadline:
                return False
            self._executor.spin_once(timeout_sec=0.05)
        return True

    def wait_for_planner(self, timeout_s: float) -> bool:
        return self.spin_until(
            lambda: self._action.server_is_ready() and self._steps.get_publisher_count(), timeout_s
        )

    def wait_until_ready(self, timeout_s: float) -> SceneGraph:
        def ready() -> bool:
            return bool(
                self.graph
                and self.graph.named
                and "graphcot: planner" in self._health
                and not self.complaints
            )

        graph = (
            self.spin_until(ready, timeout_s) and self.wait_for_planner(timeout_s) and self.graph
        )
        if not graph:
            causes = " ".join(self.complaints) or "No node has reported."
            raise GraphCotError(f"The nodes were not ready within {timeout_s:.0f} s. {causes}")
        return graph

    def call(self, kind: Any, name: str, request: Any, timeout_s: float = ANSWER_TIMEOUT_S) -> Any:
        service = self.node.create_client(kind, name)
        try:
            if self.spin_until(service.service_is_ready, ANSWER_TIMEOUT_S):
                answer = service.call_async(request)
                if self.spin_until(answer.done, timeout_s):
                    return answer.result()
        finally:
            self.node.destroy_client(service)
        raise GraphCotError(f"Nothing answers on {name}: is its node running?")

    def execute(self, text: str) -> Outcome:
        """Ctrl-C or a silent planner cancels the task, so that the arm does not go on unwatched."""
        sending = self._action.send_goal_async(Execute.Goal(text=text))
        if not self.spin_until(sending.done, ANSWER_TIMEOUT_S):
            raise GraphCotError(f"The planner did not answer on {topics.EXECUTE}: is it running?")
        handle = sending.result()
        result = handle.get_result_async()
        try:
            # A task may have any number of steps, and the planner times each of them.
            self._planner_heard = time.monotonic()
            self.spin_until(
                lambda: result.done() or time.monotonic() - self._planner_heard > ANSWER_TIMEOUT_S,
                math.inf,
            )
        finally:
            if not result.done():
                self._executor.spin_until_future_complete(handle.cancel_goal_async(), 1.0)
        if not self.spin_until(result.done, ANSWER_TIMEOUT_S):
            raise GraphCotError(f"The planner went silent on {topics.EXECUTE}: is it running?")
        self.spin_until(lambda: False, 0.1)  # the last steps travel on a topic of their own
        said = plain_of(Outcome, result.result().result)
        goals = [
            {name: getattr(goal, name) for name in msg.Goal.get_fields_and_field_types()}
            for goal in said.goals
        ]
        return replace(
            said, targets=list(said.targets), candidates=list(said.candidates), goals=goals
        )

    def close(self) -> None:
        self._action.destroy()
        self._executor.shutdown()
        self.node.destroy_node()
        self._context.try_shutdown()

    def _on_graph(self, message: msg.SceneGraph) -> None:
        self.graph = graph_of(message)
        self.on_graph(self.graph)

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        if any(status.name == "graphcot: planner" for status in message.status):
            self._planner_heard = time.monotonic()
        self._health |= {s.name: s for s in message.status if s.name.startswith("graphcot: ")}

    def _on_image(self, message: Image) -> None:
        if self._listener.on_frame:
            self._listener.on_frame(seconds_of(message.header.stamp), color_of(message), self.graph)
