"""The simulated RGB-D camera: its geometry, and the faults of a structured-light sensor."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import OPTICAL_TURN, Array, make_pose, pose_from_quaternion
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.sim.mount import camera_mount

PINHOLE = Pinhole(640, 480, 610.0, 610.0, 319.5, 239.5)
BODY_FROM_OPTICAL = make_pose((0, 0.015, 0), OPTICAL_TURN)
MAX_RANGE_M = 4.0
EDGE_STEP_M = 0.02
_SHIFT = 64


def base_from_optical(seed: int) -> Array:
    mount = camera_mount(seed)
    return np.asarray(pose_from_quaternion(mount.position, mount.xyzw) @ BODY_FROM_OPTICAL)


class SensorNoise:
    """Noise that grows with range, holes at edges and in patches, and whole millimetres."""

    def __init__(self, seed: int) -> None:
        self._random = np.random.default_rng([seed, 3])
        # Drawing new noise would cost more than rendering, so frames take shifted windows.
        self._ripple = 0.7 * self._field(1) + 0.7 * self._field(6)
        self._patches = self._field(7) > 2.5
        self._edge_holes = self._field(2) > 0.1
        self._grain = np.dstack([self._field(1) * 1.5 for _ in range(3)]).round().astype(np.int16)

    def color(self, image: Array) -> Array:
        image = cv2.GaussianBlur(image, (3, 3), 0.55)  # the lens
        return cv2.add(image, self._window(self._grain), dtype=cv2.CV_8U)

    def depth(self, depth: Array) -> Array:
        """Metres in, uint16 millimetres out, with 0 for no reading."""
        spread = 0.0012 + 0.0019 * (depth - 0.4) ** 2
        noisy = depth + spread * self._window(self._ripple)
        step = cv2.morphologyEx(depth, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        holes = (step > EDGE_STEP_M) & self._window(self._edge_holes)
        noisy[holes | self._window(self._patches) | (depth > MAX_RANGE_M)] = 0
        return np.asarray((noisy * 1000 + 0.5).astype(np.uint16))

    def _field(self, grain: int) -> Array:
        height, width = PINHOLE.height + _SHIFT, PINHOLE.width + _SHIFT
        coarse = self._random.standard_normal((height // grain, width // grain), np.float32)
        field = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
        return np.asarray(field / field.std())

    def _window(self, field: Array) -> Array:
        row, column = self._random.integers(_SHIFT, size=2)
        return field[row : row + PINHOLE.height, column : column + PINHOLE.width]
