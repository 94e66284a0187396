"""Turns the sub-goal into chunks, and publishes their ensemble."""

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.motion import chunk_message, subgoal_of
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import NEWEST, StageNode, run_node
from graphcot_ros.policy.stage import PolicyStage


class PolicyNode(StageNode[PolicyParameters]):
    NAME = "policy"

    def __init__(self) -> None:
        super().__init__(PolicyParameters)
        self._stage = PolicyStage(self.parameters)
        self._chunks = self.create_publisher(msg.ActionChunk, topics.CHUNK, 10)
        self._horizons = self.create_publisher(msg.ActionChunk, topics.HORIZON, NEWEST)
        self._joints = JointInput(self, self.parameters)
        self._subgoals = Polled(self, msg.SubGoal, topics.SUBGOAL, reliable=True)
        self.create_timer(self._stage.period, self._step)

    def waiting_for(self) -> str:
        return self._joints.lacking or self._stage.waiting_for

    def problem(self) -> str:
        return self._stage.problem

    def _step(self) -> None:
        stage = self._stage
        stage.arm = self._joints.take() or stage.arm
        for message in self._subgoals.take():
            stage.on_subgoal(subgoal_of(message))
        if output := stage.step():
            chunks, horizon = output
            self._horizons.publish(encode(chunk_message(horizon)))
            for chunk in chunks:
                self._chunks.publish(encode(chunk_message(chunk)))


if __name__ == "__main__":
    run_node(PolicyNode)
