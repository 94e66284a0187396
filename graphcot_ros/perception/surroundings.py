"""What others report about the scene: where the user is, where they point, and the dispenser."""

from dataclasses import replace

import numpy as np

from graphcot_ros.core.errors import TransformError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.scene.graph import Node

USER_MOVED_M = 0.05
POINTING_LIFETIME_S = 3.0  # people point first, and speak after
_LAGS_S = (0.0, 0.1, 0.3, 1.0)  # a person tracker trails the camera


class Surroundings:
    def __init__(
        self, parameters: SceneGraphParameters, transforms: TransformBuffer, base_frame: str
    ) -> None:
        self.user_position = np.array([parameters.user_x_m, parameters.user_y_m])
        self.pointing: Array | None = None
        self.spout: Array | None = None
        self._parameters, self.transforms, self._base_frame = parameters, transforms, base_frame
        self._pointed: tuple[str, Array] | None = None
        self._pointed_at = 0.0

    def point(self, frame: str, pose: Array) -> None:
        """The ray is the pose's x axis. It is taken up with the next frame."""
        self._pointed = frame or self._base_frame, pose

    def update(self, stamp: float) -> bool:
        """Whether the user has moved. One who is lost from TF is taken to be where they were."""
        if self._pointed and (frame := self._locate(self._pointed[0], stamp)) is not None:
            pose = frame @ self._pointed[1]
            self.pointing, self._pointed_at = np.array([pose[:3, 3], pose[:3, 0]]), stamp
        elif abs(stamp - self._pointed_at) > POINTING_LIFETIME_S:
            self.pointing = None
        self._pointed, self.spout = None, self._locate(self._parameters.spout_frame, stamp)
        user = self._locate(self._parameters.user_frame, stamp)
        if user is None or np.hypot(*(user[:2, 3] - self.user_position)) < USER_MOVED_M:
            return False
        self.user_position = user[:2, 3]
        return True

    def named(self, node: Node) -> Node:
        """What has the spout is the dispenser, whatever it looks like."""
        return replace(node, label_scores={"dispenser": 1.0}) if self.has_spout(node) else node

    def has_spout(self, node: Node) -> bool:
        if self.spout is None or node.held:
            return False
        return bool(node.extent.contains(self.spout[None, :3, 3] + (0, 0, 0.01), 0.03)[0])

    def _locate(self, frame: str, stamp: float) -> Array | None:
        known = len(self.transforms.ancestors(frame)) > 1 or frame in self.transforms.ancestors(
            self._base_frame
        )
        for lag in _LAGS_S if known else ():
            try:
                return self.transforms.lookup(self._base_frame, [frame], stamp - lag)[frame]
            except TransformError:
                continue
        return None
