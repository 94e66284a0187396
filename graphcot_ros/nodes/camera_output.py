"""Publishes frames as a camera's driver does."""

from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image

from graphcot_ros.core import topics
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.messages.camera import frame_messages
from graphcot_ros.messages.cdr import encode


class CameraOutput:
    def __init__(self, node: Node, namespace: str) -> None:
        kinds = {topics.COLOR: Image, topics.DEPTH: Image, topics.CAMERA_INFO: CameraInfo}
        self._publishers = [
            node.create_publisher(kind, topics.camera_topic(topic, namespace), 2)
            for topic, kind in kinds.items()
        ]

    @property
    def is_watched(self) -> bool:
        return all(each.get_subscription_count() for each in self._publishers)

    def publish(self, frame: RgbdFrame) -> None:
        for publisher, message in zip(self._publishers, frame_messages(frame), strict=True):
            publisher.publish(encode(message))
