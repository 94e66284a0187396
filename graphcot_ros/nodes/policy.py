"""Turns the sub-goal into chunks, and publishes their ensemble."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.motion import chunk_message, subgoal_of
from graphcot_ros.nodes.camera_input import CameraInput, subscribe_to_tf
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import NEWEST, StageNode, run_node
from graphcot_ros.policy.stage import PolicyStage
from graphcot_ros.robot.frames import TransformBuffer

SIGHT_PERIOD_S = 0.2  # as in demonstrations


class PolicyNode(StageNode[PolicyParameters]):
    NAME = "policy"

    def __init__(self) -> None:
        super().__init__(PolicyParameters)
        self._stage = PolicyStage(self.parameters, ThreadPoolExecutor(max_workers=1))
        self._cameras = [CameraInput(self, name, self.parameters) for name in self._stage.cameras]
        self._transforms, self._plan = TransformBuffer(), ""
        if self._cameras:
            subscribe_to_tf(self, self._transforms.add)
            self.create_timer(SIGHT_PERIOD_S, self._look)
        self._chunks = self.create_publisher(msg.ActionChunk, topics.CHUNK, 10)
        self._horizons = self.create_publisher(msg.ActionChunk, topics.HORIZON, NEWEST)
        self._joints = JointInput(self, self.parameters)
        self._subgoals = Polled(self, msg.SubGoal, topics.SUBGOAL, reliable=True)
        self.create_timer(self._stage.period, self._step)

    def waiting_for(self) -> str:
        cameras = "; ".join(filter(None, (camera.waiting_for() for camera in self._cameras)))
        return self._joints.lacking or self._stage.waiting_for or cameras

    def problem(self) -> str:
        return self._stage.problem

    def _look(self) -> None:
        for number, camera in enumerate(self._cameras):
            camera.feed(self._transforms, partial(self._see, number))

    def _see(self, number: int, frame: RgbdFrame) -> None:
        self._stage.on_sight(number, self._transforms.sight(self._stage.profile.base_frame, frame))

    def _step(self) -> None:
        stage = self._stage
        stage.arm = self._joints.take() or stage.arm
        for message in self._subgoals.take():
            stage.on_subgoal(subgoal_of(message))
        if stage.plan != self._plan:
            self._plan = stage.plan
            self.get_logger().info(f"Plan: {self._plan}")
        if output := stage.step():
            chunks, horizon = output
            self._horizons.publish(encode(chunk_message(horizon)))
            for chunk in chunks:
                self._chunks.publish(encode(chunk_message(chunk)))


if __name__ == "__main__":
    run_node(PolicyNode)
