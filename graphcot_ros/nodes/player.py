"""Plays a bag's camera and TF to the live nodes, under the usual names. It sends nothing else."""

import time

from rosgraph_msgs.msg import Clock
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from graphcot_ros.core import topics
from graphcot_ros.core.observation import RgbdFrame, Transform
from graphcot_ros.core.parameters import PlayerParameters
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.geometry import clock_message, tf_message
from graphcot_ros.nodes.camera_output import CameraOutput
from graphcot_ros.nodes.runtime import LATCHED, StageNode, run_node
from graphcot_ros.recording.footage import Footage
from graphcot_ros.sim.domains import claim_domain

RATE_HZ = 10.0
LONGEST_PAUSE_S = 0.5


class PlayerNode(StageNode[PlayerParameters]):
    NAME = "player"

    def __init__(self) -> None:
        super().__init__(PlayerParameters)
        self._claim = claim_domain(self.context.get_domain_id())
        self._footage = Footage(self.parameters)
        self._camera = CameraOutput(self, topics.CAMERA)
        self._tf = self.create_publisher(TFMessage, topics.TF, 100)
        self._tf_static = self.create_publisher(TFMessage, topics.TF_STATIC, LATCHED)
        self._bag_clock = self.create_publisher(Clock, topics.CLOCK, 10)
        self._static: dict[str, Transform] = {}
        if description := self._footage.description:
            publisher = self.create_publisher(String, topics.ROBOT_DESCRIPTION, LATCHED)
            publisher.publish(String(data=description))
        self.start_thread(self._play)

    def _play(self) -> None:
        while not (self._camera.is_watched or self.ending.wait(0.1)):
            pass
        self._play_once()
        while self.parameters.loop and not self.ending.wait(1 / RATE_HZ):
            self._play_once()

    def _play_once(self) -> None:
        due, before = time.monotonic(), None
        for logged, item in self._footage.play(RATE_HZ):
            due, before = due + min(logged - (before or logged), LONGEST_PAUSE_S), logged
            if self.ending.wait(due - time.monotonic()):
                return
            if isinstance(item, RgbdFrame):
                self._bag_clock.publish(encode(clock_message(item.stamp)))
                self._camera.publish(item)
                continue
            if moving := [each for each in item if each.stamp is not None]:
                self._tf.publish(encode(tf_message(moving)))
            if static := {each.child: each for each in item if each.stamp is None}:
                self._static |= static
                self._tf_static.publish(encode(tf_message(self._static.values())))


if __name__ == "__main__":
    run_node(PlayerNode)
