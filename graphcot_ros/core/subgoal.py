"""The seam between reasoning and motion."""

from dataclasses import dataclass, field

import numpy as np

from graphcot_ros.core.geometry import Array, pose_error

NO_NODE = 0
IDLE = "idle"
KEEP_GRIP = -1.0  # as a width: the gripper gets no new command
CALIBRATE = "calibrate"  # the one skill that may move an unchecked arm
# These have no goal pose. A policy that leads finds its own way, until the gripper closes or opens.
FIND_GRASP, FIND_PLACE = "find_grasp", "find_place"


@dataclass(frozen=True, eq=False)
class Held:
    """The object in the gripper."""

    node_id: int
    tool_from_object: Array
    tool_from_extent: Array  # of the box round all of it
    size: Array  # (3,) of that box
    upright: bool = False  # it may hold something that spills


@dataclass(frozen=True, eq=False)
class SubGoal:
    id: int
    skill: str = IDLE
    words: str = ""
    stop_epoch: int = 0
    target_id: int = NO_NODE
    destination_id: int = NO_NODE
    base_from_tool: Array = field(default_factory=lambda: np.eye(4))
    gripper_width: float = 0.0  # m; 0 closes on whatever is between the fingers
    grip_force_n: float = 0.0  # 0 for the controller's default
    transit_height: float | None = None  # travel this high; None goes in a straight line
    path: tuple[Array, ...] = ()  # collision-free legs of (points, joints), if there is a way to go
    speed: float = 1.0  # share of the policy's usual speed
    held: Held | None = None
    allowed_contacts: tuple[int, ...] = ()
    tolerance_m: float = 0.004
    tolerance_rad: float = 0.03

    def reached(self, base_from_tool: Array) -> bool:
        distance, angle = pose_error(base_from_tool, self.base_from_tool)
        return distance <= self.tolerance_m and angle <= self.tolerance_rad
