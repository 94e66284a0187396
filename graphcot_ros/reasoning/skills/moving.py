"""Picking up and putting down, and the ways out of trouble."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from graphcot_ros.core.geometry import Array, make_pose, yaw_rotation
from graphcot_ros.core.subgoal import CALIBRATE, KEEP_GRIP
from graphcot_ros.reasoning.chain import Chain
from graphcot_ros.reasoning.skills.arm import CAREFUL_SPEED, Arm
from graphcot_ros.reasoning.skills.load import Load, StepError, WayError, bearing_of
from graphcot_ros.reasoning.skills.skill import PICKING, SETTING_DOWN, Skill
from graphcot_ros.reasoning.skills.spots import Spot, release_pose, return_pose
from graphcot_ros.reasoning.skills.travel import Steps
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.graph import SUPPORTS

UNCHECKED_MARGIN_M = 0.07
PEEK_RAD = 0.7  # of the base, to one side


def put_back(arm: Arm, load: Load) -> Steps:
    yield from arm.take(load)
    pose = return_pose(arm.workspace(load.node), load, arm.start)
    if pose is None:
        place = arm.voice.place("on", None)
        raise StepError(arm.voice("no_room", node=load.node, place=place))
    yield from arm.set_down(load, pose)


class Pick(Skill):
    name, outline = "pick", PICKING

    def check(self) -> None:
        self.arm.loads(self.target)

    def run(self) -> Steps:
        yield from self.arm.take(self.arm.loads(self.target)[0])

    def verify(self) -> Steps:
        self.arm.check_grip()
        yield from ()


class Place(Skill):
    name, outline = "place", (*PICKING, *SETTING_DOWN, "home")
    away_from: Sequence[Box] = ()

    def check(self) -> None:
        self._plan()

    def run(self) -> Steps:
        (load, pose), destination = self._plan(), self.destination
        yield from self.arm.take(load)
        yield from self.arm.set_down(load, pose, destination)
        yield from self.arm.go_home()

    def verify(self) -> Steps:
        yield from self.arm.look()
        target, destination, graph = self.target, self.destination, self.arm.now.graph
        if destination:
            chain, relation = Chain(graph, self.voice, self.arm.now.notes), self.goal.relation
            edge = graph.edge(target.id, relation, destination.id, self.goal.frame)
            edges = (
                graph.way_down(target.id, destination.id)
                if relation == "inside"
                else [edge]
                if edge
                else []
            )
            if not edges or min(each.confidence for each in edges) < 0.5:
                place = self.voice.place(self.goal.relation, destination)
                raise StepError(self.voice("misplaced", node=target, place=place))
            for each in edges:
                chain.read(each, "check")

    def _plan(self) -> tuple[Load, Array]:
        """The first grasp that leaves room to let go, and the pose for that."""
        target, destination, relation = self.target, self.destination, self.goal.relation
        if destination and relation in SUPPORTS:
            self.arm.require_touchable(destination)
            if (destination.cavity is None) == (relation == "inside"):
                raise StepError(
                    self.voice("not_flat" if destination.cavity else "not_open", node=destination)
                )
        # What is on the table already is meant to go somewhere else on it.
        stays = (
            not (destination or target.held)
            and target.box.bottom < self.arm.now.graph.surface.top + 0.01
        )
        spot = Spot(
            relation, destination, self.goal.frame, [*self.away_from, *[target.box] * stays]
        )
        workspace = self.arm.workspace(target)
        for load in self.arm.loads(target):
            if (pose := release_pose(workspace, load, spot, self.arm.start)) is not None:
                return load, pose
        place = self.voice.place(relation, destination)
        raise self.arm.no_way(workspace, self.voice("no_room", node=target, place=place))


class PutDown(Skill):
    name, outline = "put_down", (*SETTING_DOWN, "home")
    grasps = needs_free_hand = False

    def run(self) -> Steps:
        if self.arm.now.load:
            yield from put_back(self.arm, self.arm.now.load)
        yield from self.arm.go_home()

    def verify(self) -> Steps:
        yield from self.arm.look()
        self.arm.node(self.target)


class LetGo(Skill):
    name, outline = "let_go", ("release", "retreat")
    grasps = needs_free_hand = False

    def run(self) -> Steps:
        arm = self.arm
        if arm.now.load:
            yield from arm.let_go(arm.now.load)
        else:
            wide = arm.subgoal("release", arm.pose, arm.kinematics.profile.hand.max_width)
            yield from arm.work_gripper(replace(wide, words=self.voice("open")))


class Home(Skill):
    name, outline = "home", ("home",)
    grasps = needs_free_hand = False

    def run(self) -> Steps:
        yield from self.arm.go_home()


class Look(Skill):
    """Takes the arm out of a fixed camera's view, and gives a wrist camera a second one."""

    name, outline = "look", ("home", "peek", "home")
    grasps = needs_free_hand = False

    def run(self) -> Steps:
        arm = self.arm
        yield from arm.go_home()
        yield from arm.look()
        node = self.goal.target and arm.now.graph.nodes.get(self.goal.target.id)
        if node and node.certainty < 1:
            away = -PEEK_RAD * np.copysign(1, bearing_of(node.box.center))
            aside = make_pose((0, 0, 0), yaw_rotation(away)) @ arm.pose
            peek = arm.subgoal("peek", aside, KEEP_GRIP)
            yield from arm.move(replace(peek, transit_height=aside[2, 3]))
            yield from arm.look()
            yield from arm.go_home()


def visiting(arm: Arm, pose: Array, is_checking: Callable[[], bool]) -> Steps:
    """One pose of the calibration check, slowly."""
    since = arm.now.arm.stamp
    while not is_checking():  # the controller hears of the check on another topic
        arm.check_time(CALIBRATE, since)
        yield None
    for node in arm.now.graph.nodes.values():  # which may not be quite where they are seen
        if node.extent.contains(pose[None, :3, 3], UNCHECKED_MARGIN_M)[0]:
            raise WayError(arm.voice("way_blocked", node=node))
    height = min(arm.workspace(None).transit_height(None), pose[2, 3])
    subgoal = arm.subgoal(CALIBRATE, pose, KEEP_GRIP)
    yield from arm.move(replace(subgoal, transit_height=height, speed=CAREFUL_SPEED))
