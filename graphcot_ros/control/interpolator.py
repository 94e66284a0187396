"""Turns a horizon of sparse targets into motion within the arm's limits."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import ruckig
from scipy.interpolate import CubicSpline

from graphcot_ros.control.motion import KNOT_S, Motion
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import JointLimits

COMMITTED_KNOTS = 14  # before the brake; with no newer plan, that is how long the arm goes on
LOOK_AHEAD_S = 0.06
# Shares of the arm's limits. What is left absorbs the drive's own filtering and rounding.
VELOCITY_SHARE, ACCELERATION_SHARE, JERK_SHARE = 0.8, 0.75, 0.2
SHORTEST_RAMP_S = 0.02  # to full acceleration; a quicker one would fall between two knots
POSITION_MARGIN_RAD = 0.01
ARRIVED_RAD = 3e-5

Reference = Callable[[Array], Array]  # from (N,) times to (N, joints)


def reference_of(horizon: ActionChunk) -> Reference:
    """Through the horizon's rows, and at rest beyond its ends."""
    times = horizon.times - horizon.stamp
    spline = CubicSpline(times, horizon.actions[:, :-1])
    return lambda at: spline(np.clip(at - horizon.stamp, 0, times[-1]))


class Interpolator:
    """Each plan is a short stretch toward the reference, then a brake, and is checked as a whole.

    Where it gives None, the motion so far plays out, and that ends at rest too.
    """

    def __init__(self, limits: JointLimits, speed: float = 1.0) -> None:
        self.limits, self._joints = limits, len(limits.lower)
        self._aimed = replace(
            limits,
            lower=limits.lower + POSITION_MARGIN_RAD,
            upper=limits.upper - POSITION_MARGIN_RAD,
            velocity=limits.velocity * VELOCITY_SHARE * speed,
            acceleration=limits.acceleration * ACCELERATION_SHARE,
            end_deceleration=np.minimum(limits.end_deceleration, limits.acceleration) / 2,
            end_speed_offset=limits.end_speed_offset + 0.1,
        )
        self._solver = ruckig.Ruckig(self._joints)
        self._trajectory = ruckig.Trajectory(self._joints)
        self._input = request = ruckig.InputParameter(self._joints)
        request.control_interface = ruckig.ControlInterface.Velocity
        request.max_velocity = limits.velocity.tolist()
        request.max_acceleration = self._aimed.acceleration.tolist()
        jerk = np.minimum(limits.jerk * JERK_SHARE, self._aimed.acceleration / SHORTEST_RAMP_S)
        request.max_jerk = jerk.tolist()

    def following(
        self, motion: Motion, tick: int, time: float, reference: Reference
    ) -> Motion | None:
        """From the knot at `tick`, which is due at `time`."""
        aimed, state, knots = self._aimed, motion.knot_at(tick), []
        ahead = round(LOOK_AHEAD_S / KNOT_S)
        targets = reference(time + KNOT_S * np.arange(COMMITTED_KNOTS + ahead))
        targets = np.clip(targets, aimed.lower, aimed.upper)
        if np.abs(targets - state[0]).max() < ARRIVED_RAD:
            return self.braking(motion, tick)
        for here, there in zip(targets, targets[ahead:], strict=False):
            position, velocity, _ = state
            # The velocity at which constant acceleration meets the reference after the look-ahead.
            wanted = 2 * (there - position) / LOOK_AHEAD_S - velocity
            # Close a large gap no faster than can be braked, or the arm would overshoot.
            pace = (there - here) / LOOK_AHEAD_S
            closing = np.sqrt(aimed.acceleration * np.abs(here - position)) + 0.3
            down, up = aimed.speeds(position + velocity * LOOK_AHEAD_S)
            wanted = wanted.clip(pace - closing, pace + closing).clip(-down, up)
            # Ruckig raises on some valid inputs, and not on their neighbours.
            if not any(self._solve(state, wanted, LOOK_AHEAD_S * each) for each in (1, 1.07)):
                break
            knots.append(state := np.array(self._trajectory.at_time(KNOT_S)))
        return self.braking(motion, tick, *knots) if knots else None

    def braking(self, motion: Motion, tick: int, *first: Array) -> Motion | None:
        """From the knot at `tick`, after some `first` knots."""
        state = first[-1] if first else motion.knot_at(tick)
        if not (first or state[1:].any() or tick < motion.end):
            return None
        if not any(self._solve(state, 0 * state[0], least) for least in (2 * KNOT_S, 5 * KNOT_S)):
            return None
        brake = self._trajectory
        times = KNOT_S * np.arange(1, int(brake.duration / KNOT_S) + 2)
        knots = [np.array(brake.at_time(min(time, brake.duration))) for time in times]
        knots[-1][1:] = 0
        spliced = motion.spliced(tick, [*first, *knots])
        return spliced if spliced.keeps(self.limits, tick) else None

    def _solve(self, state: Array, velocity: Array, least_duration: float) -> bool:
        request = self._input
        request.current_position, request.current_velocity, request.current_acceleration = (
            state.tolist()
        )
        request.target_velocity, request.minimum_duration = velocity.tolist(), least_duration
        try:
            result = self._solver.calculate(request, self._trajectory)
        except ruckig.RuckigError:
            return False
        return result in (ruckig.Result.Working, ruckig.Result.Finished)
