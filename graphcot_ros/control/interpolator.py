"""Turns a horizon of sparse targets into 1 kHz positions within the arm's limits."""

from collections.abc import Callable

import numpy as np
import ruckig
from scipy.interpolate import CubicSpline

from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import JointLimits

TICK_S = 0.001
TICKS_PER_PLAN = 10
LOOK_AHEAD_S = 0.06
# Shares of the arm's limits. What is left absorbs the drive's own filtering and rounding.
VELOCITY_SHARE, ACCELERATION_SHARE, JERK_SHARE = 0.8, 0.7, 0.2
POSITION_MARGIN_RAD = 0.01


class Interpolator:
    """It always holds a short stretch toward the horizon, then a brake that ends within limits.

    A tick only samples those. If the next stretch cannot be planned, the brake plays out.
    """

    def __init__(self, limits: JointLimits, positions: Array) -> None:
        self._lower = limits.lower + POSITION_MARGIN_RAD
        self._upper = limits.upper - POSITION_MARGIN_RAD
        self._max_velocity = limits.velocity * VELOCITY_SHARE
        self._max_acceleration = limits.acceleration * ACCELERATION_SHARE
        self._joints = len(positions)
        self._solver = ruckig.Ruckig(self._joints)
        self._input = ruckig.InputParameter(self._joints)
        self._input.control_interface = ruckig.ControlInterface.Velocity
        self._input.max_velocity = self._max_velocity.tolist()
        self._input.max_acceleration = self._max_acceleration.tolist()
        self._input.max_jerk = (limits.jerk * JERK_SHARE).tolist()
        rest = [0.0] * self._joints
        self._state: tuple[list[float], ...] = (positions.tolist(), rest, rest)
        self._reference: Callable[[Array], Array] | None = None
        self._stretch: ruckig.Trajectory | None = None
        self._brake: ruckig.Trajectory | None = None
        self._ticks = 0  # into the stretch or, after it, into the brake

    @property
    def positions(self) -> list[float]:
        return self._state[0]

    @property
    def moving(self) -> bool:
        return self._brake is not None

    def follow(self, times: Array, positions: Array) -> None:
        """Track (N, joints) positions at increasing times, then rest at the last one."""
        spline = CubicSpline(times, np.clip(positions, self._lower, self._upper))
        self._reference = lambda at: spline(np.clip(at, times[0], times[-1]))

    def brake(self) -> None:
        self._reference = None

    def tick(self, time: float) -> list[float]:
        """The command for one tick after `time`."""
        if self._ticks % TICKS_PER_PLAN == 0 and self._reference is not None:
            self._plan(self._reference, time)
        if self._stretch is not None and self._ticks == TICKS_PER_PLAN:
            self._stretch, self._ticks = None, 0
        self._ticks += 1
        elapsed = self._ticks * TICK_S
        if self._stretch is not None:
            self._state = self._stretch.at_time(elapsed)
        elif self._brake is not None:
            self._state = self._brake.at_time(min(elapsed, self._brake.duration))
            if elapsed >= self._brake.duration:
                rest = [0.0] * self._joints
                self._state, self._brake = (self._state[0], rest, rest), None
        return self._state[0]

    def _plan(self, reference: Callable[[Array], Array], time: float) -> None:
        position, velocity = np.array(self._state[0]), np.array(self._state[1])
        here, there = reference(np.array([time, time + LOOK_AHEAD_S]))
        # The velocity at which constant acceleration meets the reference after the look-ahead.
        wanted = 2 * (there - position) / LOOK_AHEAD_S - velocity
        # Close a large gap no faster than can be braked, or the arm would overshoot.
        pace = (there - here) / LOOK_AHEAD_S
        closing = np.sqrt(self._max_acceleration * np.abs(here - position)) + 0.3
        wanted = np.clip(wanted, pace - closing, pace + closing)
        wanted = np.clip(wanted, -self._max_velocity, self._max_velocity)
        stretch = self._solve(self._state, wanted.tolist(), LOOK_AHEAD_S)
        if stretch is None:
            return
        end = stretch.at_time(TICKS_PER_PLAN * TICK_S)
        brake = self._solve(end, [0.0] * self._joints, None)
        if brake is None:
            return
        stop = np.array(brake.at_time(brake.duration)[0])
        # An arm that starts beyond the margin may come back, but go no farther out.
        slack = POSITION_MARGIN_RAD / 2
        lower = np.minimum(self._lower - slack, position)
        upper = np.maximum(self._upper + slack, position)
        if np.all((stop >= lower) & (stop <= upper)):
            self._stretch, self._brake, self._ticks = stretch, brake, 0

    def _solve(
        self, state: tuple[list[float], ...], velocity: list[float], duration: float | None
    ) -> ruckig.Trajectory | None:
        request, trajectory = self._input, ruckig.Trajectory(self._joints)
        request.current_position, request.current_velocity, request.current_acceleration = state
        request.target_velocity, request.minimum_duration = velocity, duration
        try:
            result = self._solver.calculate(request, trajectory)
        except ruckig.RuckigError:  # raised for some valid inputs
            return None
        return trajectory if result in (ruckig.Result.Working, ruckig.Result.Finished) else None
