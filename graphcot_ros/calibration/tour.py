"""The preset poses of the check. Each list has spares, for those that cannot be reached or seen."""

from itertools import cycle, product

import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import Array, invert, make_pose, top_down_pose, transform_points
from graphcot_ros.core.observation import Pinhole

MOST_POSES = 30
_PLACES = np.array(
    list(product((0.35, 0.45, 0.55, 0.65), np.linspace(-0.3, 0.3, 7), (0.26, 0.32, 0.38, 0.44)))
)
# Degrees about the hand's own axes: two tilts and a twist.
_TURNS = (
    (0, 25, 0),
    (25, 0, 40),
    (-25, 0, -40),
    (0, -20, 30),
    (20, 20, -45),
    (-20, 15, 45),
    (10, -15, -25),
)
_BORDER = 0.07  # of the image


def showing_marker(
    base_from_camera: Array, camera: Pinhole, marker: Array, table: float
) -> list[Array]:
    """Tool poses that turn a marker on the hand to a fixed camera, all over its image."""
    places = _PLACES + np.array([0, 0, table])
    local = transform_points(invert(base_from_camera), places)
    shares = camera.project(local) / (camera.width, camera.height)
    places = places[(np.abs(shares - 0.5) < 0.5 - _BORDER).all(axis=1) & (local[:, 2] > 0.3)]
    poses = []
    for place, turn in zip(_spread(places), cycle(_TURNS), strict=False):
        toward = base_from_camera[:2, 3] - place[:2]
        # Pointing down, a direction at an angle in the tool frame lies at minus that angle.
        facing = np.arctan2(toward[1], toward[0]) + np.arctan2(marker[1], marker[0])
        hand = top_down_pose((0, 0, 0), facing - np.pi / 2) @ _turn(turn)
        poses.append(make_pose(place - hand[:3, :3] @ marker, hand[:3, :3]))
    return poses


def looking_at_marker(
    base_from_camera: Array, tool_from_camera: Array, marker: Array
) -> list[Array]:
    """Tool poses from which a wrist camera sees a fixed marker from several sides, off centre."""
    distance = np.clip(np.linalg.norm(marker - base_from_camera[:3, 3]), 0.35, 0.5)
    about = make_pose(marker, base_from_camera[:3, :3])
    glances = cycle(((12, 0, 0), (-10, 16, 0), (0, -18, 0), (-12, -10, 0), (10, 14, 0)))
    return [
        about
        @ _turn(turn)
        @ make_pose((0, 0, -distance * scale))
        @ _turn(next(glances))
        @ invert(tool_from_camera)
        for scale in (1.0, 0.85, 1.15)
        for turn in _TURNS
    ]


def _turn(degrees: tuple[int, int, int]) -> Array:
    return make_pose((0, 0, 0), Rotation.from_euler("xyz", degrees, degrees=True).as_matrix())


def _spread(places: Array) -> list[Array]:
    """Each as far as can be from those before it."""
    chosen = list(places[:1])
    while len(chosen) < min(len(places), MOST_POSES):
        gaps = np.linalg.norm(places[:, None] - chosen, axis=2).min(axis=1)
        chosen.append(places[gaps.argmax()])
    return chosen
