"""The space a parallel gripper takes. In the tool frame z points out and y is the closing axis."""

from dataclasses import dataclass, replace

import numpy as np

from graphcot_ros.core.geometry import Array

FINGERTIP_M = 0.02
SLIM_SHARE = 0.6  # of the wrist's radius


@dataclass(frozen=True)
class Hand:
    """All in metres. Lengths along z count from the tool centre."""

    max_width: float
    finger_breadth: float  # along x
    finger_thickness: float  # along y
    fingertip_thickness: float  # the same, over the last FINGERTIP_M
    fingertip_reach: float  # ahead of the tool centre
    palm_setback: float  # behind the tool centre
    palm_breadth: float  # along x
    palm_span: float  # along y
    wrist_setback: float
    wrist_radius: float

    @property
    def slimmed(self) -> "Hand":
        """A wrist bulges on some sides only. What this clears has yet to be checked on the URDF."""
        return replace(self, wrist_radius=SLIM_SHARE * self.wrist_radius)

    def blocked(
        self, points: Array, poses: Array, openings: Array, margin: float, spared: Array | float = 0
    ) -> Array:
        """For each of (G, 4, 4) tool poses, how many (N, 3) points are in the hand's way in.

        `spared` is the gap between the fingers in which points are welcome: the object's own.
        """
        turns = poses[:, :3, :3].transpose(2, 0, 1).astype(np.float32)  # tool axis, pose, xyz
        origins = np.sum(turns * poses[:, :3, 3].astype(np.float32), axis=2, keepdims=True)
        local = (turns.reshape(-1, 3) @ points.astype(np.float32).T).reshape(
            3, len(poses), len(points)
        )
        local -= origins
        x, y, z = np.abs(local[0]), np.abs(local[1]), local[2]
        on_tip = z > self.fingertip_reach - FINGERTIP_M
        taper = np.float32(self.finger_thickness - self.fingertip_thickness) * on_tip
        fingers = (
            (x < self.finger_breadth / 2 + margin)
            & (y >= np.float32(np.reshape(spared, (-1, 1)) / 2))
            & (y + taper < np.float32(openings[:, None] / 2 + self.finger_thickness + margin))
            & (z < self.fingertip_reach + margin)
        )
        palm = (
            (x < self.palm_breadth / 2 + margin)
            & (y < self.palm_span / 2 + margin)
            & (z < margin - self.palm_setback)
        )
        wrist = (x * x + y * y < (self.wrist_radius + margin) ** 2) & (
            z < margin - self.wrist_setback
        )
        return np.asarray(np.count_nonzero(fingers | palm | wrist, axis=1))

    def lowest(self, poses: Array) -> Array:
        """(G,) the least z that the open hand reaches at each pose."""
        x, y, z = np.abs(poses[:, 2, 0]), np.abs(poses[:, 2, 1]), -poses[:, 2, 2]
        tips = x * self.finger_breadth / 2 + y * self.max_width + z * self.fingertip_reach
        palm = x * self.palm_breadth / 2 + y * self.palm_span / 2 - z * self.palm_setback
        wrist = np.hypot(x, y) * self.wrist_radius - z * self.wrist_setback
        return np.asarray(poses[:, 2, 3] - np.max([tips, palm, wrist], axis=0))
