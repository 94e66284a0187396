"""The motion that the arm is committed to, and how far it has got with it."""

import threading
from dataclasses import dataclass

from graphcot_ros.control.motion import KNOT_TICKS, TICK_S, Motion
from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.geometry import Array

# A new motion parts from the old one this far ahead. It has to be planned, checked and, for a
# trajectory controller, delivered before then; the second figure is the part kept for delivery.
STREAM_LEAD_TICKS, TRAJECTORY_LEAD_TICKS = (15, 1), (70, 45)
TAKE_OVER_TICKS = 500


@dataclass(frozen=True, eq=False)
class Proposal:
    motion: Motion
    splice: int  # the tick up to which it is the old motion


class Drive:
    """A stream counts its own ticks, so a late one skips nothing. A trajectory is on the arm's
    clock. `tick` may be called from a thread of its own."""

    def __init__(self, clock: ArmClock, streams: bool, positions: Array, now: float) -> None:
        self._clock, self._streams = clock, streams
        self._lead, self._delivery = STREAM_LEAD_TICKS if streams else TRAJECTORY_LEAD_TICKS
        self._streamed = 0, now  # the last tick, and when it was due
        self._lock = threading.Lock()
        self.motion = Motion.resting(self.cursor(now), positions)
        self.in_charge = streams  # whether the arm's own controller is known to be where we are
        self.has_commanded = False
        self._glides_until = 0

    def cursor(self, now: float) -> int:
        return self._streamed[0] if self._streams else round(self._clock.now(now) / TICK_S)

    def time_of(self, tick: int) -> float:
        """On the arm's clock."""
        last, due = self._streamed
        return self._clock.now(due) + (tick - last) * TICK_S if self._streams else tick * TICK_S

    def commanded(self, time: float) -> Array:
        return self.motion.at(round((time - self.time_of(0)) / TICK_S))

    def is_moving(self, now: float) -> bool:
        return self.cursor(now) < self.motion.end

    def next_splice(self, now: float, at_once: bool = False) -> int:
        lead = self._delivery + KNOT_TICKS // 2 if at_once else self._lead
        earliest = self.cursor(now) + lead
        return earliest + -earliest % KNOT_TICKS

    def is_gliding(self, now: float) -> bool:
        """Then its state is unknown, and a trajectory that starts in the past would be a jump."""
        return self.cursor(now) < self._glides_until

    def let_go(self) -> None:
        self.in_charge = self._streams

    def taking_over(self, now: float) -> Proposal:
        """One point in the future, to which the arm's controller glides from wherever it holds."""
        self.in_charge = self.has_commanded = True
        self._glides_until = tick = self.cursor(now) + TAKE_OVER_TICKS
        return Proposal(Motion.resting(tick, self.motion.knots[-1, 0]), tick)

    def commit(self, proposal: Proposal, now: float) -> bool:
        """False if it is too late for that, and the old motion goes on."""
        proposal.motion.at(proposal.splice)  # sampled here, and not within a tick
        with self._lock:
            if in_time := self.cursor(now) + self._delivery <= proposal.splice:
                self.motion = proposal.motion
        return in_time

    def tick(self, due: float) -> Array:
        with self._lock:
            self._streamed = self._streamed[0] + 1, due
            return self.motion.at(self._streamed[0])
