"""The geometric policy. It reads the sub-goal and the joint state, and needs no training."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import plan_legs

VELOCITY_SHARE = 0.5  # of the arm's limits; the controller keeps the rest for corrections
ACCELERATION_SHARE = 0.3
CONTACT_SPEED_SHARE = 0.5  # of the tool speed, where the sub-goal expects to touch something
SLOWEST_SHARE = 0.05
OVERLAP = 0.3  # of the shorter leg, to round the corner between two
START_DELAY_S = 0.06  # so that the controller has the first chunk before it calls for motion
REPLAN_ERROR_RAD = 0.3
# Peak speed and acceleration of a minimum-jerk move of unit length and duration.
_PEAK_SPEED, _PEAK_ACCELERATION = 1.875, 5.774


@dataclass(frozen=True, eq=False)
class _Leg:
    displacement: CubicSpline  # from progress in [0, 1] to joints
    start: float
    duration: float

    def at(self, times: Array) -> Array:
        t = np.clip((times - self.start) / self.duration, 0, 1)
        return np.asarray(self.displacement(t**3 * (10 - 15 * t + 6 * t**2)))


class GeometricPolicy:
    def __init__(self, kinematics: Kinematics, tool_speed: float) -> None:
        self._kinematics = kinematics
        self._tool_speed = tool_speed
        self._subgoal_id: int | None = None
        self._origin = kinematics.profile.home
        self._legs: list[_Leg] = []

    def predict(self, subgoal: SubGoal, arm: ArmState, times: Array) -> Array:
        """(times, joints + 1) actions. The path is planned again if the arm has left it."""
        off_path = np.abs(self._positions(np.array([arm.stamp])) - arm.positions).max()
        if subgoal.id != self._subgoal_id or off_path > REPLAN_ERROR_RAD:
            self._plan(subgoal, arm)
        return np.column_stack([self._positions(times), np.full(len(times), subgoal.gripper_width)])

    def _positions(self, times: Array) -> Array:
        return sum((leg.at(times) for leg in self._legs), np.tile(self._origin, (len(times), 1)))

    def _plan(self, subgoal: SubGoal, arm: ArmState) -> None:
        paths = plan_legs(
            self._kinematics, arm.positions, subgoal.base_from_tool, subgoal.transit_height
        )
        speed = self._tool_speed * (CONTACT_SPEED_SHARE if subgoal.allowed_contacts else 1)
        self._subgoal_id, self._origin, self._legs = subgoal.id, arm.positions, []
        start = arm.stamp + START_DELAY_S
        for path in paths:
            if np.ptp(path, axis=0).max() < 1e-5:
                continue
            duration = self._duration(path, speed) / np.clip(subgoal.speed, SLOWEST_SHARE, 1)
            if self._legs:
                start -= OVERLAP * min(duration, self._legs[-1].duration)
            spline = CubicSpline(np.linspace(0, 1, len(path)), path - path[0])
            self._legs.append(_Leg(spline, start, duration))
            start += duration

    def _duration(self, path: Array, speed: float) -> float:
        limits = self._kinematics.limits
        travel = np.abs(np.diff(path, axis=0)).max(axis=0) * (len(path) - 1)
        tool = np.array([self._kinematics.forward(positions)[:3, 3] for positions in path])
        length = np.linalg.norm(np.diff(tool, axis=0), axis=1).sum()
        return float(
            max(
                _PEAK_SPEED * length / speed,
                _PEAK_SPEED * np.max(travel / limits.velocity) / VELOCITY_SHARE,
                np.sqrt(
                    _PEAK_ACCELERATION * np.max(travel / limits.acceleration) / ACCELERATION_SHARE
                ),
                0.2,
            )
        )
