"""The geometric policy. It times the sub-goal's collision-free path, and needs no training."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.subgoal import KEEP_GRIP, SubGoal
from graphcot_ros.policy.easing import PEAK_ACCELERATION, PEAK_SPEED, progress
from graphcot_ros.policy.source import Observation
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import straight

VELOCITY_SHARE = 0.5  # of the arm's limits; the controller keeps the rest for corrections
ACCELERATION_SHARE = 0.3
SLOWEST_SHARE = 0.05
OVERLAP = 0.3  # of the shorter leg, to round the corner between two
START_DELAY_S = 0.08  # so that the controller has the first chunk before it calls for motion


@dataclass(frozen=True, eq=False)
class _Leg:
    displacement: CubicSpline  # from progress in [0, 1] to joints
    start: float
    duration: float

    def at(self, times: Array) -> Array:
        return np.asarray(self.displacement(progress((times - self.start) / self.duration)))


class GeometricPolicy:
    def __init__(self, kinematics: Kinematics, tool_speed: float) -> None:
        self._kinematics = kinematics
        self._tool_speed = tool_speed
        self._subgoal_id: int | None = None
        self._origin = kinematics.profile.home
        self._legs: list[_Leg] = []

    def predict(self, observation: Observation, offsets: Array) -> Array:
        """A new motion starts only once its chunk can have come."""
        subgoal, arm = observation.subgoal, observation.arm
        if subgoal.id != self._subgoal_id:
            self._plan(subgoal, arm, arm.stamp + observation.delay + START_DELAY_S)
        width = arm.gripper_width if subgoal.gripper_width == KEEP_GRIP else subgoal.gripper_width
        return np.column_stack([self._positions(arm.stamp + offsets), np.full(len(offsets), width)])

    def _positions(self, times: Array) -> Array:
        return sum((leg.at(times) for leg in self._legs), np.tile(self._origin, (len(times), 1)))

    def _plan(self, subgoal: SubGoal, arm: ArmState, start: float) -> None:
        paths, kinematics = subgoal.path, self._kinematics
        if not (paths or subgoal.reached(kinematics.forward(arm.positions))):
            paths = (straight(kinematics, arm.positions, subgoal.base_from_tool),)
        self._subgoal_id, self._legs = subgoal.id, []
        self._origin = paths[0][0] if paths else arm.positions
        for path in paths:
            if np.ptp(path, axis=0).max() < 1e-5:
                continue
            duration = self._duration(path) / np.clip(subgoal.speed, SLOWEST_SHARE, 1)
            if self._legs:
                start -= OVERLAP * min(duration, self._legs[-1].duration)
            spline = CubicSpline(np.linspace(0, 1, len(path)), path - path[0])
            self._legs.append(_Leg(spline, start, duration))
            start += duration

    def _duration(self, path: Array) -> float:
        limits = self._kinematics.limits
        travel = np.abs(np.diff(path, axis=0)).max(axis=0) * (len(path) - 1)
        tool = np.array([self._kinematics.forward(positions)[:3, 3] for positions in path])
        length = np.linalg.norm(np.diff(tool, axis=0), axis=1).sum()
        return float(
            max(
                PEAK_SPEED * length / self._tool_speed,
                PEAK_SPEED * np.max(travel / limits.velocity) / VELOCITY_SHARE,
                np.sqrt(
                    PEAK_ACCELERATION * np.max(travel / limits.acceleration) / ACCELERATION_SHARE
                ),
                0.2,
            )
        )
