"""Makes up for the steady error that load and friction leave in a drive with no integrator."""

import numpy as np

from graphcot_ros.control.interpolator import Reference
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState

GAIN = 0.3  # of the error, at each plan
DEADBAND_RAD = 0.0008
LARGEST_RAD = 0.025  # so that it presses only lightly on whatever holds the arm back
_AROUND_S = np.array([-0.1, 0.0, 0.2])


class Trim:
    def __init__(self) -> None:
        self._offset: Array = np.zeros(1)

    def update(self, reference: Reference, arm: ArmState) -> Array:
        """What to add to the reference. It learns only while both stand still."""
        wanted = reference(arm.stamp + _AROUND_S)
        if arm.at_rest and np.ptp(wanted, axis=0).max() < 1e-3:
            error = wanted[1] - arm.positions
            step = GAIN * error * (np.abs(error) > DEADBAND_RAD)
            self._offset = (self._offset + step).clip(-LARGEST_RAD, LARGEST_RAD)
        return self._offset
