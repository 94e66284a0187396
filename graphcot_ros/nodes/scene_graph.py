"""Turns the camera's frames into the scene graph and its markers."""

import os
import queue

from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.errors import PerceptionError, TransformError
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.nodes.camera_input import CameraInput
from graphcot_ros.nodes.messages.geometry import transforms_of
from graphcot_ros.nodes.messages.markers import marker_messages
from graphcot_ros.nodes.messages.motion import held_of
from graphcot_ros.nodes.messages.scene import graph_message
from graphcot_ros.nodes.runtime import NEWEST, StageNode, run_node
from graphcot_ros.perception.naming import Namer
from graphcot_ros.perception.stage import Perception
from graphcot_ros.perception.tracking import NamingJob

NICENESS = 5


class SceneGraphNode(StageNode[SceneGraphParameters]):
    NAME = "scene_graph"

    def __init__(self) -> None:
        os.nice(NICENESS)  # the controller's tick comes first
        super().__init__(SceneGraphParameters)
        self._namer = Namer(self.parameters.model)
        self._perception = Perception(self.parameters)
        self._camera = CameraInput(self)
        self._jobs: queue.SimpleQueue[NamingJob] = queue.SimpleQueue()
        self._names: queue.SimpleQueue[tuple[int, dict[str, float]]] = queue.SimpleQueue()
        self._problem = self._missing_transform = ""
        self._last_stamp: float | None = None
        self._graphs = self.create_publisher(msg.SceneGraph, topics.SCENE_GRAPH, NEWEST)
        self._markers = self.create_publisher(MarkerArray, topics.MARKERS, NEWEST)
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.create_subscription(TFMessage, "/tf", lambda m: self._on_tf(m, False), 100)
        self.create_subscription(TFMessage, "/tf_static", lambda m: self._on_tf(m, True), latched)
        self.create_subscription(msg.SubGoal, topics.SUBGOAL, self._on_subgoal, NEWEST)
        self.create_timer(1 / self.parameters.rate_hz, self._refresh)
        self.start_thread(self._name_objects)

    def waiting_for(self) -> str:
        return self._camera.waiting_for() or self._missing_transform

    def problem(self) -> str:
        return self._problem

    def _on_tf(self, message: TFMessage, static: bool) -> None:
        self._perception.transforms.add(transforms_of(message, static))

    def _on_subgoal(self, message: msg.SubGoal) -> None:
        self._perception.held = held_of(message)

    def _refresh(self) -> None:
        while not self._names.empty():
            self._perception.set_name(*self._names.get())
        # TF may trail the newest image, so an older frame that it covers will do.
        for stamp, color, depth in self._camera.pairs():
            if stamp == self._last_stamp:
                return
            try:
                graph, jobs = self._perception.process(self._camera.decode(color, depth))
            except TransformError as error:
                self._missing_transform = str(error)
                continue
            except PerceptionError as error:
                self._problem = str(error)
                return
            self._last_stamp, self._problem, self._missing_transform = stamp, "", ""
            for job in jobs:
                self._jobs.put(job)
            if graph:
                base_frame = self._perception.profile.base_frame
                self._graphs.publish(graph_message(graph, base_frame))
                if self._markers.get_subscription_count():
                    self._markers.publish(marker_messages(graph, base_frame))
            return

    def _name_objects(self) -> None:
        os.nice(NICENESS)  # of this thread alone, so that naming never holds up tracking
        while not self.ending.is_set():
            try:
                job = self._jobs.get(timeout=0.2)
            except queue.Empty:
                continue
            self._names.put((job.node_id, self._namer.name(job.crop)))


if __name__ == "__main__":
    run_node(SceneGraphNode)
