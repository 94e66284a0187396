"""Whether a calibration agrees with samples, and if not, what is most likely to blame."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from graphcot_ros.calibration.solving import Pairs, refine, require_varied
from graphcot_ros.core.geometry import Array, pose_error

LARGEST_RESIDUAL_M = 0.005
LARGEST_ROTATION_RAD = np.radians(0.5)
TELLING_TURN_RAD = np.radians(4)  # with less, an error along the hand's steady axis hardly shows
EXPLAINED_SHARE = 0.5  # of the squared error, that a cause has to account for
_ADVICE = {
    "poses": "the poses: the hand turns about little more than one axis, so tilt it in two",
    "mount": "the camera's mount: it has moved, so calibrate again",
    "marker": "the marker: it is not where the profile says, is loose, or is seen badly",
    "depth": "a depth bias: check the depth scale, the board's square size or the intrinsics",
}


@dataclass(frozen=True, eq=False)
class Verdict:
    residuals_m: Array  # in the order of the samples
    rotation_rad: float  # between the calibration and the pose that fits best
    cause: str  # a key of _ADVICE; nothing if it has passed

    @property
    def rms_mm(self) -> float:
        return float(np.sqrt(np.mean(self.residuals_m**2)) * 1000)

    @property
    def words(self) -> str:
        each = " ".join(f"{residual * 1000:.1f}" for residual in self.residuals_m)
        figures = f"residuals {each} mm, fitted rotation {np.degrees(self.rotation_rad):.2f}°"
        if not self.cause:
            return f"the check passed: {figures}"
        cause = f"The likely cause is {_ADVICE[self.cause]}"
        if self.cause == "poses":
            return f"the check failed, as the samples prove too little: {figures}. {cause}"
        return f"the check failed (limits 5 mm and 0.5°): {figures}. {cause}"

    def as_dict(self) -> dict[str, Any]:
        return {
            "passed": not self.cause,
            "residual_mm": round(self.rms_mm, 3),
            "residuals_mm": (self.residuals_m * 1000).round(2).tolist(),
            "fitted_rotation_deg": round(float(np.degrees(self.rotation_rad)), 3),
            "likely_cause": self.cause,
        }


def judge(pairs: Pairs, camera: Array, marker: Array | None = None) -> Verdict:
    """`marker` is the ball's position on the effector, where that is known."""
    require_varied(pairs)  # or a wrong calibration could agree with them all
    residuals = np.linalg.norm(pairs.errors(camera, marker), axis=1)
    rotation = pose_error(camera, refine(pairs, camera, marker).camera)[1]
    good = residuals.max() <= LARGEST_RESIDUAL_M and rotation <= LARGEST_ROTATION_RAD
    cause = (
        "" if good else _likely_cause(pairs, camera, marker, bool(rotation > LARGEST_ROTATION_RAD))
    )
    if marker is None and pairs.least_turn < TELLING_TURN_RAD and cause in ("", "marker"):
        cause = "poses"
    return Verdict(residuals[np.argsort(pairs.order)], rotation, cause)


def _likely_cause(pairs: Pairs, camera: Array, marker: Array | None, turned: bool) -> str:
    """The fault that explains the errors best for its number of unknowns."""
    errors, to_marker = pairs.errors(camera, marker), pairs.carriers[:, :3, :3].transpose(0, 2, 1)
    rays = pairs.sightings[:, :3, 3] @ camera[:3, :3].T
    shifts = np.broadcast_to(np.eye(3), to_marker.shape)
    effects = {
        "mount": to_marker
        @ np.concatenate([shifts, np.cross(rays[:, None], np.eye(3)).transpose(0, 2, 1)], axis=2),
        "marker": shifts,
        "depth": to_marker @ np.dstack([rays, rays / np.linalg.norm(rays, axis=1, keepdims=True)]),
    }
    left, costs = {}, {}
    for cause, effect in effects.items():
        columns = (effect - effect.mean(axis=0) * (marker is None)).reshape(errors.size, -1)
        fitted = columns @ np.linalg.lstsq(columns, errors.ravel(), rcond=None)[0]
        left[cause] = np.sum((errors.ravel() - fitted) ** 2) + 1e-12
        costs[cause] = errors.size * np.log(left[cause]) + columns.shape[1] * np.log(errors.size)
    best = min(costs, key=costs.__getitem__)
    # Scatter that nothing explains comes from the sightings themselves.
    explained = left[best] < (1 - EXPLAINED_SHARE) * np.sum(errors**2)
    return best if explained else "mount" if turned else "marker"
