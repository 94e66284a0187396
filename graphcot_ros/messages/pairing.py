"""Pairs one camera's colour with the depth that was taken with it."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from graphcot_ros.core.errors import PerceptionError, TransformError
from graphcot_ros.core.geometry import transform_points
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import CameraParameters
from graphcot_ros.core.topics import camera_topic
from graphcot_ros.messages.camera import color_of, depth_of, pinhole_of, points_of
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import seconds_of
from graphcot_ros.perception.cloud import depth_from_cloud
from graphcot_ros.robot.frames import TransformBuffer

IMAGE_SKEW_S = 0.02
CLOUD_SKEW_S = 0.06  # a lidar is not triggered with the camera
_KEPT = 10


class CameraFeed:
    def __init__(self, namespace: str, parameters: CameraParameters) -> None:
        self.namespace = namespace
        self.trouble: PerceptionError | TransformError | None = None  # with the newest frame
        self.sources: tuple[Entry, ...] = ()  # of the frame being consumed
        self.skew_s = CLOUD_SKEW_S if parameters.cloud_topic else IMAGE_SKEW_S
        depth = parameters.cloud_topic or parameters.depth_topic
        self.topics = [
            camera_topic(topic, namespace)
            for topic in (parameters.color_topic, depth, parameters.info_topic)
        ]
        self._depth_scale = parameters.depth_scale
        self._last_stamp: float | None = None
        self._queues = {topic: deque[tuple[float, Entry]](maxlen=_KEPT) for topic in self.topics}

    def keep(self, entry: Entry) -> None:
        """Entries of other topics are ignored."""
        if entry.topic in self._queues:
            self._queues[entry.topic].append((seconds_of(entry.message.header.stamp), entry))

    def feed(self, transforms: TransformBuffer, consume: Callable[[RgbdFrame], None]) -> bool:
        """Whether a new frame was consumed. TF may trail the newest, so an older one will do."""
        trouble = None
        for stamp, self.sources in self.pairs():  # noqa: B020
            if stamp == self._last_stamp:
                break
            try:
                consume(self._frame(transforms, *(each.message for each in self.sources)))
            except TransformError as error:
                self.trouble = trouble = trouble or error
            except PerceptionError as error:
                self.trouble = error
                break
            else:
                self._last_stamp, self.trouble = stamp, None
                return True
        return False

    def newest(self, transforms: TransformBuffer) -> RgbdFrame | None:
        """The last message of each topic as one frame, whatever their stamps."""
        latest = [queue[-1][1].message for queue in self._queues.values() if queue]
        return self._frame(transforms, *latest) if len(latest) == len(self.topics) else None

    def pairs(self) -> Iterator[tuple[float, tuple[Entry, ...]]]:
        """The stamp, and the colour, depth and info, of the frames at hand, newest first."""
        colors, depths, infos = self._queues.values()
        for stamp, depth in reversed(depths) if colors and infos else ():
            color_stamp, color = min(reversed(colors), key=lambda each: abs(each[0] - stamp))
            if abs(color_stamp - stamp) <= self.skew_s:
                yield stamp, (color, depth, infos[-1][1])

    def _frame(self, transforms: TransformBuffer, color: Any, depth: Any, info: Any) -> RgbdFrame:
        camera, stamp = pinhole_of(info), seconds_of(depth.header.stamp)
        optical, source = (each.header.frame_id.lstrip("/") for each in (color, depth))
        if hasattr(depth, "fields"):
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
