"""The simulated user, who is not drawn: takes what is held out, and may meddle with a task."""

from collections import deque

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from graphcot_ros.core.geometry import Array
from graphcot_ros.robot.description import TOOL
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.layout import USER, Scene
from graphcot_ros.sim.model import finger_bodies, object_body

GLANCE_S = 0.05
REACTION_S = 0.9
HAND_SPEED_M_S = 0.25
HAND_STIFFNESS, HAND_DAMPING = 200.0, 5.0  # N/m and N s/m
LEAD_M = 0.04  # of the hand ahead of what it pulls, which makes a pull of 8 N
KNOCK_N, KNOCK_SPEED_M_S = 150.0, 0.3


class Person:
    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, profile: ArmProfile, scene: Scene
    ) -> None:
        self.offered: set[int] = set()
        self.taken: dict[int, Array] = {}  # by object, where the hand wants it
        self._model, self._data, self._scene = model, data, scene
        self._bodies = [model.body(object_body(index)).id for index in range(len(scene.objects))]
        self._fingers = finger_bodies(model, profile)
        self._tool = model.body(TOOL).id
        self._tool_path: deque[Array] = deque(maxlen=round(5 / GLANCE_S))
        self._next_glance = 0.0
        random = np.random.default_rng([scene.seed, 9])
        # How near the gripper comes before its target is moved; how high it lifts before a knock.
        self._move_at = random.uniform(0.14, 0.3) if scene.moves_by.any() else None
        self._knock_at = random.uniform(0.02, 0.05) if scene.knocks else None
        self._knocking = False

    def act(self) -> None:
        """Call before every physics step."""
        if self._data.time >= self._next_glance:
            self._next_glance = self._data.time + GLANCE_S
            self._glance()
        if self._knocking:
            self._knock()
        for index in self.taken:
            self._pull(index)

    def shift(self, index: int, offset: ArrayLike) -> None:
        self._joint(index).qpos[:3] += offset

    def _glance(self) -> None:
        tool, gripped = self._data.xpos[self._tool].copy(), self._gripped()
        self._tool_path.append(tool)
        if self._move_at is not None:
            target = self._scene.objects[1].box
            if np.linalg.norm(tool - (*target.center[:2], target.top)) < self._move_at:
                self.shift(1, self._scene.moves_by)
                self._move_at = None
        if self._knock_at is not None and 1 in gripped and self._joint(1).qpos[2] > self._knock_at:
            self._knock_at, self._knocking = None, True
        if gripped and self._is_held_out():
            self.offered |= gripped
            for index in gripped - self.taken.keys() if self._scene.takes else ():
                self.taken[index] = self._data.xipos[self._bodies[index]].copy()

    def _is_held_out(self) -> bool:
        """It came straight toward them, level, and has stood still for a moment."""
        path = np.array(self._tool_path) - self._tool_path[-1]
        still = np.abs(path[-round(REACTION_S / GLANCE_S) :]).max() < 0.002
        toward = USER / np.hypot(*USER)
        level = (np.abs(path[:, 2]) < 0.01) & (np.abs(path[:, :2] @ (-toward[1], toward[0])) < 0.01)
        ahead = abs(self._tool_path[-1][:2] @ (-toward[1], toward[0])) < 0.12
        return bool(still and ahead and (path[level, :2] @ toward < -0.1).any())

    def _knock(self) -> None:
        self._knocking = 1 in self._gripped()
        velocity = self._joint(1).qvel
        velocity[2] = max(velocity[2], -KNOCK_SPEED_M_S)
        slow = velocity[2] > -KNOCK_SPEED_M_S / 2
        # A light thing would be shot through the table by the force that a tight grip needs.
        most = self._model.body_mass[self._bodies[1]] * KNOCK_SPEED_M_S / self._model.opt.timestep
        self._data.xfrc_applied[self._bodies[1], 2] = -max(min(KNOCK_N, most), 80.0) * (
            self._knocking and slow
        )

    def _pull(self, index: int) -> None:
        body, hand, step = self._bodies[index], self.taken[index], self._model.opt.timestep
        position, velocity = self._data.xipos[body], self._joint(index).qvel
        away = np.append(USER * 1.1 - hand[:2], 0)
        if np.linalg.norm(hand - position) < LEAD_M and np.linalg.norm(away) > 0.01:
            hand += away / np.linalg.norm(away) * HAND_SPEED_M_S * step
        weight = -self._model.body_mass[body] * self._model.opt.gravity
        self._data.xfrc_applied[body, :3] = (
            weight + HAND_STIFFNESS * (hand - position) - HAND_DAMPING * velocity[:3]
        )
        turn = self._data.xmat[body].reshape(3, 3)
        upright = 2500 * np.cross(turn[:, 2], (0, 0, 1)) - 100 * turn @ velocity[3:]
        self._data.xfrc_applied[body, 3:] = self._model.body_inertia[body].min() * upright

    def _gripped(self) -> set[int]:
        pairs = self._model.geom_bodyid[self._data.contact.geom]
        touched = pairs[np.isin(pairs, self._fingers).any(axis=1)]
        return {index for index, body in enumerate(self._bodies) if body in touched}

    def _joint(self, index: int) -> mujoco.MjData:
        return self._data.joint(self._model.body_jntadr[self._bodies[index]])
