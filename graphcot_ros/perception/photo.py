"""The scene graph of a single frame from a camera whose place is not known."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array, invert, make_pose
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.perception.checks import check_alignment, check_depth
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.perception.surface import Surface, find_surface, frame_on
from graphcot_ros.perception.view import View, make_view
from graphcot_ros.scene.graph import SceneGraph

TABLE_CENTER_M = (0.5, 0.0, 0.0)  # in the made-up base frame


@dataclass(frozen=True, eq=False)
class Photo:
    graph: SceneGraph
    masks: Array  # (H, W) the node id of each pixel, or 0
    base_from_camera: Array


def place_camera(frame: RgbdFrame) -> tuple[View, Surface]:
    """Make up a base frame on the surface, across from the camera, which stands for the user."""
    check_depth(frame)
    view = make_view(frame, np.eye(4))
    # The camera is taken to be roughly upright, and to look level or down.
    surface = find_surface(view, lambda up: up[1] < 0.25 and abs(up[0]) < 0.6, view.depth > 0)
    if surface is None:
        raise PerceptionError("no table or floor is in view: point the camera down at one")
    check_alignment(view)
    up, center = surface.base_from_surface[:3, 2], surface.base_from_surface[:3, 3]
    # Its x is across the image's rows, so that the user's left is the picture's left.
    camera_from_table = frame_on(up, center, np.cross((1, 0, 0), up))
    camera_from_table[:3, 3] -= camera_from_table[:3, 1] * (center @ camera_from_table[:3, 1])
    base_from_camera = make_pose(TABLE_CENTER_M) @ invert(camera_from_table)
    base_from_camera[0, 3] = max(base_from_camera[0, 3], 0.1)  # also when it looks straight down
    return make_view(frame, base_from_camera), surface.moved(base_from_camera)


def perceive_photo(
    view: View,
    surface: Surface,
    parameters: SceneGraphParameters,
    models: Models,
    lessons: Lessons | None = None,
) -> Photo:
    parameters = replace(parameters, user_x_m=float(view.eye[0]), user_y_m=float(view.eye[1]))
    perception = Perception(parameters, lessons)
    models.run_to_end(perception, perception.take(view, surface, surface.standing(view)[0], None))
    labels = np.zeros(view.depth.shape, np.uint16)
    for track in perception.inventory.tracks:
        labels.flat[track.pixels] = track.node.id
    bare = surface.bare(view)
    for track in perception.inventory.tracks:
        # Within its outline: shiny parts that gave no depth, and a container's floor.
        corners = cv2.convexHull(cv2.findNonZero(view.mask(track.pixels)))
        outline = cv2.fillConvexPoly(np.zeros(labels.shape, np.uint8), corners, (1,)) > 0
        unclaimed = np.flatnonzero(outline & (labels == 0))
        floor = bare.take(unclaimed) & track.node.box.covers(view.points(unclaimed), -0.005)
        own = (view.depth.take(unclaimed) == 0) | (floor & bool(track.node.cavity))
        labels.flat[unclaimed[own]] = track.node.id
    graph = perception.graph()
    if graph is None:
        raise PerceptionError("the frame gave no graph")
    return Photo(graph, view.full_size(labels), view.base_from_camera)
