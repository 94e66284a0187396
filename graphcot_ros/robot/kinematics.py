"""Forward and inverse kinematics of the tool, on a MuJoCo model of the arm alone."""

import threading

import mujoco
import numpy as np

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.robot.description import TOOL, arm_spec, joint_limits
from graphcot_ros.robot.profile import ArmProfile

LIMIT_MARGIN_RAD = 0.08
SMALLEST_SINGULAR_VALUE = 0.03
_TOLERANCE = 2e-5
_MAX_STEP_RAD = 0.3
_ITERATIONS = 60


class Kinematics:
    def __init__(self, profile: ArmProfile) -> None:
        self.profile = profile
        self.limits = joint_limits(profile)
        self._model = arm_spec(profile).compile()
        self._data = mujoco.MjData(self._model)
        self._tool = self._model.body(TOOL).id
        self._columns = [self._model.joint(name).dofadr[0] for name in profile.joints]
        self._lock = threading.Lock()  # reasoning and execution share the scratch data
        self._turning = float(np.sign(self._pose_and_jacobian(profile.home)[1][5, 0]))

    def forward(self, positions: Array) -> Array:
        """`base_from_tool` at the joint positions."""
        return self._pose_and_jacobian(positions)[0]

    def facing(self, base_from_tool: Array) -> Array:
        """Home, with the first joint turned toward where the wrist has to be for a pose."""
        wrist = base_from_tool @ (0, 0, -2 * self.profile.hand.wrist_setback, 1)
        return self.turned(self.profile.home, float(np.arctan2(wrist[1], wrist[0])))

    def turned(self, positions: Array, angle: float) -> Array:
        """With the whole arm turned anticlockwise about the base, as far as it goes."""
        turned, limits = positions.copy(), self.limits
        turned[0] = np.clip(turned[0] + self._turning * angle, limits.lower[0], limits.upper[0])
        return turned

    def is_stretched(self, base_from_tool: Array, start: Array) -> bool:
        """Whether a pose is out of reach, or so nearly that the elbow would have to race."""
        try:
            jacobian = self._pose_and_jacobian(self.inverse(base_from_tool, start))[1]
        except UnreachableError:
            return True
        return bool(np.linalg.svd(jacobian, compute_uv=False)[-1] < 1.5 * SMALLEST_SINGULAR_VALUE)

    def inverse(self, base_from_tool: Array, start: Array | None = None) -> Array:
        """Joint positions for a pose, nearest to `start` (home by default).

        The result is clear of joint limits and singularities, or it is an UnreachableError.
        """
        positions = self.profile.home if start is None else start
        # An arm that starts inside the margin may stay there, but go no deeper.
        lower = np.minimum(self.limits.lower + LIMIT_MARGIN_RAD, positions)
        upper = np.maximum(self.limits.upper - LIMIT_MARGIN_RAD, positions)
        for _ in range(_ITERATIONS):
            pose, jacobian = self._pose_and_jacobian(positions)
            error = _twist_between(pose, base_from_tool)
            if np.abs(error).max() < _TOLERANCE:
                if np.linalg.svd(jacobian, compute_uv=False)[-1] < SMALLEST_SINGULAR_VALUE:
                    break
                return positions
            damping = (1e-5 + 0.02 * error @ error) * np.eye(6)
            step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + damping, error)
            step *= min(1.0, _MAX_STEP_RAD / np.abs(step).max(initial=1e-12))
            positions = np.clip(positions + step, lower, upper)
        x, y, z = base_from_tool[:3, 3]
        raise UnreachableError(f"the gripper cannot reach ({x:.2f}, {y:.2f}, {z:.2f}) m")

    def _pose_and_jacobian(self, positions: Array) -> tuple[Array, Array]:
        jacobian = np.empty((6, self._model.nv))
        with self._lock:
            data = self._data
            data.qpos[self._columns] = positions
            mujoco.mj_kinematics(self._model, data)
            mujoco.mj_comPos(self._model, data)
            mujoco.mj_jacBody(self._model, data, jacobian[:3], jacobian[3:], self._tool)
            pose = make_pose(data.xpos[self._tool], data.xmat[self._tool].reshape(3, 3))
        return pose, jacobian[:, self._columns]


def _twist_between(pose: Array, goal: Array) -> Array:
    """(6,) translation and rotation vector from `pose` to `goal`, in the base frame."""
    twist, quaternion = np.empty(6), np.empty(4)
    twist[:3] = goal[:3, 3] - pose[:3, 3]
    mujoco.mju_mat2Quat(quaternion, (goal[:3, :3] @ pose[:3, :3].T).ravel())
    mujoco.mju_quat2Vel(twist[3:], quaternion, 1.0)
    return twist
