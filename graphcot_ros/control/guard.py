"""Checks every motion, with its braking tail, against the newest obstacles."""

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.obstacles import OWNER_NAMES, UNEXPLAINED, Obstacles
from graphcot_ros.core.status import Hold
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE, SubGoal
from graphcot_ros.robot.clearance import Clearance
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile

STEEPEST_LOAD_RAD = np.radians(20)
UNPLANNED_PADDING_M = 0.005  # the usual margins count on a way that was planned with room to spare


class Guard:
    def __init__(self, profile: ArmProfile) -> None:
        self._kinematics = Kinematics(profile)
        self._obstacles = Obstacles()
        self._clearance: Clearance | None = None  # made when the arm is to move

    def on_obstacles(self, obstacles: Obstacles) -> None:
        if not np.array_equal(obstacles.solids, self._obstacles.solids):
            self._obstacles, self._clearance = obstacles, None

    def objection(
        self, subgoal: SubGoal, gripper_width: float, start: Array, path: Array, beyond: Array
    ) -> Hold | None:
        """`start` is where the sub-goal began; `beyond` is the rest of the horizon.

        That is checked only for what nobody planned around, so that the arm stops well short of it.
        """
        if self._clearance is None:
            self._clearance = Clearance(self._kinematics.profile, self._obstacles)
        clearance = self._clearance
        clearance.equip(subgoal, gripper_width)
        # Only what the arm was too close to, and still is. Either alone would let it creep inward.
        roams = subgoal.skill == FIND_PLACE or (subgoal.skill == FIND_GRASP and not subgoal.held)
        padding = UNPLANNED_PADDING_M * roams
        before, present = clearance.depths(start, padding), clearance.depths(path[0], padding)
        excused = {key: min(before[key], present[key]) for key in before.keys() & present}
        owner = clearance.in_the_way(path, excused, padding) or clearance.in_the_way(
            beyond, excused, only=UNEXPLAINED
        )
        if owner is not None:
            name = OWNER_NAMES.get(owner, f"object #{owner}").replace("_", " ")
            return Hold(subgoal.id, f"the way is not clear ({name})", owner)
        if subgoal.held and subgoal.held.upright:
            up = subgoal.held.tool_from_object[:3, 2]
            first, *tilts = (
                np.arccos(np.clip(self._kinematics.forward(each)[2, :3] @ up, -1, 1))
                for each in (start, *path[::-3])
            )
            if max(tilts) > max(STEEPEST_LOAD_RAD, first + 0.05):
                return Hold(subgoal.id, "the motion would tip what is carried")
        return None
