"""Turns the cameras' frames into the scene graph and its markers."""

import array
import base64
import contextlib
import os
import queue
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, PerceptionError
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.geometry import pose_of
from graphcot_ros.messages.motion import held_of, obstacles_message, plain_of
from graphcot_ros.nodes.camera_input import CameraInput, subscribe_to_raw_tf
from graphcot_ros.nodes.display import Display
from graphcot_ros.nodes.journaling import JournalOutput
from graphcot_ros.nodes.runtime import NEWEST, SENSOR, StageNode, run_node
from graphcot_ros.perception.jobs import Job, Result
from graphcot_ros.perception.lessons import open_lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.recording.journal import JournaledPerception
from graphcot_ros.scene.graph import Lesson
from graphcot_ros.srv import EmbedText, Pictures, Teach

NICENESS = 5
MOST_TEXTS = 1000
JOURNAL_PERIOD_S = 0.1


class SceneGraphNode(StageNode[SceneGraphParameters]):
    NAME = "scene_graph"

    def __init__(self) -> None:
        os.nice(NICENESS)  # the controller's tick comes first
        super().__init__(SceneGraphParameters)
        self._perception = JournaledPerception(self.parameters, open_lessons(self.parameters))
        self._journal = JournalOutput(self, self._perception.journal)
        self._models = Models(self.parameters)
        namespaces = [name.strip() for name in self.parameters.cameras.split(",")]
        self._cameras = [CameraInput(self, name, self.parameters) for name in namespaces]
        self._jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self._results: queue.SimpleQueue[Result] = queue.SimpleQueue()
        self._text_worker = ThreadPoolExecutor(max_workers=1)
        self._graphs = self.create_publisher(msg.SceneGraph, topics.SCENE_GRAPH, NEWEST)
        self._display = Display(self, self._perception.profile)
        self._obstacles = self.create_publisher(msg.Obstacles, topics.OBSTACLES, NEWEST)
        subscribe_to_raw_tf(self, self._perception.hear_tf)
        self.create_subscription(msg.SubGoal, topics.SUBGOAL, self._on_subgoal, NEWEST)
        group = ReentrantCallbackGroup()
        self.create_service(EmbedText, topics.EMBED_TEXT, self._embed_text, callback_group=group)
        self.create_service(Teach, topics.TEACH, self._teach)
        self.create_service(Pictures, topics.PICTURES, self._pictures)
        self.create_subscription(PoseStamped, topics.POINTING, self._on_pointing, SENSOR)
        self.create_timer(1 / self.parameters.rate_hz, self._refresh)
        self.create_timer(JOURNAL_PERIOD_S, self._journal.send)
        self.start_thread(self._run_jobs)

    def waiting_for(self) -> str:
        return "; ".join(filter(None, (camera.waiting_for() for camera in self._cameras)))

    def problem(self) -> str:
        troubled = (each for each in self._cameras if isinstance(each.trouble, PerceptionError))
        return "; ".join(f"camera {each.namespace}: {each.trouble}" for each in troubled)

    def _on_subgoal(self, message: msg.SubGoal) -> None:
        self._perception.held, self._display.subgoal = held_of(message), message

    def _on_pointing(self, message: PoseStamped) -> None:
        with contextlib.suppress(ValueError):  # a quaternion of no length points nowhere
            self._perception.point(message.header.frame_id, pose_of(message.pose))

    def _pictures(self, *_: Any) -> Pictures.Response:
        pictures = self._perception.pictures()
        jpegs = [base64.b64encode(each).decode() for each in pictures.values()]
        return Pictures.Response(node_ids=list(pictures), jpegs=jpegs)

    def _refresh(self) -> None:
        while not self._results.empty():
            self._submit(self._perception.finish(self._results.get()))
        perception = self._perception
        fresh = [
            each.feed(perception.transforms, partial(self._take, each)) for each in self._cameras
        ]
        if any(fresh) and (graph := perception.graph()) and perception.graph_entry:
            self._obstacles.publish(encode(obstacles_message(graph.obstacles)))
            self._graphs.publish(perception.graph_entry.raw)
            self._display.show(graph)
            self._journal.send()

    def _take(self, camera: CameraInput, frame: RgbdFrame) -> None:
        self._submit(self._perception.process_from(camera.namespace, frame, camera.sources))

    def _submit(self, jobs: list[Job]) -> None:
        for job in jobs:
            self._jobs.put(job)

    def _run_jobs(self) -> None:
        os.nice(NICENESS)  # of this thread alone, so that the networks never hold up tracking
        while not self.ending.is_set():
            with contextlib.suppress(queue.Empty):
                for result in self._models.run([self._jobs.get(timeout=0.2)]):
                    self._results.put(result)

    async def _embed_text(self, request: EmbedText.Request, _: Any) -> EmbedText.Response:
        if not 0 < len(request.texts) <= MOST_TEXTS:
            return EmbedText.Response()
        done = Future(executor=self.executor)
        work = self._text_worker.submit(self._models.embed_text, request.texts)
        work.add_done_callback(done.set_result)
        await done
        return EmbedText.Response(embeddings=array.array("f", work.result().tobytes()))

    def _teach(self, request: Teach.Request, _: Any) -> Teach.Response:
        perception, node_id = self._perception, 0
        try:
            if request.forget:
                perception.lessons.forget(request.name)
                message = f"Forgot '{request.name}'."
            else:
                nodes = [track.node for track in perception.inventory.tracks]
                node = perception.lessons.pupil(request.name, request.node_id, nodes)
                node_id, views = node.id, perception.lessons.teach(plain_of(Lesson, request), node)
                message = f"Object #{node_id} is '{request.name}'; views so far: {views}."
        except BadInputError as error:
            return Teach.Response(success=False, message=str(error))
        perception.apply_lessons()
        perception.note_lessons()
        return Teach.Response(success=True, message=message, node_id=node_id)


if __name__ == "__main__":
    run_node(SceneGraphNode)
