"""A short trajectory that ends at rest. A stream samples it; a trajectory controller gets it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.interpolate import BPoly

from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import JointLimits

TICK_S = 0.001
KNOT_TICKS = 10
KNOT_S = KNOT_TICKS * TICK_S
PAST_KNOTS = 16  # kept, for joint states that come late and trajectories that come early
# From the position, velocity and acceleration at two knots to the ticks between them. These are
# the quintics of ros2_control's trajectory controller, so both outputs are the same motion.
_QUINTIC = np.array(
    [
        BPoly.from_derivatives([0, KNOT_S], unit.reshape(2, 3))(TICK_S * np.arange(KNOT_TICKS))
        for unit in np.eye(6)
    ]
).T


@dataclass(frozen=True, eq=False)
class Motion:
    start: int  # the tick of the first knot
    knots: Array  # (K, 3, joints) position, velocity and acceleration, KNOT_TICKS apart

    @staticmethod
    def resting(tick: int, positions: Array) -> "Motion":
        return Motion(
            tick - tick % KNOT_TICKS, np.array([[positions, 0 * positions, 0 * positions]])
        )

    @property
    def end(self) -> int:
        return self.start + KNOT_TICKS * (len(self.knots) - 1)

    @property
    def offsets(self) -> Array:
        """Of the knots from the first, in seconds."""
        return KNOT_S * np.arange(len(self.knots))

    @cached_property
    def samples(self) -> Array:
        """(ticks, joints)"""
        between = _QUINTIC @ np.concatenate([self.knots[:-1], self.knots[1:]], axis=1)
        return np.concatenate([between.reshape(-1, self.knots.shape[2]), self.knots[-1:, 0]])

    def at(self, tick: int) -> Array:
        return np.asarray(self.samples[min(max(tick, self.start), self.end) - self.start])

    def knot_at(self, tick: int | Array) -> Array:
        return np.asarray(
            self.knots[np.clip((tick - self.start) // KNOT_TICKS, 0, len(self.knots) - 1)]
        )

    def spliced(self, tick: int, later: list[Array]) -> "Motion":
        """The same up to the knot at `tick`, and then other knots."""
        ticks = tick + KNOT_TICKS * np.arange(-PAST_KNOTS, 1)
        return Motion(int(ticks[0]), np.array([*self.knot_at(ticks), *later]))

    def keeps(self, limits: JointLimits, since: int) -> bool:
        """Judged as an arm does, on finite differences. What starts out of range may come back."""
        samples = self.samples[max(since - self.start - 3, 0) :]
        samples = np.concatenate([samples, *[samples[-1:]] * 3])
        lower, upper = np.minimum(limits.lower, samples[0]), np.maximum(limits.upper, samples[0])
        velocity, acceleration, jerk = (np.diff(samples, n, axis=0) / TICK_S**n for n in (1, 2, 3))
        down, up = limits.speeds(samples[1:])
        return bool(
            ((samples >= lower - 1e-9) & (samples <= upper + 1e-9)).all()
            and ((velocity >= -down - 1e-6) & (velocity <= up + 1e-6)).all()
            and (np.abs(acceleration) <= limits.acceleration).all()
            and (np.abs(jerk) <= limits.jerk).all()
        )
