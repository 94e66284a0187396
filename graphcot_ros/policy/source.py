"""What every policy is given, and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy.interpolate import CubicSpline

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState, Sight
from graphcot_ros.core.subgoal import SubGoal


@dataclass(frozen=True, eq=False)
class Observation:
    subgoal: SubGoal
    arm: ArmState
    sights: Sequence[tuple[Sight, Sight]]  # of each camera, the last but one and the last
    horizon: ActionChunk | None  # that the arm is following
    delay: float  # that chunks have lately taken to come


class Policy(Protocol):
    def predict(self, observation: Observation, offsets: Array) -> Array | None:
        """Rows of joints and gripper width, as far apart as `offsets` and at least as many.

        None if the last chunk is still the newest word. Raises GraphCotError if it cannot go on.
        """


def resampled(times: Array, rows: Array, at: Array, whole: bool = True) -> Array:
    """The joints on a smooth curve, and the gripper in steps. Beyond the rows, it holds still.

    With `whole`, the even times `at` are continued for as long as there are rows.
    """
    if whole and times[-1] > at[-1]:
        at = np.arange(0, times[-1] + 1e-9, at[1])
    if not np.isfinite(rows).all():
        return np.full((len(at), rows.shape[1]), np.nan)  # the controller stops, and says why
    joints = CubicSpline(times - times[0], rows[:, :-1])(at.clip(times[0], times[-1]) - times[0])
    due = (np.searchsorted(times, at + 1e-6, side="right") - 1).clip(0)
    return np.column_stack([joints, rows[due, -1]])
