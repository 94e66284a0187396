"""The scene-graph stage: frames and transforms in, the graph out."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import OPTICAL_TURN, Array, invert, make_pose, pose_error
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.core.subgoal import Held
from graphcot_ros.perception.checks import check_alignment, check_depth
from graphcot_ros.perception.inventory import Inventory
from graphcot_ros.perception.jobs import Job, Result, Split
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.obstacles import ObstacleMap
from graphcot_ros.perception.self_filter import SelfFilter
from graphcot_ros.perception.surface import Surface, find_surface
from graphcot_ros.perception.surroundings import Surroundings
from graphcot_ros.perception.tracking import Tracker
from graphcot_ros.perception.view import View, make_view
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Node, SceneGraph
from graphcot_ros.scene.relations import Relations

STEEPEST_SURFACE_RAD = np.radians(10)
CAMERA_MOVED = (0.03, 0.04)  # m and rad, after which the surface is looked for again
BESIDE_ARM_M = 0.03  # is the arm, its cables or the lag of TF, and no obstacle
BASE_MOVED = (0.001, 0.002)  # less is odometry's noise


@dataclass
class _Camera:
    surface: Surface
    pose: Array  # when the surface was found
    bare: float  # the share of its pixels that showed the surface then


class Perception:
    """Objects are kept in the frame where the base first stood, so that driving leaves them be."""

    def __init__(self, parameters: SceneGraphParameters, lessons: Lessons | None = None) -> None:
        self.profile = load_profile(parameters.robot)
        self.transforms = TransformBuffer()
        self.held: Held | None = None
        self.lessons = lessons or Lessons(None, parameters.model)
        self.inventory = Inventory(self.profile.hand)
        self.surroundings = Surroundings(parameters, self.transforms, self.profile.base_frame)
        self._parameters = parameters
        self._self_filter = SelfFilter(self.profile)
        self._tracker = Tracker(self.inventory, split_everything=bool(parameters.detector_model))
        self._obstacles = ObstacleMap(parameters, self.inventory, self.surroundings)
        self._relations = Relations(self.surroundings.user_position)
        self._cameras: dict[str, _Camera] = {}
        self._unmapped: dict[str, tuple[View, Surface, Array, dict[str, Array]]] = {}
        self._stamp = 0.0
        self._start_from_odometry: Array | None = None
        self._start_from_base: Array | None = None  # None until the base has moved
        self._in_base: dict[int, tuple[Node, Node]] = {}

    def process(self, frame: RgbdFrame) -> list[Job]:
        """Take a frame from any camera. Returns slow work, whose results go to `finish`.

        Raises TransformError, with nothing changed, while TF does not cover the frame's stamp.
        """
        tool = self.profile.tool_link
        armless = self._parameters.arm_optional and len(self.transforms.ancestors(tool)) == 1
        frames = (frame.frame_id, *(() if armless else (tool, *self._self_filter.links)))
        poses = self.transforms.lookup(self.profile.base_frame, frames, frame.stamp)
        base = self._locate_base(frame.stamp)
        poses = {name: base @ pose for name, pose in poses.items()}
        check_depth(frame)
        view = make_view(frame, poses[frame.frame_id])
        surface, standing = self._find_standing(view, base[:3, 3])
        if self.surroundings.update(frame.stamp):
            self._relations = Relations(self.surroundings.user_position)
        if armless:
            return self.take(view, surface, standing, None)
        self.inventory.carry(self.held, poses[tool] @ self.profile.link_from_tool, surface)
        self._unmapped[frame.frame_id] = view, surface, base[:3, 3], poses
        return self.take(view, surface, standing, poses)

    def take(
        self, view: View, surface: Surface, standing: Array, links: dict[str, Array] | None
    ) -> list[Job]:
        """The part of `process` that needs no TF. Without `links`, no arm is in view."""
        self._cameras.setdefault(view.frame.frame_id, _Camera(surface, view.base_from_camera, 0))
        self._stamp = view.frame.stamp

        def is_arm(points: Array) -> Array:
            return self._self_filter.on_arm(points, links) if links else np.zeros(len(points), bool)

        return self._tracker.update(view, surface, standing, is_arm)

    def finish(self, result: Result) -> list[Job]:
        if isinstance(result, Split):
            return self._tracker.finish_split(result)
        for track in self.inventory.tracks + self.inventory.lost:
            if track.node.id == result.node_id:
                node = replace(
                    track.node, embedding=result.embedding, label_scores=result.label_scores
                )
                track.node, track.picture = node, result.picture
        self.apply_lessons()
        return []

    def pictures(self) -> dict[int, bytes]:
        """A JPEG of each node, as it was named from."""
        return {track.node.id: track.picture for track in self.inventory.tracks if track.picture}

    def apply_lessons(self) -> None:
        found = self.lessons.recognize([track.node for track in self.inventory.tracks])
        for track in self.inventory.tracks:
            track.node = replace(track.node, lesson=found.get(track.node.id))

    def graph(self) -> SceneGraph | None:
        """None before the first frame: an empty graph would say that the table is empty."""
        if not self._cameras:
            return None
        self.inventory.refresh_grasps()
        while self._unmapped:  # only now, when as much as can be has become objects
            view, table, base, links = self._unmapped.popitem()[1]
            is_arm = partial(self._self_filter.on_arm, base_from_link=links, padding=BESIDE_ARM_M)
            self._obstacles.update(view, table, base, is_arm)
        nodes = {
            track.node.id: self.surroundings.named(self._as_seen_from_base(track.node))
            for track in self.inventory.tracks
        }
        surface: Box = next(iter(self._cameras.values())).surface.extent
        base_from_start = np.eye(4)
        if self._start_from_base is not None:
            surface = surface.moved(base_from_start := invert(self._start_from_base))
        return SceneGraph(
            self._stamp,
            nodes,
            self._relations.update(nodes.values()),
            surface,
            self.surroundings.user_position,
            self._tracker.complete,
            self.lessons.names,
            self._parameters.model,
            self.surroundings.pointing,
            self.surroundings.spout,
            self._obstacles.obstacles(surface, base_from_start),
        )

    def _locate_base(self, stamp: float) -> Array:
        base, odometry = self.profile.base_frame, self._parameters.odometry_frame
        if odometry not in self.transforms.ancestors(base):
            return np.eye(4)
        odometry_from_base = self.transforms.lookup(odometry, [base], stamp)[base]
        if self._start_from_odometry is None:
            self._start_from_odometry = invert(odometry_from_base)
        pose: Array = self._start_from_odometry @ odometry_from_base
        shown = np.eye(4) if self._start_from_base is None else self._start_from_base
        if np.greater(pose_error(pose, shown), BASE_MOVED).any():
            self._start_from_base, self._in_base = pose, {}
        return pose

    def _as_seen_from_base(self, node: Node) -> Node:
        if self._start_from_base is None:
            return node
        before, moved = self._in_base.get(node.id, (node, None))
        if moved is None or before.box is not node.box or before.grasps is not node.grasps:
            moved = node.moved(invert(self._start_from_base))
            self._in_base[node.id] = node, moved
        parts = ("box", "grasps", "cavity", "handle", "outer_box")
        return replace(node, **{part: getattr(moved, part) for part in parts})

    def _find_standing(self, view: View, base: Array) -> tuple[Surface, Array]:
        """The surface is looked for afresh only when the old one no longer serves."""
        name, pose = view.frame.frame_id, view.base_from_camera
        camera = self._cameras.get(name)
        if camera:
            standing, bare = camera.surface.standing(view)
            moved = np.greater(pose_error(pose, camera.pose), CAMERA_MOVED).any()
            if not moved and 0.6 * camera.bare < bare < 1.3 * camera.bare:
                return camera.surface, self._in_reach(view, standing, base)
        found = self._level_surface(view, base)
        if camera and (bare > 0.02 or (moved and not found)):
            # The known table still shows, or a wrist camera is looking elsewhere.
            found = camera.surface.joined(found) if found else camera.surface
        if found is None:
            raise PerceptionError(self._why_no_surface(view, base))
        if camera is None:
            check_alignment(view)
        standing, bare = found.standing(view)
        self._cameras[name] = _Camera(found, pose, bare)
        return found, self._in_reach(view, standing, base)

    def _in_reach(self, view: View, pixels: Array, base: Array) -> Array:
        x, y, _ = view.points(pixels).T
        radius = self._parameters.workspace_radius_m
        return np.asarray(pixels[(x - base[0]) ** 2 + (y - base[1]) ** 2 < radius**2])

    def _level_surface(self, view: View, base: Array) -> Surface | None:
        reach = np.linalg.norm(view.cloud - base.astype(np.float32), axis=2)
        in_reach = reach < self._parameters.workspace_radius_m
        return find_surface(view, lambda up: up[2] > np.cos(STEEPEST_SURFACE_RAD), in_reach)

    def _why_no_surface(self, view: View, base: Array) -> str:
        frame, pose = view.frame, view.base_from_camera
        if self._level_surface(make_view(frame, pose @ make_pose((0, 0, 0), OPTICAL_TURN)), base):
            return (
                f"the table is level only if '{frame.frame_id}' is a body frame (x ahead): stamp "
                "the images with the camera's optical frame (z ahead), and calibrate that"
            )
        if find_surface(view, lambda up: up[2] > np.cos(STEEPEST_SURFACE_RAD), view.depth > 0):
            return (
                f"the only level surface is more than {self._parameters.workspace_radius_m} m from "
                "the base: check the depth scale and the calibration, or raise workspace_radius_m"
            )
        return (
            "no level surface is in view: point the camera at the table and check the calibration"
        )
