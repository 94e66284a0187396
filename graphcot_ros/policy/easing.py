"""The minimum-jerk move of unit length and duration."""

import numpy as np

from graphcot_ros.core.geometry import Array

PEAK_SPEED, PEAK_ACCELERATION = 1.875, 5.774


def progress(times: Array) -> Array:
    t = np.clip(times, 0, 1)
    return np.asarray(t**3 * (10 - 15 * t + 6 * t**2))
