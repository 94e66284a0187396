"""A strict stand-in for an arm's driver: ros2_control's controllers, and a reflex behind them.

It rejects what they reject, and faults on any command whose finite differences break a limit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.limits import LimitMonitor

_REFLEXES = {
    "position": "joint_motion_generator_position_limits_violation",
    "velocity": "joint_motion_generator_velocity_limits_violation",
    "acceleration": "joint_motion_generator_velocity_discontinuity",
    "jerk": "joint_motion_generator_acceleration_discontinuity",
}
_POSITION_ONLY = np.array([[1.0], [0], [0]])
_POWERS = np.arange(6)
# From a quintic's coefficients to its value and two derivatives, at 0 and at 1.
_ENDS = np.array(
    [
        [np.polyval(np.polyder(np.eye(6)[5 - power], order), at) for power in _POWERS]
        for at in (0, 1)
        for order in range(3)
    ]
)
_FIT = np.linalg.inv(_ENDS)


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The content of a `JointTrajectory`."""

    stamp: float  # 0 for now
    joints: Sequence[str]
    times: Array  # from the stamp
    points: Array  # (N, 3, joints) position, velocity and acceleration


class StrictDriver:
    def __init__(self, profile: ArmProfile, positions: Array) -> None:
        self.commands = LimitMonitor(joint_limits(profile))
        self.faults: list[str] = []  # every rejection and reflex so far
        self._profile, self._time, self._violations = profile, 0.0, 0
        self.recover(positions)

    def recover(self, positions: Array) -> None:
        """As error recovery and reactivation do: it holds the measured position."""
        self.fault = ""  # a reflex's name, or "user_stop"
        self.desired = np.array([positions, 0 * positions, 0 * positions])
        self._times, self._points = np.zeros(1), self.desired[None]
        self.commands.restart()

    def on_trajectory(self, trajectory: Trajectory) -> None:
        if cause := self._objection(trajectory):
            self.faults.append(cause)
        elif not self.fault:
            order = [list(trajectory.joints).index(name) for name in self._profile.joints]
            self._times = (trajectory.stamp or self._time) + trajectory.times
            self._points = trajectory.points[:, :, order]
            if self._times[0] > self._time:  # it sets out from its desired state
                self._times = np.append(self._time, self._times)
                self._points = np.concatenate([self.desired[None], self._points])

    def on_positions(self, positions: Array) -> None:
        """A forward controller passes them on as they are."""
        if len(positions) != len(self._profile.joints) or not np.isfinite(positions).all():
            self.faults.append("the command is not one number for each joint")
        elif not self.fault:
            self._pass_on(positions * _POSITION_ONLY)

    def tick(self, time: float) -> None:
        """One cycle of the trajectory controller."""
        self._time = time
        if not self.fault:
            self._pass_on(self.sample(time))

    @property
    def end(self) -> float:
        return float(self._times[-1])

    def sample(self, time: float) -> Array:
        """(3, joints) of the present trajectory."""
        index = int(np.searchsorted(self._times, time, side="right"))
        if index == len(self._times):
            return np.asarray(self._points[-1] * _POSITION_ONLY)
        span = self._times[index] - self._times[index - 1]
        scale = span ** np.arange(3)[:, None]
        coefficients = _FIT @ np.concatenate(self._points[index - 1 : index + 1] * scale)
        t = (time - self._times[index - 1]) / span
        rows = [
            t**_POWERS,
            _POWERS * t ** np.maximum(_POWERS - 1, 0),
            _POWERS * (_POWERS - 1) * t ** np.maximum(_POWERS - 2, 0),
        ]
        return np.asarray(rows @ coefficients / scale)

    def judge(self, trips: bool) -> None:
        """Of the commands since the last call."""
        before, self._violations = self._violations, self.commands.violations()
        if trips and self._violations > before and not self.fault:
            self.fault = _REFLEXES[self.commands.first_broken]
            self.faults.append(self.fault)

    def _pass_on(self, state: Array) -> None:
        self.desired = state
        self.commands.add(state[0])

    def _objection(self, trajectory: Trajectory) -> str:
        if sorted(trajectory.joints) != sorted(self._profile.joints):
            return "the joints are not the controller's"
        if not len(trajectory.times) or trajectory.points.shape[1:] != self.desired.shape:
            return "the points are missing or incomplete"
        if np.abs(trajectory.points[-1, 1]).max() > np.finfo(np.float32).eps:
            return "the last velocity is not zero"
        if (np.diff(trajectory.times) <= 0).any():
            return "the times do not increase"
        if trajectory.stamp and trajectory.stamp + trajectory.times[-1] < self._time:
            return "it ends in the past"
        return ""
