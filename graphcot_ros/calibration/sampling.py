"""Takes a sample of the marker while the arm rests."""

import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.calibration.markers import find_balls, find_board
from graphcot_ros.calibration.samples import Sample
from graphcot_ros.core.geometry import Array, make_pose, pose_error
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import CalibrationParameters

FRAMES = 4  # averaged in one sample
STILL = (0.0007, 0.003)  # m and rad
EXPECTED_WITHIN_M = 0.12


class Sampler:
    MOVING = "the arm is moving"

    def __init__(self, parameters: CalibrationParameters) -> None:
        self.trouble = ""  # with the last frame
        self._parameters = parameters
        self._resting_at: Array | None = None
        self._sightings: list[Array] = []

    def sight(self, frame: RgbdFrame, expected: Array | None = None) -> Array | None:
        """The marker's pose in the optical frame. Where it is `expected` tells it from others."""
        parameters, self.trouble = self._parameters, f"no {self._parameters.marker} is in view"
        if parameters.marker == "charuco":
            return find_board(frame, parameters.square_m)
        balls = find_balls(frame, parameters.ball_hue_deg)
        if expected is not None:
            balls = [each for each in balls if np.linalg.norm(each - expected) < EXPECTED_WITHIN_M]
        if len(balls) > 1:
            self.trouble = "several balls are in view"
        return make_pose(balls[0]) if len(balls) == 1 else None

    def add(
        self, frame: RgbdFrame, effector: Array, expected: Array | None = None
    ) -> Sample | None:
        if (
            self._resting_at is None
            or np.greater(pose_error(effector, self._resting_at), STILL).any()
        ):
            self._resting_at, self._sightings, self.trouble = effector, [], self.MOVING
        elif (sighting := self.sight(frame, expected)) is not None:
            self._sightings.append(sighting)
            self.trouble = ""
        if len(self._sightings) < FRAMES:
            return None
        sightings, self._sightings = np.array(self._sightings), []
        turn = Rotation.from_matrix(sightings[:, :3, :3]).mean().as_matrix()
        mean = make_pose(sightings[:, :3, 3].mean(axis=0), turn)
        return Sample(effector, mean, self._parameters.marker == "charuco")
