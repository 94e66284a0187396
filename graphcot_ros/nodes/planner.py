"""Takes instructions, reasons about them off the executor thread, and watches over the task."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import JointState

import graphcot_ros.msg as msg
from graphcot_ros.action import Execute
from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.core.status import ControllerStatus
from graphcot_ros.nodes.messages.motion import plain_of, subgoal_message
from graphcot_ros.nodes.messages.scene import graph_of, step_message
from graphcot_ros.nodes.messages.sensors import arm_state_of
from graphcot_ros.nodes.runtime import NEWEST, SENSOR, StageNode, run_node
from graphcot_ros.reasoning.dialogue import Decision, Status
from graphcot_ros.reasoning.stage import STEP_PERIOD_S, Planner
from graphcot_ros.srv import EmbedText, Instruct

START_UP_S = 30.0
EMBED_TIMEOUT_S = 8.0


class PlannerNode(StageNode[PlannerParameters]):
    NAME = "planner"

    def __init__(self) -> None:
        super().__init__(PlannerParameters)
        self._planner = Planner(self.parameters, self._embed_text, time.time_ns() // 10**6)
        self._embedder = self.create_client(EmbedText, topics.EMBED_TEXT)
        self._thinker = ThreadPoolExecutor(max_workers=1)
        self._waits: list[tuple[Callable[[], bool], Future]] = []
        self._goals: dict[int, ServerGoalHandle] = {}  # by task id
        self._offer_by: float | None = time.monotonic() + START_UP_S
        self._subgoals = self.create_publisher(msg.SubGoal, topics.SUBGOAL, NEWEST)
        self._chain = self.create_publisher(msg.ReasoningStep, topics.REASONING, 200)
        self._wake = self.create_guard_condition(self._step)
        self.create_subscription(msg.SceneGraph, topics.SCENE_GRAPH, self._on_graph, NEWEST)
        self.create_subscription(JointState, topics.JOINT_STATES, self._on_joints, SENSOR)
        self.create_subscription(msg.ControllerStatus, topics.CONTROLLER, self._on_status, NEWEST)
        self.create_timer(STEP_PERIOD_S, self._step)

    def waiting_for(self) -> str:
        return self._planner.waiting_for(time.monotonic())

    def _embed_text(self, texts: Sequence[str]) -> Array:
        """Blocks, so it is for the reasoning thread alone."""
        answered = threading.Event()
        call = self._embedder.call_async(EmbedText.Request(texts=texts))
        call.add_done_callback(lambda _: answered.set())
        if not (answered.wait(EMBED_TIMEOUT_S) and call.result().embeddings):
            self._embedder.remove_pending_request(call)
            raise GraphCotError(f"{topics.EMBED_TEXT} did not answer")
        return np.array(call.result().embeddings).reshape(len(texts), -1)

    def _on_graph(self, message: msg.SceneGraph) -> None:
        self._planner.on_graph(graph_of(message), time.monotonic())

    def _on_joints(self, message: JointState) -> None:
        if arm := arm_state_of(message, self._planner.profile):
            self._planner.on_arm_state(arm, time.monotonic())

    def _on_status(self, message: msg.ControllerStatus) -> None:
        self._planner.on_controller(plain_of(ControllerStatus, message), time.monotonic())

    def _step(self) -> None:
        now = time.monotonic()
        # Callers wait for the service to appear, so an early one is served and not refused.
        # If the graph never gets ready, it appears all the same, to say what is missing.
        if self._offer_by and (now > self._offer_by or not self.waiting_for()):
            self._offer_by = None
            self._offer_services()
        self._subgoals.publish(subgoal_message(self._planner.step(now)))
        for step in self._planner.take_chain():
            message = step_message(step)
            self._chain.publish(message)
            self.get_logger().info(f"{step.kind}: {step.text}")
            if step.task_id in self._goals:
                self._goals[step.task_id].publish_feedback(Execute.Feedback(step=message))
        waits, self._waits = self._waits, []
        for condition, future in waits:
            if condition():
                future.set_result(None)
            else:
                self._waits.append((condition, future))

    def _offer_services(self) -> None:
        group = ReentrantCallbackGroup()  # "stop" must get through while another call waits
        self.create_service(Instruct, topics.INSTRUCT, self._instruct, callback_group=group)
        self._server = ActionServer(
            self,
            Execute,
            topics.EXECUTE,
            self._execute,
            callback_group=group,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    async def _until(self, condition: Callable[[], bool]) -> None:
        future = Future(executor=self.executor)
        self._waits.append((condition, future))
        self._wake.trigger()
        await future

    async def _decide(self, text: str) -> Decision:
        heard = self._planner.hear(text, time.monotonic())
        if callable(heard):
            thinking = self._thinker.submit(heard)
            thinking.add_done_callback(lambda _: self._wake.trigger())
            await self._until(thinking.done)
            heard = thinking.result()
        decision = self._planner.commit(heard, time.monotonic())
        self._wake.trigger()
        return decision

    async def _instruct(self, request: Instruct.Request, _: Any) -> Instruct.Response:
        return Instruct.Response(**_answer(await self._decide(request.text)))

    async def _execute(self, handle: ServerGoalHandle) -> Execute.Result:
        decision = await self._decide(handle.request.text)
        result, task = Execute.Result(**_answer(decision), **decision.chosen), self._planner.task
        if decision.goal and task:
            self._goals[task.id] = handle
            await self._until(lambda: task.success is not None or handle.is_cancel_requested)
            if task.success is None:
                self._planner.cancel()
                self._step()
            del self._goals[task.id]
            result.success, result.reply = bool(task.success), task.reply
        if result.success or decision.status is Status.ANSWER:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result


def _answer(decision: Decision) -> dict[str, Any]:
    return {"status": decision.status.value, "reply": decision.reply, "task_id": decision.task_id}


if __name__ == "__main__":
    run_node(PlannerNode)
