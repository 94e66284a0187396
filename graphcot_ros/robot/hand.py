"""The space a parallel gripper takes. In the tool frame z points out and y is the closing axis."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array, invert, transform_points


@dataclass(frozen=True)
class Hand:
    """All in metres. Lengths along z count from the tool centre."""

    max_width: float
    finger_breadth: float  # along x
    finger_thickness: float  # along y
    fingertip_reach: float  # ahead of the tool centre
    palm_setback: float  # behind the tool centre
    palm_breadth: float  # along x
    palm_span: float  # along y
    wrist_setback: float
    wrist_radius: float

    def touched_by(
        self, points: Array, base_from_tool: Array, opening: float, margin: float
    ) -> Array:
        """Which of the (N, 3) points the hand would meet on its straight way in to the pose."""
        local = transform_points(invert(base_from_tool), points)
        x, y, z = np.abs(local[:, 0]), np.abs(local[:, 1]), local[:, 2]
        fingers = (
            (x < self.finger_breadth / 2 + margin)
            & (y > opening / 2)
            & (y < opening / 2 + self.finger_thickness + margin)
            & (z < self.fingertip_reach + margin)
        )
        palm = (
            (x < self.palm_breadth / 2 + margin)
            & (y < self.palm_span / 2 + margin)
            & (z < margin - self.palm_setback)
        )
        wrist = (np.hypot(x, y) < self.wrist_radius + margin) & (z < margin - self.wrist_setback)
        return np.asarray(fingers | palm | wrist)
