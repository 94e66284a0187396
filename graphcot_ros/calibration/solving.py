"""Finds the camera's pose from samples, with its uncertainty.

Both mounts are one problem: `camera @ sighting = carrier @ marker`, where the carrier is the
effector's pose for a fixed camera, and its inverse for one on the wrist.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from graphcot_ros.calibration.samples import Sample
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array, invert, make_pose

FEWEST_SAMPLES = 6
LEAST_TURN_RAD = np.radians(0.25)
LEAST_SPREAD_M = 0.02  # of a ball's sightings, off the line through them
LOOSEST_M, LOOSEST_RAD = 0.05, np.radians(2)
# What a radian of a board's turn counts for. Its position is measured far better than its tilt.
LEVER_M = 0.1


@dataclass(frozen=True, eq=False)
class Pairs:
    """Samples in an order of their own, so that theirs makes no difference."""

    carriers: Array  # (N, 4, 4)
    sightings: Array
    oriented: bool
    order: Array  # the place of each among the samples

    @staticmethod
    def of(samples: Sequence[Sample], wrist: bool) -> "Pairs":
        if len(samples) < FEWEST_SAMPLES:
            raise BadInputError(f"There are {len(samples)} samples: take {FEWEST_SAMPLES} or more.")
        poses = np.array([(each.base_from_effector, each.camera_from_marker) for each in samples])
        order = np.lexsort(poses.reshape(len(poses), -1).T)
        carriers = np.array([invert(each) if wrist else each for each in poses[order, 0]])
        return Pairs(carriers, poses[order, 1], all(each.oriented for each in samples), order)

    @property
    def least_turn(self) -> float:
        """The RMS angle through which the steadiest axis of the hand is swung."""
        turns = self.carriers[:, :3, :3]
        spread = np.linalg.svd((turns - turns.mean(axis=0)).reshape(-1, 3), compute_uv=False)
        return float(spread[-1] / np.sqrt(len(turns)))

    def markers(self, camera: Array) -> Array:
        """(N, 4, 4) where each sample puts the marker. They should all agree."""
        return np.asarray(np.linalg.inv(self.carriers) @ camera @ self.sightings)

    def errors(self, camera: Array, marker: Array | None = None) -> Array:
        """(N, 3) from the marker's known position, or else from their mean."""
        positions = self.markers(camera)[:, :3, 3]
        return np.asarray(positions - (positions.mean(axis=0) if marker is None else marker))


@dataclass(frozen=True, eq=False)
class Solution:
    camera: Array  # in the base frame or, for a wrist camera, in the effector's
    sigma_m: float  # one standard deviation, along the least certain direction
    sigma_rad: float


def solve(pairs: Pairs) -> Solution:
    """Raises BadInputError if the poses do not determine it."""
    require_varied(pairs)
    # Half turns confound the closed-form solvers, so the search starts from every side instead.
    starts = [_placed(pairs, turn) for turn in Rotation.create_group("I").as_matrix()]
    starts.sort(key=lambda camera: np.sum(_misfit(pairs, camera, None) ** 2))
    fits = [refine(pairs, start) for start in starts[:8]]
    best = min(fits, key=lambda fit: np.sum(_misfit(pairs, fit.camera, None) ** 2))
    if best.sigma_m > LOOSEST_M or best.sigma_rad > LOOSEST_RAD:
        raise BadInputError(
            f"The samples leave the camera uncertain by {best.sigma_m * 1000:.0f} mm and "
            f"{np.degrees(best.sigma_rad):.1f}°: check the mount, and vary the poses more."
        )
    return best


def refine(pairs: Pairs, camera: Array, marker: Array | None = None) -> Solution:
    def moved(change: Array) -> Array:
        turn = Rotation.from_rotvec(change[3:]).as_matrix()
        return make_pose(camera[:3, 3] + change[:3], turn @ camera[:3, :3])

    fit = least_squares(
        lambda change: _misfit(pairs, moved(change), marker), np.zeros(6), method="lm"
    )
    unknowns = 6 + (marker is None) * (6 if pairs.oriented else 3)
    variance = 2 * fit.cost / (len(fit.fun) - unknowns)
    covariance = variance * np.linalg.inv(fit.jac.T @ fit.jac + 1e-15 * np.eye(6))
    shift, turn = (
        np.linalg.eigvalsh(part)[-1] for part in (covariance[:3, :3], covariance[3:, 3:])
    )
    return Solution(moved(fit.x), float(np.sqrt(abs(shift))), float(np.sqrt(abs(turn))))


def require_varied(pairs: Pairs) -> None:
    if pairs.least_turn < LEAST_TURN_RAD:
        raise BadInputError(
            "The poses are degenerate: the hand turns about one axis at most. "
            "Tilt it by 20° or more in two directions."
        )
    points = pairs.sightings[:, :3, 3]
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if not pairs.oriented and spread[1] / np.sqrt(len(points)) < LEAST_SPREAD_M:
        raise BadInputError(
            "The poses are degenerate: the ball is seen along one line. Spread it over the image."
        )


def _misfit(pairs: Pairs, camera: Array, marker: Array | None) -> Array:
    errors = pairs.errors(camera, marker).ravel()
    if not pairs.oriented:
        return errors
    turns = pairs.markers(camera)[:, :3, :3]
    mean = Rotation.from_matrix(turns).mean().as_matrix()
    return np.append(errors, LEVER_M * Rotation.from_matrix(turns @ mean.T).as_rotvec())


def _placed(pairs: Pairs, turn: Array) -> Array:
    """The best camera pose with a given rotation."""
    turns = pairs.carriers[:, :3, :3]
    unknown = np.concatenate([np.broadcast_to(np.eye(3), turns.shape), -turns], axis=2)
    known = pairs.carriers[:, :3, 3] - pairs.sightings[:, :3, 3] @ turn.T
    return make_pose(
        np.linalg.lstsq(unknown.reshape(-1, 6), known.ravel(), rcond=None)[0][:3], turn
    )
