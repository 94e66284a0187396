"""Subscribes to one camera, and pairs colour with the depth that was taken with it."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from graphcot_ros.core.errors import PerceptionError, TransformError
from graphcot_ros.core.geometry import transform_points
from graphcot_ros.core.observation import RgbdFrame, Transform
from graphcot_ros.core.parameters import CameraParameters
from graphcot_ros.core.topics import camera_topic
from graphcot_ros.nodes.messages.camera import color_of, depth_of, pinhole_of, points_of
from graphcot_ros.nodes.messages.geometry import seconds_of, transforms_of
from graphcot_ros.perception.cloud import depth_from_cloud
from graphcot_ros.robot.frames import TransformBuffer

IMAGE_SKEW_S = 0.02
CLOUD_SKEW_S = 0.06  # a lidar is not triggered with the camera
SILENCE_S = 1.5
_KEPT = 10
_HEADER_BYTES = 512


def subscribe_to_tf(node: Node, take: Callable[[list[Transform]], None]) -> None:
    latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    node.create_subscription(TFMessage, "/tf", lambda m: take(transforms_of(m, False)), 100)
    node.create_subscription(
        TFMessage, "/tf_static", lambda m: take(transforms_of(m, True)), latched
    )


class CameraInput:
    def __init__(self, node: Node, namespace: str, parameters: CameraParameters) -> None:
        self.namespace = namespace
        self.trouble: PerceptionError | TransformError | None = None  # with the newest frame
        self._last_stamp: float | None = None
        self._node, self._depth_scale = node, parameters.depth_scale
        self._color, self._depth, self._info = (
            camera_topic(topic, namespace)
            for topic in (
                parameters.color_topic,
                parameters.cloud_topic or parameters.depth_topic,
                parameters.info_topic,
            )
        )
        self._types = {
            self._color: CompressedImage if self._color.endswith("/compressed") else Image,
            self._depth: PointCloud2 if parameters.cloud_topic else Image,
            self._info: CameraInfo,
        }
        self._skew = CLOUD_SKEW_S if parameters.cloud_topic else IMAGE_SKEW_S
        self._subscriptions: dict[str, Any] = {}
        self._heard: dict[str, float] = {}
        # Most images are never looked at, so they stay serialised.
        self._queues: dict[str, deque[tuple[float, bytes]]] = {
            topic: deque(maxlen=_KEPT) for topic in self._types
        }
        node.create_timer(0.5, self._match_publishers)

    @property
    def topics(self) -> list[str]:
        return list(self._types)

    def feed(self, transforms: TransformBuffer, consume: Callable[[RgbdFrame], None]) -> bool:
        """Whether a new frame was consumed. TF may trail the newest, so an older one will do."""
        trouble = None
        for stamp, color, depth in self.pairs():
            if stamp == self._last_stamp:
                break
            try:
                consume(self.decode(color, depth, transforms))
            except TransformError as error:
                self.trouble = trouble = trouble or error
            except PerceptionError as error:
                self.trouble = error
                break
            else:
                self._last_stamp, self.trouble = stamp, None
                return True
        return False

    def pairs(self) -> Iterator[tuple[float, bytes, bytes]]:
        """(stamp, colour, depth) of the frames at hand, newest first."""
        colors = self._queues[self._color]
        for stamp, depth in (
            reversed(self._queues[self._depth]) if colors and self._queues[self._info] else ()
        ):
            color_stamp, color = min(colors, key=lambda each: abs(each[0] - stamp))
            if abs(color_stamp - stamp) <= self._skew:
                yield stamp, color, depth

    def decode(self, raw_color: bytes, raw_depth: bytes, transforms: TransformBuffer) -> RgbdFrame:
        color = deserialize_message(raw_color, self._types[self._color])
        depth = deserialize_message(raw_depth, self._types[self._depth])
        camera = pinhole_of(deserialize_message(self._queues[self._info][-1][1], CameraInfo))
        optical, source = (each.header.frame_id.lstrip("/") for each in (color, depth))
        stamp = seconds_of(depth.header.stamp)
        if isinstance(depth, PointCloud2):
            pose = transforms.lookup(optical, [source], stamp)[source]
            metres = depth_from_cloud(transform_points(pose, points_of(depth)), camera)
        elif source != optical:
            raise PerceptionError(
                f"the depth is not aligned to the colour (their frames are '{source}' and "
                f"'{optical}'): turn on the driver's alignment, and set depth_topic to its result"
            )
        else:
            metres = depth_of(depth, self._depth_scale)
        return RgbdFrame(stamp, optical, camera, color_of(color), metres)

    def waiting_for(self) -> str:
        silent = [
            topic
            for topic in self._types
            if topic not in self._heard
            or (topic != self._info and time.monotonic() - self._heard[topic] > SILENCE_S)
        ]
        if silent or any(self.pairs()):
            return ", ".join(silent) or str(self.trouble) * isinstance(self.trouble, TransformError)
        return f"{self._color} and {self._depth} with stamps within {self._skew} s"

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
