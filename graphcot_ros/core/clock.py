"""The arm's clock, extrapolated between the stamps of its joint states."""

from collections import deque

WINDOW_S = 0.5
JUMP_S = 1.0
UNSTEADY_LEAD_S = (0.03, 0.05)  # least and most, of the newest stamp


class ArmClock:
    def __init__(self, steady: bool = True) -> None:
        """A clock that is not `steady` may crawl or stand still, so it is hardly extrapolated."""
        self._steady = steady
        self._offsets: deque[tuple[float, float]] = deque()
        self._offset = 0.0
        self._last_stamp: float | None = None

    def observe(self, stamp: float, local_time: float) -> bool:
        """Take a stamp and its arrival on the local monotonic clock. True if the clock jumped."""
        offset = stamp - local_time
        jumped = self._last_stamp is not None and (
            stamp < self._last_stamp - JUMP_S / 10 or offset > self._offset + JUMP_S
        )
        if jumped:
            self._offsets.clear()
        self._offsets.append((local_time, offset))
        while self._offsets[0][0] < local_time - WINDOW_S:
            self._offsets.popleft()
        # The message that was delayed least tells the offset best.
        self._offset = max(offset for _, offset in self._offsets)
        self._last_stamp = stamp
        return jumped

    def now(self, local_time: float) -> float:
        if self._steady or self._last_stamp is None:
            return local_time + self._offset
        least, most = UNSTEADY_LEAD_S
        return self._last_stamp + min(least + local_time - self._offsets[-1][0], most)
