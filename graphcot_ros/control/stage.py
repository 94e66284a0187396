"""The controller stage. Whatever the policy sends, limits, watchdog and stop hold here."""

import numpy as np

from graphcot_ros.control.interpolator import Interpolator
from graphcot_ros.core import topics
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import GRIP_FORCE_BOUNDS_N, ControllerParameters
from graphcot_ros.core.status import CalibrationStatus, ControllerStatus
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import load_profile

LARGEST_JUMP_RAD = 0.5


class Controller:
    """`now` is always local monotonic time."""

    def __init__(self, parameters: ControllerParameters) -> None:
        self.profile = load_profile(parameters.robot)
        self.gripper_width: float | None = None  # wanted; a stop never changes it
        self.grip_force_n = parameters.grip_force_n
        self._parameters = parameters
        self._limits = joint_limits(self.profile)
        self._clock = ArmClock()
        self._interpolator: Interpolator | None = None
        self._calibration: CalibrationStatus | None = None
        self._arm: ArmState | None = None
        self._arm_heard = 0.0
        self._horizon_stamp = -np.inf
        self._horizon_heard: float | None = None  # None while idle
        self._stop_epoch, self._stop_reason = 0, ""

    @property
    def moving(self) -> bool:
        return self._interpolator is not None and self._interpolator.moving

    def status(self, now: float) -> ControllerStatus:
        waiting_for = ""
        if self._arm is None or now - self._arm_heard > self._parameters.watchdog_s:
            waiting_for = topics.JOINT_STATES
        elif not (self._calibration and self._calibration.valid):
            waiting_for = f"a valid calibration on {topics.CALIBRATION}"
        return ControllerStatus(self._stop_epoch, self._stop_reason, waiting_for)

    def on_calibration(self, calibration: CalibrationStatus) -> None:
        self._calibration = calibration
        if not calibration.valid:
            self._stop_if_active(f"the calibration is not valid ({calibration.message})")

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        self._arm, self._arm_heard = arm, now
        if self._clock.observe(arm.stamp, now):
            self._horizon_stamp = -np.inf
            self._stop_if_active("the arm's clock jumped")
        if self._interpolator is None:
            self._interpolator = Interpolator(self._limits, arm.positions)
        error = np.abs(arm.positions - self._interpolator.positions)
        if error.max() > self._parameters.tracking_error_rad:
            joint = self.profile.joints[error.argmax()]
            self.stop(f"{joint} is {error.max():.2f} rad away from its command")

    def on_horizon(self, horizon: ActionChunk, now: float) -> None:
        if (
            self._interpolator is None
            or self._stop_reason
            or self.status(now).waiting_for
            or horizon.stop_epoch != self._stop_epoch
            or horizon.stamp <= self._horizon_stamp
        ):
            return
        if not len(horizon.actions):
            self._horizon_heard = None
            self._interpolator.brake()
        elif fault := self._fault_in(horizon, self._interpolator, now):
            self.stop(f"a horizon on {topics.HORIZON} {fault}")
            return
        elif horizon.times[-1] <= self._clock.now(now):
            return  # too late to use
        else:
            self._horizon_heard = now
            self._interpolator.follow(horizon.times, horizon.actions[:, :-1])
            due = int(np.searchsorted(horizon.times, self._clock.now(now), side="right"))
            width = horizon.actions[max(due - 1, 0), -1]
            self.gripper_width = float(np.clip(width, 0, self.profile.hand.max_width))
            force = (
                horizon.grip_force_n if horizon.grip_force_n > 0 else self._parameters.grip_force_n
            )
            self.grip_force_n = float(np.clip(force, *GRIP_FORCE_BOUNDS_N))
        if abs(horizon.stamp - self._clock.now(now)) < 1:
            self._horizon_stamp = horizon.stamp

    def stop(self, reason: str) -> None:
        """Brake, and stay stopped until `resume`. The first reason is kept."""
        if not self._stop_reason:
            self._stop_epoch, self._stop_reason = self._stop_epoch + 1, reason
        self._horizon_heard = None
        if self._interpolator:
            self._interpolator.brake()

    def resume(self) -> str:
        """Accept new work again. Returns why not, or nothing."""
        if self._stop_reason and self._interpolator and self._arm:
            if self.moving:
                return "the arm is still braking"
            error = np.abs(self._arm.positions - self._interpolator.positions).max()
            if error > self._parameters.tracking_error_rad / 2:
                self._interpolator = Interpolator(self._limits, self._arm.positions)
        self._stop_reason = ""
        return ""

    def tick(self, now: float) -> list[float] | None:
        """The next 1 ms command; none until the arm's position is known."""
        if self._interpolator is None:
            return None
        if self._horizon_heard is not None:
            limit = self._parameters.watchdog_s
            if now - self._arm_heard > limit:
                self.stop(f"watchdog: nothing on {topics.JOINT_STATES} for {limit} s")
            elif now - self._horizon_heard > limit:
                self.stop(f"watchdog: nothing usable on {topics.HORIZON} for {limit} s")
        return self._interpolator.tick(self._clock.now(now))

    def _stop_if_active(self, reason: str) -> None:
        if self._horizon_heard is not None:
            self.stop(reason)

    def _fault_in(self, horizon: ActionChunk, interpolator: Interpolator, now: float) -> str:
        actions, columns = horizon.actions, len(self.profile.joints) + 1
        if actions.ndim != 2 or actions.shape[1] != columns or len(actions) < 2:
            return f"is not two or more rows of {columns} values"
        if not (np.isfinite(actions).all() and np.isfinite(horizon.times).all()):
            return "holds a value that is not a number"
        if horizon.period < 1e-4:
            return "has no positive period"
        if horizon.stamp > self._clock.now(now) + 1:
            return "is stamped in the future of the arm's clock"
        nearest = np.abs(actions[:, :-1] - interpolator.positions).max(axis=1).min()
        if nearest > LARGEST_JUMP_RAD:
            return f"jumps {nearest:.2f} rad from where the arm is"
        return ""
