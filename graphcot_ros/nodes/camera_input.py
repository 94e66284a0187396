"""Subscribes to a camera, and pairs colour with the depth that was taken with it."""

import time
from collections import deque
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, Image
from std_msgs.msg import Header

from graphcot_ros.core import topics
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.nodes.messages.geometry import seconds_of
from graphcot_ros.nodes.messages.sensors import frame_of

LARGEST_SKEW_S = 0.02
SILENCE_S = 1.5
_KEPT = 8
_HEADER_BYTES = 512
_TYPES = {topics.COLOR: Image, topics.DEPTH: Image, topics.CAMERA_INFO: CameraInfo}


class CameraInput:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: dict[str, Any] = {}
        self._heard: dict[str, float] = {}
        # Most images are never looked at, so they stay serialised.
        self._queues: dict[str, deque[tuple[float, bytes]]] = {
            topic: deque(maxlen=_KEPT) for topic in _TYPES
        }
        node.create_timer(0.5, self._match_publishers)

    def pairs(self) -> list[tuple[float, bytes, bytes]]:
        """(stamp, colour, depth) of the frames at hand, newest first."""
        colors, depths = (list(self._queues[topic]) for topic in (topics.COLOR, topics.DEPTH))
        pairs = []
        for stamp, depth in reversed(depths) if colors and self._queues[topics.CAMERA_INFO] else ():
            color_stamp, color = min(colors, key=lambda each: abs(each[0] - stamp))
            if abs(color_stamp - stamp) <= LARGEST_SKEW_S:
                pairs.append((stamp, color, depth))
        return pairs

    def decode(self, color: bytes, depth: bytes) -> RgbdFrame:
        info = deserialize_message(self._queues[topics.CAMERA_INFO][-1][1], CameraInfo)
        return frame_of(deserialize_message(color, Image), deserialize_message(depth, Image), info)

    def waiting_for(self) -> str:
        silent = [
            topic
            for topic in _TYPES
            if topic not in self._heard
            or (topic != topics.CAMERA_INFO and time.monotonic() - self._heard[topic] > SILENCE_S)
        ]
        if silent or self.pairs():
            return ", ".join(silent)
        return f"{topics.COLOR} and {topics.DEPTH} with stamps within {LARGEST_SKEW_S} s"

    def _match_publishers(self) -> None:
        """Best effort loses large images, but a reliable reader cannot hear such a camera."""
        for topic, kind in _TYPES.items():
            offers = self._node.get_publishers_info_by_topic(topic)
            lossy = any(o.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for o in offers)
            wanted = ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
            current = self._subscriptions.get(topic)
            if not offers or (current and current.qos_profile.reliability == wanted):
                continue
            if current:
                self._node.destroy_subscription(current)
            self._subscriptions[topic] = self._node.create_subscription(
                kind,
                topic,
                lambda raw, topic=topic: self._keep(topic, raw),
                QoSProfile(depth=2, reliability=wanted),
                raw=True,
            )

    def _keep(self, topic: str, raw: bytes) -> None:
        stamp = seconds_of(deserialize_message(raw[:_HEADER_BYTES], Header).stamp)
        self._queues[topic].append((stamp, raw))
        self._heard[topic] = time.monotonic()
