"""Where the simulated camera stands for a seed, and what calibrating it would have found.

The launch file imports this, so it needs NumPy only.
"""

from dataclasses import dataclass

import numpy as np

CAMERA_BODY_FRAME = "camera_link"
CAMERA_OPTICAL_FRAME = "camera_color_optical_frame"
CALIBRATION_ERROR_M = 0.0007
CALIBRATION_ERROR_RAD = 0.0007


@dataclass(frozen=True)
class Mount:
    """The camera's body frame (x ahead, z up) in the base frame."""

    position: tuple[float, ...]
    roll_pitch_yaw: tuple[float, ...]

    @property
    def xyzw(self) -> tuple[float, ...]:
        half = np.array(self.roll_pitch_yaw) / 2
        (cr, cp, cy), (sr, sp, sy) = np.cos(half).tolist(), np.sin(half).tolist()
        return (
            sr * cp * cy - cr * sp * sy,
            cr * sp * cy + sr * cp * sy,
            cr * cp * sy - sr * sp * cy,
            cr * cp * cy + sr * sp * sy,
        )


def camera_mount(seed: int) -> Mount:
    """Across the table from the arm, looking down at it."""
    random = np.random.default_rng([seed, 1])
    bearing, elevation = np.radians(random.uniform((-30, 38), (30, 52)))
    level = np.cos(elevation)
    away = np.array([level * np.cos(bearing), level * np.sin(bearing), np.sin(elevation)])
    looked_at = random.uniform((0.45, -0.02, 0.08), (0.49, 0.02, 0.1))
    position = looked_at + random.uniform(0.88, 1.0) * away
    angles = (random.uniform(-0.04, 0.04), float(elevation), float(bearing) + np.pi)
    return Mount(tuple(position.tolist()), angles)


def calibrated_mount(seed: int) -> Mount:
    """The true mount, off by as much as a good hand-eye calibration is."""
    true, random = camera_mount(seed), np.random.default_rng([seed, 2])
    return Mount(
        tuple(random.normal(true.position, CALIBRATION_ERROR_M).tolist()),
        tuple(random.normal(true.roll_pitch_yaw, CALIBRATION_ERROR_RAD).tolist()),
    )
