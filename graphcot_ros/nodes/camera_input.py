"""Subscribes to one camera, and to TF."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from tf2_msgs.msg import TFMessage

from graphcot_ros.core import topics
from graphcot_ros.core.errors import TransformError
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import CameraParameters
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import transforms_in
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.nodes.runtime import entry_of

SILENCE_S = 1.5
EVERY_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def subscribe_to_raw_tf(node: Node, take: Callable[[Entry], None]) -> None:
    def hear(topic: str, raw: bytes) -> None:
        take(entry_of(topic, TFMessage, raw))

    for topic, qos in ((topics.TF, 100), (topics.TF_STATIC, EVERY_LATCHED)):
        node.create_subscription(TFMessage, topic, partial(hear, topic), qos, raw=True)


def subscribe_to_tf(node: Node, take: Callable[[list[Transform]], None]) -> None:
    subscribe_to_raw_tf(node, lambda entry: take(transforms_in(entry)))


class CameraInput(CameraFeed):
    def __init__(self, node: Node, namespace: str, parameters: CameraParameters) -> None:
        super().__init__(namespace, parameters)
        color, depth, info = self.topics
        self._node = node
        self._types = {
            color: CompressedImage if color.endswith("/compressed") else Image,
            depth: CompressedImage if "/compressed" in depth else Image,
            info: CameraInfo,
        } | ({depth: PointCloud2} if parameters.cloud_topic else {})
        self._subscriptions: dict[str, Any] = {}
        self._heard: dict[str, float] = {}
        node.create_timer(0.5, self._match_publishers)

    def waiting_for(self) -> str:
        color, depth, info = self.topics
        silent = [
            topic
            for topic in self.topics
            if topic not in self._heard
            or (topic != info and time.monotonic() - self._heard[topic] > SILENCE_S)
        ]
        if silent or any(self.pairs()):
            return ", ".join(silent) or str(self.trouble) * isinstance(self.trouble, TransformError)
        return f"{color} and {depth} with stamps within {self.skew_s} s"

    def _match_publishers(self) -> None:
        """Best effort loses large images, but a reliable reader cannot hear such a camera."""
        for topic, kind in self._types.items():
            offers = self._node.get_publishers_info_by_topic(topic)
            lossy = any(o.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for o in offers)
            wanted = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
            current = self._subscriptions.get(topic)
            if not offers or (current and current.qos_profile.reliability == wanted):
                continue
            if current:
                self._node.destroy_subscription(current)
            qos = QoSProfile(depth=2, reliability=wanted)
            self._subscriptions[topic] = self._node.create_subscription(
                kind, topic, partial(self._hear, topic), qos, raw=True
            )

    def _hear(self, topic: str, raw: bytes) -> None:
        self.keep(entry_of(topic, self._types[topic], raw))
        self._heard[topic] = time.monotonic()
