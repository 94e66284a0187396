"""Keeps the hand over a thing, or toward the user, as they move."""

from dataclasses import replace

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose, yaw_rotation
from graphcot_ros.core.subgoal import KEEP_GRIP, SubGoal
from graphcot_ros.reasoning.skills.arm import Arm
from graphcot_ros.reasoning.skills.load import bearing_of
from graphcot_ros.reasoning.skills.skill import Skill
from graphcot_ros.reasoning.skills.travel import Steps

SPEED = 0.5  # of the usual; someone's hand is likely near
HEADROOM_M = 0.08  # above the transit height
REACH_M = (0.33, 0.62)
SLACK_M = 0.03


def hover(arm: Arm, skill: str, toward: Array) -> SubGoal:
    """Slowly to above a point, or as near it as is easily reached, clear of everything."""
    home = arm.kinematics.forward(arm.kinematics.profile.home)
    height = arm.workspace(None).transit_height(None) + HEADROOM_M
    pose = make_pose((np.clip(np.hypot(*toward[:2]), *REACH_M), 0, height), home[:3, :3])
    pose = make_pose((0, 0, 0), yaw_rotation(bearing_of(toward))) @ pose
    subgoal = arm.subgoal(skill, pose, KEEP_GRIP)
    return replace(subgoal, transit_height=height, speed=SPEED)


class Follow(Skill):
    name, outline, grasps = "follow", ("hover", "home"), False

    def run(self) -> Steps:
        arm = self.arm
        until = arm.now.arm.stamp + arm.parameters.follow_s
        while arm.now.arm.stamp < until:
            followed = self._position()
            subgoal = replace(hover(arm, "hover", followed), words=self.goal.words(self.voice))
            yield from arm.move(subgoal)
            while (
                arm.now.arm.stamp < until and np.linalg.norm(self._position() - followed) < SLACK_M
            ):
                yield subgoal
        yield from arm.go_home()

    def _position(self) -> Array:
        graph, known = self.arm.now.graph, self.goal.target
        if known is None:
            return graph.user_position
        return self.target.box.center[:2]
