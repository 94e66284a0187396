"""A stretch of future actions."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array


@dataclass(frozen=True, eq=False)
class ActionChunk:
    """Row k is meant for `stamp + k * period`. No rows means: come to rest, nothing is wrong."""

    stamp: float  # of the observation it was made from
    period: float
    actions: Array  # (steps, joints + 1): joint positions in rad, then gripper width in m
    subgoal_id: int
    stop_epoch: int
    grip_force_n: float = 0.0  # 0 for the controller's default

    @property
    def times(self) -> Array:
        return self.stamp + self.period * np.arange(len(self.actions))
