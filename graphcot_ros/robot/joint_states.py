"""Puts the arm's state together from messages that come in any order, and in any number."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from graphcot_ros.core.observation import ArmState
from graphcot_ros.robot.profile import ArmProfile

STALEST_FINGER_S = 1.0
SHORTEST_DIFFERENCE_S = 0.02


class JointStates:
    def __init__(self, profile: ArmProfile) -> None:
        self._profile = profile
        self._readings: dict[str, tuple[float, ...]] = {}  # stamp, position, velocity, effort
        self._last: ArmState | None = None
        self._earlier: ArmState | None = None  # to take differences from

    @property
    def missing(self) -> list[str]:
        wanted = (*self._profile.joints, self._profile.gripper.joint)
        return [name for name in wanted if name not in self._readings]

    def add(self, stamp: float, names: Sequence[str], *columns: Sequence[float]) -> ArmState | None:
        """`columns` are positions, velocities and efforts. None unless the whole state is newer."""
        profile = self._profile
        for name, values in zip(names, zip_longest(*columns, fillvalue=np.nan), strict=False):
            if (name in profile.joints or name == profile.gripper.joint) and np.isfinite(values[0]):
                self._readings[name] = stamp, *values
        if self.missing:
            return None
        stamps, positions, velocities, efforts = np.array(
            [self._readings[name] for name in profile.joints]
        ).T
        finger_stamp, finger, *_ = self._readings[profile.gripper.joint]
        oldest, earlier = float(stamps.min()), self._earlier
        if self._last and oldest == self._last.stamp:
            return None
        if oldest - finger_stamp > STALEST_FINGER_S:
            del self._readings[profile.gripper.joint]
            return None
        span = oldest - earlier.stamp if earlier else np.inf
        if not np.isfinite(velocities).all():
            velocities = self._last.velocities if self._last else np.zeros(len(positions))
            if earlier and span >= SHORTEST_DIFFERENCE_S:
                velocities = (positions - earlier.positions) / span
        width = profile.gripper.width(finger)
        self._last = ArmState(oldest, positions, velocities, width, np.nan_to_num(efforts))
        if not 0 < span < SHORTEST_DIFFERENCE_S:
            self._earlier = self._last
        return self._last
