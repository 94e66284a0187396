"""Gives GHOST's low level its goal: the high level's, for as long as one errand lasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from graphcot_ros.core.checkpoint import HIGH_LEVEL_WEIGHTS, Checkpoint
from graphcot_ros.core.errors import BadInputError, UnreachableError
from graphcot_ros.core.geometry import Array, pose_error
from graphcot_ros.core.observation import ArmState, Sight
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE, SubGoal
from graphcot_ros.policy.learned.card import Card, read_tensors, set_weights
from graphcot_ros.policy.learned.high_level import HighLevel, high_level_row
from graphcot_ros.policy.learned.keypoints import SWAPPED, keypoints_of, pose_of_keypoints
from graphcot_ros.policy.learned.network import stacked
from graphcot_ros.policy.learned.patches import PatchLifter
from graphcot_ros.policy.source import Observation
from graphcot_ros.robot.kinematics import Kinematics

SAME_TRY = (0.006, 0.3)  # m and rad
NARROW_M = 0.045  # fingertips closer than this are meant for a rim; all else gets the widest
LEAST_OPENING_M = 0.036


class Guide:
    def __init__(
        self, checkpoint: Checkpoint, card: Card, kinematics: Kinematics, oracle: bool
    ) -> None:
        self._kinematics, self._oracle = kinematics, oracle
        self._errand: tuple[object, ...] = ()
        self._goal, self._opening = SubGoal(0), 0.0
        self._tried: list[Array] = []  # grasps, since something was last carried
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
        if self._oracle or subgoal.skill not in (FIND_GRASP, FIND_PLACE):
            self._errand = ()
            return subgoal, subgoal.gripper_width
        if errand != self._errand:
            sights = [newest for _, newest in observation.sights]
            pose, gap = self.choose(
                sights, subgoal.words, observation.arm, subgoal.skill == FIND_PLACE
            )
            widest = self._kinematics.profile.hand.max_width
            self._opening = max(gap, LEAST_OPENING_M) if gap < NARROW_M else widest
            self._errand, self._goal = errand, replace(subgoal, base_from_tool=pose)
        if self._goal.id != subgoal.id:
            self._goal = replace(subgoal, base_from_tool=self._goal.base_from_tool)
        return self._goal, self._opening

    def choose(
        self, sights: Sequence[Sight], words: str, arm: ArmState, holds: bool
    ) -> tuple[Array, float]:
        """The likeliest pose that the arm can take, and has not just tried."""
        kinematics, patches = self._kinematics, self._lift(sights)
        held = keypoints_of(kinematics.forward(arm.positions), arm.gripper_width) if holds else None
        batch = stacked([high_level_row(patches, np.arange(len(patches.points)), words, held)])
        self._tried = [] if holds else self._tried[-2:]
        options = [each for mode in self._network.modes(batch) if (each := self._untwisted(mode))]
        if not options:
            raise UnreachableError(f'the high level finds no pose within reach to "{words}"')
        fresh = (
            it
            for it in options
            if not any(np.less(pose_error(it[0], old), SAME_TRY).all() for old in self._tried)
        )
        pose, gap = next(fresh, options[0])
        self._tried += [] if holds else [pose]
        return pose, gap

    def _untwisted(self, keypoints: Array) -> tuple[Array, float] | None:
        kinematics, options = self._kinematics, []
        for pose, gap in map(pose_of_keypoints, (keypoints, keypoints[SWAPPED])):
            try:
                wrist = kinematics.inverse(pose, kinematics.facing(pose))[-1]
            except UnreachableError:
                continue
            options.append((abs(wrist - kinematics.profile.home[-1]), pose, gap))
        return min(options, key=lambda each: each[0])[1:] if options else None
