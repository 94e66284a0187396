"""Gives GHOST's low level its goal: the high level's, for as long as one errand lasts."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from graphcot_ros.core.checkpoint import HIGH_LEVEL_WEIGHTS, Checkpoint
from graphcot_ros.core.errors import BadInputError, UnreachableError
from graphcot_ros.core.geometry import Array, make_pose, pose_error, yaw_rotation
from graphcot_ros.core.observation import ArmState, Sight
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE, Held, SubGoal
from graphcot_ros.policy.learned.card import Card, read_tensors, set_weights
from graphcot_ros.policy.learned.high_level import HighLevel, high_level_row
from graphcot_ros.policy.learned.keypoints import keypoints_of, pose_of_keypoints
from graphcot_ros.policy.learned.moment import RELEASE_M
from graphcot_ros.policy.learned.network import stacked
from graphcot_ros.policy.learned.patches import PatchLifter
from graphcot_ros.policy.source import Observation
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.scene.box import Box

SAME_TRY = (0.006, 0.3)  # m and rad
NARROW_M = 0.045  # fingertips closer than this are meant for a rim; all else gets the widest
LEAST_OPENING_M = 0.036
MOST_MODES, STRAY_POINTS = 8, 4
TURNS_RAD, RISES_M = (0, np.pi / 2, np.pi / 4, -np.pi / 4), (0.0, 0.025, 0.05)
ROOM_M, OWN_M = 0.01, 0.05  # round the hand; and from its centre, of what it is to grasp


class Guide:
    def __init__(
        self, checkpoint: Checkpoint, card: Card, kinematics: Kinematics, oracle: bool
    ) -> None:
        self._kinematics, self._oracle = kinematics, oracle
        self._errand: tuple[object, ...] = ()
        self._goal, self._opening = SubGoal(0), 0.0
        self._tried: list[Array] = []  # the last few
        self._held: Array | None = None
        if oracle:
            return
        if card.high_level is None:
            raise BadInputError(f"The checkpoint {checkpoint.folder} has no high level: train it.")
        self._lift = PatchLifter(card.high_level.backbone, card.high_level.image)
        self._network = HighLevel(card.high_level, self._lift.size).eval()
        path = checkpoint.folder / HIGH_LEVEL_WEIGHTS
        set_weights(self._network, read_tensors(path), path)

    def aimed(self, observation: Observation) -> tuple[SubGoal, float]:
        """The sub-goal with the pose to go to, and how far to open the fingers."""
        subgoal = observation.subgoal
        errand = subgoal.skill, subgoal.words, subgoal.target_id, subgoal.stop_epoch
        if not subgoal.held:
            self._held = None
        elif self._held is None:  # as it grasped, also for a try that begins elsewhere
            pose = self._kinematics.forward(observation.arm.positions)
            self._held = keypoints_of(pose, observation.arm.gripper_width)
        if self._oracle or subgoal.skill not in (FIND_GRASP, FIND_PLACE):
            self._errand = ()
            return subgoal, subgoal.gripper_width
        if errand != self._errand:
            sights = [newest for _, newest in observation.sights]
            pose, self._opening = self._choose(sights, subgoal, observation.arm)
            self._errand, self._goal = errand, replace(subgoal, base_from_tool=pose)
        if self._goal.id != subgoal.id:
            self._goal = replace(subgoal, base_from_tool=self._goal.base_from_tool)
        return self._goal, self._opening

    def _choose(
        self, sights: Sequence[Sight], subgoal: SubGoal, arm: ArmState
    ) -> tuple[Array, float]:
        """The likeliest pose that the arm can take, that has room, and that was not just tried."""
        patches = self._lift(sights)
        row = high_level_row(patches, np.arange(len(patches.points)), subgoal.words, self._held)
        options = list(self._options(self._network.modes(stacked([row])), subgoal.held, arm))
        if not options:
            raise UnreachableError(f'the high level finds no pose in reach to "{subgoal.words}"')
        points = patches.standing()

        def drawbacks(option: tuple[Array, float]) -> tuple[bool, int]:
            tried = any(np.less(pose_error(option[0], it), SAME_TRY).all() for it in self._tried)
            return tried, self._struck(points, *option, subgoal.held) // STRAY_POINTS

        chosen = min(options, key=drawbacks)
        self._tried = [*self._tried[-2:], chosen[0]]
        return chosen

    def _options(
        self, modes: Sequence[Array], load: Held | None, arm: ArmState
    ) -> Iterator[tuple[Array, float]]:
        """Poses with the fingers' opening: as predicted, and then turned or, for a load, higher.

        A load is centred where the high level would have the hand.
        """
        widest = self._kinematics.profile.hand.max_width
        rises, turns = (RISES_M, TURNS_RAD[:2]) if load else ((0.0,), TURNS_RAD)
        for rise, turn, keypoints in product(rises, turns, modes[:MOST_MODES]):
            pose, gap = pose_of_keypoints(keypoints)
            opening = max(gap, LEAST_OPENING_M) if gap < NARROW_M else widest
            if turn and not load and opening < widest:  # a rim can be taken only one way
                continue
            pose = make_pose((0, 0, rise)) @ pose @ make_pose((0, 0, 0), yaw_rotation(turn))
            if (found := self._untwisted(pose)) is None:
                continue
            if load:
                found[:2, 3] -= found[:2, :3] @ load.tool_from_extent[:3, 3]
                opening = min(arm.gripper_width + RELEASE_M, widest)
            yield found, opening

    def _untwisted(self, pose: Array) -> Array | None:
        """Of the two ways round, the one that turns the wrist less."""
        kinematics, options = self._kinematics, []
        for each in (pose, pose @ make_pose((0, 0, 0), yaw_rotation(np.pi))):
            with contextlib.suppress(UnreachableError):
                wrist = kinematics.inverse(each, kinematics.facing(each))[-1]
                options.append((abs(wrist - kinematics.profile.home[-1]), each))
        return min(options, key=lambda each: each[0])[1] if options else None

    def _struck(self, points: Array, pose: Array, opening: float, load: Held | None) -> int:
        hand, openings = self._kinematics.profile.hand, np.array([opening])
        near = points[np.hypot(*(points[:, :2] - pose[:2, 3]).T) < hand.palm_span]
        others = near[np.hypot(*(near[:, :2] - pose[:2, 3]).T) > OWN_M]
        count = int(hand.blocked(others, pose[None], openings, ROOM_M)[0])
        count += int(hand.blocked(near, pose[None], openings, 0.0, openings + 0.004)[0])
        if load:
            box = Box(np.zeros(3), load.size).moved_to(pose @ load.tool_from_extent)
            count += int((box.covers(near, ROOM_M) & (near[:, 2] > box.bottom)).sum())
        return count
