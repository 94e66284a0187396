"""A MuJoCo model that follows Gazebo and is never stepped: for TF, gravity and true contacts."""

from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import mujoco
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.robot.description import finger_joints
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.gazebo.arm import FINGER_N_M
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import object_body, width_rate
from graphcot_ros.sim.world import World

FINGER_SPEED_M_S = 0.1  # of the gap
TOUCH_M = 0.0005  # the two engines do not rest bodies at quite the same depth


class Twin(World):
    def __init__(self, profile: ArmProfile, scene: Scene) -> None:
        super().__init__(profile, scene)
        self.model.geom_margin[:] = TOUCH_M
        self._fingers, self._pull = finger_joints(profile), profile.gripper.positions[-1]
        self._names = [*profile.joints, *self._fingers]
        self._columns = [self.model.joint(name).dofadr[0] for name in self._names]
        self._past: deque[Array] = deque(maxlen=200)  # stamp, then positions
        self._scratch = mujoco.MjData(self.model)

    def follow(self, stamp: float, joints: Mapping[str, tuple[float, float]]) -> None:
        """Each joint has its position and velocity."""
        positions, velocities = np.array([joints[name] for name in self._names]).T
        self._past.append(np.append(stamp, positions))
        data = self.data
        data.time, data.qpos[self._columns], data.qvel[self._columns] = stamp, positions, velocities

    def arm_state(self) -> ArmState:
        width = self.profile.gripper.width(self._finger_position)
        return replace(super().arm_state(), gripper_width=width, efforts=None)

    def command_gripper(self, width: float, force: float) -> None:
        self._wanted = width, force

    def finger_targets(self, elapsed_s: float) -> dict[str, float]:
        """Each finger is a spring, drawn toward the goal but never past the force asked for."""
        (width, force), rate = self._wanted, width_rate(self.profile)
        reach, pace = abs(2 * force / FINGER_N_M / rate), abs(FINGER_SPEED_M_S * elapsed_s / rate)
        goal = self.profile.gripper.position(width) - (width == 0) * reach * np.sign(rate)
        pull = self._pull + np.clip(goal - self._pull, -pace, pace)
        self._pull = float(
            np.clip(pull, self._finger_position - reach, self._finger_position + reach)
        )
        return {name: multiplier * self._pull for name, multiplier in self._fingers.items()}

    def gravity(self, positions: Array) -> Array:
        """The torques that hold the arm there."""
        model, data, torques = self.model, self._scratch, np.empty(self.model.nv)
        data.qpos[self._joints] = positions
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_rne(model, data, 0, torques)
        return torques[self._joints]

    def look_back(self, stamp: float, poses: Mapping[str, Any]) -> None:
        """Put everything where it was, given Gazebo's `Pose` of each object, and find contacts."""
        times, *joints = np.array(self._past).T
        model, data = self.model, self.data
        data.time, data.qpos[self._columns] = stamp, [np.interp(stamp, times, q) for q in joints]
        for index in range(len(self.scene.objects)):
            pose, start = poses[object_body(index)], model.body(object_body(index)).jntadr[0]
            parts = (("position", "xyz"), ("orientation", "wxyz"))  # zeros are left out
            values = [pose[part].get(axis, 0.0) for part, axes in parts for axis in axes]
            data.joint(start).qpos = values
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)

    @property
    def _finger_position(self) -> float:
        """Their mean, since they are not linked."""
        return float(np.mean([self.data.joint(n).qpos[0] / m for n, m in self._fingers.items()]))
