"""The scene-graph stage: frames and transforms in, the graph out."""

import numpy as np

from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.core.subgoal import Held
from graphcot_ros.perception.self_filter import SelfFilter
from graphcot_ros.perception.tracking import CONFIRM_FRAMES, NamingJob, Tracker
from graphcot_ros.perception.view import make_view
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import Edge, SceneGraph
from graphcot_ros.scene.relations import compute_edges


class Perception:
    def __init__(self, parameters: SceneGraphParameters) -> None:
        self.profile = load_profile(parameters.robot)
        self.transforms = TransformBuffer()
        self.held: Held | None = None
        self._parameters = parameters
        self._self_filter = SelfFilter(self.profile)
        self._tracker = Tracker(self.profile.hand)
        self._user_position = np.array([parameters.user_x_m, parameters.user_y_m])
        self._frame_count = 0
        self._related: list[Box] = []
        self._edges: tuple[Edge, ...] = ()

    def process(self, frame: RgbdFrame) -> tuple[SceneGraph | None, list[NamingJob]]:
        """The graph after this frame (none for the very first), and objects that need a name.

        Raises TransformError, with nothing changed, while TF does not cover the frame's stamp.
        """
        tool = self.profile.tool_frame
        frames = (frame.frame_id, tool, *self._self_filter.links)
        base_from = self.transforms.lookup(self.profile.base_frame, frames, frame.stamp)
        view = make_view(frame, base_from[frame.frame_id], self._parameters.workspace_radius_m)
        self._tracker.carry(self.held, base_from[tool], view.surface.top)
        jobs = self._tracker.update(view, self._self_filter.on_arm(view.points, base_from))
        self._frame_count += 1
        if self._frame_count < CONFIRM_FRAMES:
            return None, jobs  # an empty graph would say that the table is empty
        nodes = self._tracker.nodes
        boxes = [node.box for node in nodes.values() if not node.held]
        if boxes != self._related:
            self._related, self._edges = boxes, compute_edges(nodes.values(), self._user_position)
        return SceneGraph(frame.stamp, nodes, self._edges, view.surface, self._user_position), jobs

    def set_name(self, node_id: int, label_scores: dict[str, float]) -> None:
        self._tracker.set_name(node_id, label_scores)
