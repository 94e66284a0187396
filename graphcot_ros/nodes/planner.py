"""Takes instructions, reasons about them off the executor thread, and watches over the task."""

import base64
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client
from rclpy.task import Future
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

import graphcot_ros.msg as msg
from graphcot_ros.action import Execute
from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import PlannerParameters
from graphcot_ros.messages.cdr import decode, encode
from graphcot_ros.messages.geometry import pose_of
from graphcot_ros.messages.markers import preview_messages
from graphcot_ros.messages.motion import status_of, subgoal_message
from graphcot_ros.messages.scene import graph_of, step_message
from graphcot_ros.nodes.journaling import JournalOutput
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import LATCHED, NEWEST, StageNode, Waits, as_rclpy, run_node
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.dialogue.decision import Decision, Status
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.skills.situation import Dispensing, Preview
from graphcot_ros.reasoning.stage import STEP_PERIOD_S, Job
from graphcot_ros.recording.journal import JournaledPlanner
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.srv import EmbedText, Instruct, Pictures, Visit

START_UP_S = 30.0
SERVICE_TIMEOUT_S = 45.0  # the first new noun loads the text model, which is slow on busy cores
MOST_WAITING = 4  # instructions; a slow model would leave more of them to pile up


class PlannerNode(StageNode[PlannerParameters]):
    NAME = "planner"

    def __init__(self) -> None:
        super().__init__(PlannerParameters)
        parameters = self.parameters
        parts = assemble(
            parameters, Meaning(self._embed_text), Memory.at(parameters.memory_file), self._pictures
        )
        self._planner = JournaledPlanner(parameters, *parts, time.time_ns() // 10**6)
        self._journal = JournalOutput(self, self._planner.journal)
        self._embedder = self.create_client(EmbedText, topics.EMBED_TEXT)
        self._photographer = self.create_client(Pictures, topics.PICTURES)
        self._dispenser = self.create_client(Trigger, parameters.dispense_service)
        self._thinking = 0
        self._thinker = ThreadPoolExecutor(max_workers=1)
        self._waits = Waits(self)
        self._previews = self.create_publisher(MarkerArray, topics.PREVIEW, LATCHED)
        self._shown: Preview | None = None
        self._goals: dict[int, ServerGoalHandle] = {}  # by task id
        self._offer_by: float | None = time.monotonic() + START_UP_S
        self._subgoals = self.create_publisher(msg.SubGoal, topics.SUBGOAL, NEWEST)
        self._chain = self.create_publisher(msg.ReasoningStep, topics.REASONING, 200)
        self._wake = self.create_guard_condition(self._step)
        self._graphs = Polled(self, msg.SceneGraph, topics.SCENE_GRAPH, reliable=True)
        self._statuses = Polled(self, msg.ControllerStatus, topics.CONTROLLER, reliable=True)
        self._joints = JointInput(self, parameters)
        self._wrench = (
            Polled(self, WrenchStamped, parameters.wrench_topic)
            if parameters.wrench_topic
            else None
        )
        self.create_timer(STEP_PERIOD_S, self._step)

    def waiting_for(self) -> str:
        return self._planner.inputs.waiting_for(time.monotonic())

    def _ask(self, client: Client, request: Any) -> Any:
        """Blocks, so it is for the reasoning threads alone."""
        answered = threading.Event()
        call = client.call_async(request)
        call.add_done_callback(lambda _: answered.set())
        if not answered.wait(SERVICE_TIMEOUT_S):
            client.remove_pending_request(call)
            raise GraphCotError(f"{client.srv_name} did not answer")
        return call.result()

    def _embed_text(self, texts: Sequence[str]) -> Array:
        embeddings = self._ask(self._embedder, EmbedText.Request(texts=texts)).embeddings
        return np.array(embeddings).reshape(len(texts), -1)

    def _pictures(self) -> dict[int, bytes]:
        response = self._ask(self._photographer, Pictures.Request())
        return dict(zip(response.node_ids, map(base64.b64decode, response.jpegs), strict=True))

    def _dispense(self, request: Dispensing) -> None:
        def finish(call: Future) -> None:
            request.failure = "" if call.result().success else call.result().message or "refused"
            request.done = True

        request.sent = True
        if self._dispenser.service_is_ready():
            self._dispenser.call_async(Trigger.Request()).add_done_callback(finish)
        else:
            request.failure, request.done = f"nothing offers {self._dispenser.srv_name}", True

    def _take_inputs(self) -> float:
        """Returns the time."""
        inputs, now = self._planner.inputs, time.monotonic()
        for raw in self._graphs.take(raw=True):
            inputs.on_graph(graph_of(decode("SceneGraph", raw)), now)
        if arm := self._joints.take():
            inputs.on_arm_state(arm, now)
        for message in self._statuses.take():
            inputs.on_controller(status_of(message), now)
        for message in self._wrench.take() if self._wrench else ():
            exerted = np.array([getattr(message.wrench.force, axis) for axis in "xyz"])
            if np.isfinite(exerted).all():
                inputs.on_force(-exerted, now)
        return now

    def _step(self) -> None:
        now = self._take_inputs()
        waiting_for = self._planner.inputs.waiting_for(now, calibrated=False)
        # Callers wait for the service to appear, so an early one is served and not refused.
        # If the graph never gets ready, it appears all the same, to say what is missing.
        if self._offer_by and (now > self._offer_by or not waiting_for):
            self._offer_by = None
            self._offer_services()
        self._subgoals.publish(encode(subgoal_message(self._planner.step(now))))
        if job := self._planner.take_job():
            self.executor.create_task(self._settle, job)
        situation = self._planner.inputs.situation
        if situation and situation.dispensing and not situation.dispensing.sent:
            self._dispense(situation.dispensing)
        for step in self._planner.take_chain():
            message = step_message(step)
            self._chain.publish(encode(message))
            self.get_logger().info(f"{step.kind}: {step.text}")
            if step.task_id in self._goals:
                self._goals[step.task_id].publish_feedback(
                    Execute.Feedback(step=as_rclpy(msg.ReasoningStep, message))
                )
        if situation and situation.preview is not self._shown:
            self._shown, base_frame = situation.preview, self._planner.profile.base_frame
            self._previews.publish(
                encode(preview_messages(self._shown, situation.arm.stamp, base_frame))
            )
        self._journal.send()
        self._waits.poll()

    def _offer_services(self) -> None:
        group = ReentrantCallbackGroup()  # "stop" must get through while another call waits
        self.create_service(Instruct, topics.INSTRUCT, self._instruct, callback_group=group)
        self.create_service(Trigger, topics.CONFIRM, self._confirm, callback_group=group)
        self.create_service(Visit, topics.VISIT, self._visit, callback_group=group)
        self._server = ActionServer(
            self,
            Execute,
            topics.EXECUTE,
            self._execute,
            callback_group=group,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
        )

    def _confirm(self, *_: Any) -> Trigger.Response:
        awaited = self._planner.confirm()
        return Trigger.Response(
            success=awaited, message="Going ahead." if awaited else "Nothing waits for it."
        )

    async def _visit(self, request: Visit.Request, _: Any) -> Visit.Response:
        try:
            task = self._planner.visit(pose_of(request.pose), self._take_inputs())
        except ValueError:
            return Visit.Response(failure="the pose has no orientation")
        await self._waits.until(lambda: task.success is not None)
        return Visit.Response(failure="" if task.success else task.reply, skipped=task.skipped)

    async def _decide(self, text: str) -> Decision:
        return await self._settle(
            self._planner.hear(text, self._take_inputs(), self._thinking >= MOST_WAITING)
        )

    async def _settle(self, turn: Decision | Job) -> Decision:
        self._thinking += 1
        try:
            while callable(turn):
                thinking = self._thinker.submit(turn)
                thinking.add_done_callback(lambda _: self._wake.trigger())
                await self._waits.until(thinking.done)
                turn = self._planner.commit(thinking.result(), self._take_inputs())
        finally:
            self._thinking -= 1
        self._wake.trigger()
        return turn

    async def _instruct(self, request: Instruct.Request, _: Any) -> Instruct.Response:
        decision = await self._decide(request.text)
        return Instruct.Response(task_id=decision.task_id, **_fields(decision.outcome))

    async def _execute(self, handle: ServerGoalHandle) -> Execute.Result:
        decision = await self._decide(handle.request.text)
        outcome, task = decision.outcome, self._planner.task
        if decision.goals and task:
            self._goals[task.id] = handle
            await self._waits.until(lambda: task.success is not None or handle.is_cancel_requested)
            if task.success is None:
                self._planner.cancel()
                self._step()
            del self._goals[task.id]
            outcome = task.outcome
        result = Execute.Result(task_id=decision.task_id, **_fields(outcome))
        if result.success or decision.status is Status.ANSWER:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
        return result


def _fields(outcome: dict[str, Any]) -> dict[str, Any]:
    return outcome | {"goals": [msg.Goal(**goal) for goal in outcome["goals"]]}


if __name__ == "__main__":
    run_node(PlannerNode)
