"""A gripper, or a hand, as four points: palm, both fingertips, and the centre of the grasp."""

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose, transform_points

PALM_M = 0.06  # behind the centre
UPRIGHT_RAD = np.radians(20)  # a smaller tilt is noise
SWAPPED = [0, 2, 1, 3]  # the same grasp, with the hand turned half round


def keypoints_of(base_from_tool: Array, opening: float) -> Array:
    local = np.array([(0, 0, -PALM_M), (0, -opening / 2, 0), (0, opening / 2, 0), (0, 0, 0)])
    return transform_points(base_from_tool, local)


def pose_of_keypoints(keypoints: Array) -> tuple[Array, float]:
    """The tool's pose, and how far apart the fingertips are."""
    palm, first, second, center = keypoints
    approach = _unit(center - palm)
    if -approach[2] > np.cos(UPRIGHT_RAD):
        approach = np.array([0.0, 0.0, -1.0])
    across = _unit(np.cross(second - first, approach))
    turn = np.column_stack([across, np.cross(approach, across), approach])
    return make_pose(center, turn), float(np.linalg.norm(second - first))


def _unit(vector: Array) -> Array:
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1e-9))
