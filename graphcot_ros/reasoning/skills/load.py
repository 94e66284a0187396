"""An object as the gripper holds it, and the ways in which a step fails."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array, invert, make_pose, yaw_rotation
from graphcot_ros.core.subgoal import Held
from graphcot_ros.scene.graph import Grasp, Node

HOVER_M = 0.045
SIDE_BACK_OFF_M = 0.04


class StepError(GraphCotError):
    """A step cannot be done, or did not work. The text is the reason, in the user's language."""


class BumpError(StepError):
    """The arm has met something."""


class WayError(StepError):
    """The arm has no free way there."""


class FinalError(StepError):
    """Trying again would not help, or would do harm."""


def is_tilted(pose: Array) -> bool:
    return bool(pose[2, 2] > -0.95)


def bearing_of(position: Array) -> float:
    return float(np.arctan2(position[1], position[0]))


@dataclass(frozen=True, eq=False)
class Load:
    node: Node  # as it stood before it was grasped
    grasp: Grasp

    @property
    def tool_from_object(self) -> Array:
        return np.asarray(invert(self.grasp.base_from_tool) @ self.node.box.pose)

    @cached_property
    def held(self) -> Held:
        node, extent = self.node, invert(self.grasp.base_from_tool) @ self.node.extent.pose
        return Held(node.id, self.tool_from_object, extent, node.extent.size, bool(node.cavity))

    @property
    def hanging(self) -> float:
        """How far its underside is below the tool centre."""
        return float(self.grasp.base_from_tool[2, 3] - self.node.box.bottom)

    def is_let_go(self, gripper_width: float) -> bool:
        """Whether the fingers are as open as on the way in."""
        return gripper_width > self.grasp.opening - 0.002

    def backed_off(self, pose: Array) -> Array:
        """From a pose that holds it, straight back until the fingers are clear of it."""
        rise = self.node.box.size[2] - self.hanging
        back = HOVER_M + (SIDE_BACK_OFF_M if is_tilted(pose) else rise)
        return np.asarray(pose @ make_pose((0, 0, -back)))

    def holding_at(self, center: Array, turn: float) -> Array:
        """The tool pose that holds it upright at `center`, turned by `turn` from how it stood."""
        placed = make_pose(center, yaw_rotation(self.node.box.yaw + turn))
        return np.asarray(placed @ invert(self.tool_from_object))
