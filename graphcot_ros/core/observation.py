"""What the camera and the arm report. Stamps are seconds on the arm's clock."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array


@dataclass(frozen=True)
class Pinhole:
    """A camera in its optical frame: x right, y down, z ahead."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    def project(self, points: Array) -> Array:
        """(N, 3) points in the optical frame to (N, 2) pixels (column, row)."""
        depth = np.maximum(points[:, 2:], 1e-6)
        return np.asarray(points[:, :2] / depth * (self.fx, self.fy) + (self.cx, self.cy))


@dataclass(frozen=True, eq=False)
class RgbdFrame:
    stamp: float
    frame_id: str
    camera: Pinhole
    color: Array  # (H, W, 3) uint8, RGB
    depth: Array  # (H, W) float32, metres, 0 where unknown


@dataclass(frozen=True, eq=False)
class Transform:
    stamp: float | None  # None for a static transform
    parent: str
    child: str
    parent_from_child: Array


@dataclass(frozen=True, eq=False)
class ArmState:
    stamp: float
    positions: Array  # (7,) rad
    velocities: Array  # (7,) rad/s
    gripper_width: float  # m between the fingers

    @property
    def at_rest(self) -> bool:
        return bool(np.abs(self.velocities).max() < 0.02)
