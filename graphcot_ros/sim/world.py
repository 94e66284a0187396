"""The simulated arm and table. It offers what a real driver offers, and no more."""

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from graphcot_ros.core.geometry import Array, invert, make_pose
from graphcot_ros.core.observation import ArmState, Transform
from graphcot_ros.robot.description import TOOL, finger_joints
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.beads import Dispenser
from graphcot_ros.sim.camera import BODY_FROM_OPTICAL
from graphcot_ros.sim.intruders import Reaching
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import GRIPPER, UNDECLARED, build_model, object_body, width_rate
from graphcot_ros.sim.mount import CAMERA_BODY_FRAME, CAMERA_OPTICAL_FRAME
from graphcot_ros.sim.person import Person

JOINT_STATE_PERIOD_S = 0.02
FORCE_NOISE_N = 0.05
CAMERA_TRANSFORM = Transform(None, CAMERA_BODY_FRAME, CAMERA_OPTICAL_FRAME, BODY_FROM_OPTICAL)


class World:
    def __init__(self, profile: ArmProfile, scene: Scene, strict: bool = False) -> None:
        self.profile, self.scene = profile, scene
        self.model = model = build_model(profile, scene, strict)
        self.data = mujoco.MjData(model)
        # The arm comes first in the model, so its position and velocity addresses agree.
        self._joints = [model.joint(name).dofadr[0] for name in profile.joints]
        self._finger = model.joint(profile.gripper.joint).dofadr[0]
        self._servos = [model.actuator(name).id for name in profile.joints]
        self._gripper = model.actuator(GRIPPER).id
        self.arm_bodies = range(model.body(profile.base_frame).id, model.body(object_body(0)).id)
        self.data.qpos[self._joints] = self.data.ctrl[self._servos] = profile.home
        for name, multiplier in finger_joints(profile).items():
            self.data.joint(name).qpos = multiplier * profile.gripper.positions[-1]
        self.command_gripper(profile.hand.max_width, 30.0)
        self._lag = (
            model.actuator_biasprm[self._servos, 2] / model.actuator_biasprm[self._servos, 1]
        )
        self.data.mocap_pos[:, 2] += 5  # so that nothing settles against it
        mujoco.mj_step(model, self.data, 100)  # let the objects settle
        self.data.mocap_pos[:, 2] -= 5
        self._reaching = Reaching(self.data, scene, self.arm_bodies.stop + 1)
        self.person = Person(model, self.data, profile, scene)
        self.dispenser = Dispenser(model, self.data, scene)
        self.static_transforms = [CAMERA_TRANSFORM, *self.dispenser.transforms(profile.base_frame)]
        self._force_noise = np.random.default_rng([scene.seed, 7])

    @property
    def time(self) -> float:
        return float(self.data.time)

    def step(self, count: int = 1) -> None:
        for _ in range(count):
            self.person.act()
            self._reaching.act()
            self.dispenser.run()
            mujoco.mj_step(self.model, self.data)

    def command_arm(self, positions: ArrayLike, velocities: ArrayLike = 0.0) -> None:
        self.data.ctrl[self._servos] = positions + self._lag * velocities

    def command_gripper(self, width: float, force: float) -> None:
        self.data.ctrl[self._gripper] = width_rate(self.profile) * self.profile.gripper.position(
            width
        )
        self.model.actuator_forcerange[self._gripper] = (-force, force)

    def shift_object(self, index: int, offset: ArrayLike) -> None:
        """As a person would, to disturb a task or to test tracking."""
        self.person.shift(index, offset)

    def exerted_force(self) -> Array:
        """(3,) N of the arm on the world, with the sign that a Franka arm reports."""
        mujoco.mj_rnePostConstraint(self.model, self.data)
        on_arm = self.data.cfrc_ext[self.arm_bodies, 3:].sum(axis=0)
        return np.asarray(self._force_noise.normal(-on_arm, FORCE_NOISE_N))

    def arm_state(self) -> ArmState:
        positions, velocities = self.data.qpos[self._joints], self.data.qvel[self._joints]
        width = self.profile.gripper.width(self.data.qpos[self._finger])
        efforts = (self.data.qfrc_actuator + self.data.qfrc_gravcomp)[self._joints]
        return ArmState(self.time, positions, velocities, width, efforts)

    def link_transforms(self) -> list[Transform]:
        """What robot_state_publisher would send."""
        mujoco.mj_kinematics(self.model, self.data)
        bodies = [
            self.model.body(index)
            for index in self.arm_bodies[1:]
            if self.model.body(index).name not in (TOOL, UNDECLARED)
        ]
        return [
            Transform(
                self.time,
                self.model.body(body.parentid[0]).name,
                body.name,
                invert(self.body_pose(body.parentid[0])) @ self.body_pose(body.id),
            )
            for body in bodies
        ]

    def configuration(self) -> Array:
        """What a renderer needs, as a copy."""
        return np.append(self.data.qpos, self.data.mocap_pos)

    def body_pose(self, body: int) -> Array:
        return make_pose(self.data.xpos[body], self.data.xmat[body].reshape(3, 3))
