"""Turns the sub-goal into chunks, and publishes their ensemble."""

import time

from sensor_msgs.msg import JointState

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.nodes.messages.motion import chunk_message, subgoal_of
from graphcot_ros.nodes.messages.sensors import arm_state_of
from graphcot_ros.nodes.runtime import NEWEST, SENSOR, StageNode, run_node
from graphcot_ros.policy.stage import PolicyStage


class PolicyNode(StageNode[PolicyParameters]):
    NAME = "policy"

    def __init__(self) -> None:
        super().__init__(PolicyParameters)
        self._stage = PolicyStage(self.parameters)
        self._chunks = self.create_publisher(msg.ActionChunk, topics.CHUNK, 10)
        self._horizons = self.create_publisher(msg.ActionChunk, topics.HORIZON, NEWEST)
        self.create_subscription(JointState, topics.JOINT_STATES, self._on_joints, SENSOR)
        self.create_subscription(msg.SubGoal, topics.SUBGOAL, self._on_subgoal, NEWEST)
        self.create_timer(self._stage.period, self._step)

    def waiting_for(self) -> str:
        return self._stage.waiting_for

    def problem(self) -> str:
        return self._stage.problem

    def _on_joints(self, message: JointState) -> None:
        self._stage.arm = arm_state_of(message, self._stage.profile) or self._stage.arm

    def _on_subgoal(self, message: msg.SubGoal) -> None:
        self._stage.on_subgoal(subgoal_of(message), time.monotonic())

    def _step(self) -> None:
        if output := self._stage.step(time.monotonic()):
            chunk, horizon = output
            self._horizons.publish(chunk_message(horizon))
            if len(chunk.actions):
                self._chunks.publish(chunk_message(chunk))


if __name__ == "__main__":
    run_node(PolicyNode)
