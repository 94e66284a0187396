"""Gathers what RViz shows. Nothing is drawn while nobody looks."""

import numpy as np
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.subgoal import IDLE
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.geometry import pose_of
from graphcot_ros.messages.markers import Activity, marker_messages
from graphcot_ros.messages.motion import chunk_of
from graphcot_ros.messages.scene import step_of
from graphcot_ros.nodes.polling import Polled
from graphcot_ros.nodes.runtime import NEWEST
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.scene.graph import SceneGraph, fork

MOST_READ = 20


class Display:
    def __init__(self, node: Node, profile: ArmProfile) -> None:
        self.subgoal = msg.SubGoal(skill=IDLE)
        self._profile, self._kinematics, self._activity = profile, Kinematics(profile), Activity()
        self._markers = node.create_publisher(MarkerArray, topics.MARKERS, NEWEST)
        # Best effort, so that these readers can never hold up a writer.
        self._steps = Polled(node, msg.ReasoningStep, topics.REASONING, depth=200)
        self._horizons = Polled(node, msg.ActionChunk, topics.HORIZON)
        self._checks = Polled(node, msg.CalibrationStatus, topics.CALIBRATION)
        self._residuals: list[float] = []

    def show(self, graph: SceneGraph) -> None:
        if self._markers.get_subscription_count():
            self._follow_chain()
            self._follow_motion()
            self._follow_check()
            self._markers.publish(
                encode(marker_messages(graph, self._activity, self._profile.base_frame))
            )

    def _follow_chain(self) -> None:
        """The edges of an answer stay until the next instruction."""
        activity = self._activity
        for step in map(step_of, self._steps.take()):
            if step.kind == "result" or (step.kind == "understand" and not activity.chosen):
                activity.chosen, activity.read = set(), []
            elif step.kind == "act":
                activity.chosen = set(step.node_ids) or activity.chosen
            if step.edge and step.edge not in activity.read:
                activity.read = [*activity.read, step.edge][-MOST_READ:]

    def _follow_motion(self) -> None:
        activity, subgoal = self._activity, self.subgoal
        for horizon in map(chunk_of, self._horizons.take()):
            rows = horizon.actions[::2, :-1]
            sound = rows.shape[1] == len(self._profile.joints) and np.isfinite(rows).all()
            tool = [self._kinematics.forward(row)[:3, 3] for row in rows] if sound else []
            activity.chunk = np.reshape(tool, (-1, 3))
        if subgoal.skill == IDLE:
            activity.subgoal, activity.chunk = None, activity.chunk[:0]
        else:
            width = max(subgoal.gripper_width, 0.02)
            activity.subgoal = subgoal.skill, fork(pose_of(subgoal.pose), width)

    def _follow_check(self) -> None:
        """A check's residuals stay until a task begins."""
        for check in self._checks.take():
            if list(check.residuals) != self._residuals:
                self._residuals = list(check.residuals)
                places = (pose_of(sample.effector)[:3, 3] for sample in check.samples)
                self._activity.residuals = list(zip(places, self._residuals, strict=False))
        if self._activity.chosen:
            self._activity.residuals = []
