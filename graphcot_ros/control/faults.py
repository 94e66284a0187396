"""What in a horizon or in the arm's state calls for a stop. Each gives the reason, or nothing."""

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import Array

LARGEST_JUMP_RAD = 0.5
LONGEST_HORIZON = 1000
EFFORT_SHARE = 0.9  # of a joint's limit
STRAIN_S = 0.1  # a knock is shorter


def horizon_fault(horizon: ActionChunk, positions: Array, time: float) -> str:
    actions, columns = horizon.actions, len(positions) + 1
    if actions.ndim != 2 or actions.shape[1] != columns or not 2 <= len(actions) <= LONGEST_HORIZON:
        return f"is not 2 to {LONGEST_HORIZON} rows of {columns} values"
    if not (np.isfinite(actions).all() and np.isfinite(horizon.times).all()):
        return "holds a value that is not a number"
    if horizon.period < 1e-4:
        return "has no positive period"
    if horizon.stamp > time + 1:
        return "is stamped in the future of the arm's clock"
    due = int(np.abs(horizon.times - time).argmin())
    rows = np.vstack([positions, actions[due:, :-1]])
    jump = np.abs(np.diff(rows, axis=0)).max()
    late = horizon.times[-1] < time  # which is another fault, with a reason of its own
    return f"jumps by {jump:.2f} rad" if jump > LARGEST_JUMP_RAD and not late else ""


class Strain:
    def __init__(self, joints: tuple[str, ...]) -> None:
        self._joints, self._easy_at = joints, np.inf

    def fault(self, efforts: Array | None, limits: Array, stamp: float) -> str:
        shares = np.zeros(1) if efforts is None else np.abs(efforts) / limits
        if shares.max() < EFFORT_SHARE or stamp < self._easy_at:
            self._easy_at = stamp
        if stamp - self._easy_at < STRAIN_S:
            return ""
        return f"{self._joints[shares.argmax()]} strains at {shares.max():.0%} of its effort limit"
