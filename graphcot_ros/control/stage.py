"""The controller stage. Whatever the policy sends, limits, guard, watchdog and stop hold here."""

import numpy as np

from graphcot_ros.control.drive import Drive, Proposal
from graphcot_ros.control.faults import Strain, horizon_fault
from graphcot_ros.control.guard import Guard
from graphcot_ros.control.interpolator import Interpolator, reference_of
from graphcot_ros.control.motion import KNOT_TICKS, Motion
from graphcot_ros.control.trim import Trim
from graphcot_ros.core import topics
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.obstacles import Obstacles
from graphcot_ros.core.parameters import GRIP_FORCE_BOUNDS_N, ControllerParameters
from graphcot_ros.core.status import CalibrationStatus, ControllerStatus, Hold
from graphcot_ros.core.subgoal import CALIBRATE, IDLE, KEEP_GRIP, SubGoal
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import load_profile

PLAN_PERIOD_S = 0.05
PATIENCE_S = 0.25  # a silence that brakes the arm; it goes on if that ends before the watchdog's
CALIBRATION_SILENCE_S = 3.0
OLDEST_OBSTACLES_S = 1.0  # by their stamp, when they come
UNATTENDED_S = 2.0  # at rest for this long, the arm's controller may have been restarted
_UNHEARD = CalibrationStatus(False, f"nothing on {topics.CALIBRATION}")
TWO_CLOCKS_S = 3.0
SLOWEST_CLOCK = 0.25  # of real time, for a simulator on a busy machine
_TWO_CLOCKS = "the joint states are on two clocks: a bag or a second driver may be publishing"
DISPLACED_RAD = 0.04  # more than sag: someone else has moved the arm


class Controller:
    """`now` is always local monotonic time. After any input, call `propose` and `commit`."""

    def __init__(self, parameters: ControllerParameters) -> None:
        self.profile = load_profile(parameters.robot)
        self.gripper_width: float | None = None  # wanted; a stop never changes it
        self.gripped_for = 0  # the sub-goal that last said so
        self.grip_force_n = parameters.grip_force_n
        self.arm: ArmState | None = None
        self.commanded: ArmState | None = None  # for the time of `arm`
        self._parameters, self._clock = parameters, ArmClock(parameters.steady_clock)
        self._interpolator = Interpolator(joint_limits(self.profile), parameters.speed)
        self._guard, self._strain = Guard(self.profile), Strain(self.profile.joints)
        self._trim = Trim()
        self._drive: Drive | None = None
        self._calibration, self._calibration_heard = _UNHEARD, -np.inf
        self._joints = parameters.joint_topics
        self._described = self._foreign_description = False
        self._patience = dict.fromkeys((self._joints, topics.HORIZON, topics.SUBGOAL), PATIENCE_S)
        self._patience[topics.OBSTACLES] = parameters.obstacle_timeout_s
        if not parameters.steady_clock:
            self._patience = {topic: each / SLOWEST_CLOCK for topic, each in self._patience.items()}
        self._busy_at, self._jumps = -np.inf, (-np.inf, -np.inf)  # the clock's last two
        self._heard = dict.fromkeys(self._patience, -np.inf)
        self._subgoal, self._pursued = SubGoal(0), set[int]()  # the ids since it was last idle
        self._origin = self.profile.home  # where the sub-goal began
        self._horizon: ActionChunk | None = None
        self._newest_stamp = self._planned_at = -np.inf
        self._owed = False  # a word from the policy
        self._braking = self._must_start_afresh = False
        self._stop_epoch, self._stop_reason, self._driver_fault = 0, "", ""
        self._hold = Hold()

    def is_moving(self, now: float) -> bool:
        return self._drive is not None and self._drive.is_moving(now)

    def status(self, now: float) -> ControllerStatus:
        calibration, limits = self._calibration, self._interpolator.limits
        waiting_for = ""
        if self.arm is None or now - self._heard[self._joints] > self._parameters.watchdog_s:
            waiting_for = self._joints
        elif (
            beyond := np.abs(
                self.arm.positions - self.arm.positions.clip(limits.lower, limits.upper)
            )
        ).max() > 0.01:
            waiting_for = f"{self.profile.joints[beyond.argmax()]} to be jogged within its limits"
        elif self._foreign_description:
            waiting_for = f"this arm's joints on {topics.ROBOT_DESCRIPTION}"
        uncalibrated = "" if calibration.valid else f"a valid calibration ({calibration.message})"
        return ControllerStatus(
            self._stop_epoch,
            self._stop_reason,
            waiting_for,
            uncalibrated,
            calibration.checking,
            self._hold,
        )

    def on_description(self, urdf: str) -> None:
        """The robot's own limits hold too."""
        try:
            limits = joint_limits(self.profile).narrowed(joint_limits(self.profile, urdf))
        except BadInputError:  # such as a camera's own
            self._foreign_description = not self._described
            return
        self._interpolator = Interpolator(limits, self._parameters.speed)
        self._foreign_description, self._described = False, True

    def on_calibration(self, calibration: CalibrationStatus, now: float) -> None:
        self._calibration, self._calibration_heard = calibration, now
        if self._horizon and not self._is_permitted:
            self.stop(f"the calibration is not valid: {calibration.message}")

    def on_obstacles(self, obstacles: Obstacles, now: float) -> None:
        self._guard.on_obstacles(obstacles)
        self._planned_at = -np.inf
        if self._drive and self._clock.now(now) - obstacles.stamp < OLDEST_OBSTACLES_S:
            self._heard[topics.OBSTACLES] = now

    def on_driver(self, fault: str) -> None:
        """What the arm's own driver says is wrong, such as a reflex; nothing once it is well."""
        if fault and not self._driver_fault:
            self.stop(fault)
            self._stop_reason, self._must_start_afresh = fault, True  # the cause of any other
        self._driver_fault = fault

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        self.arm, self._heard[self._joints] = arm, now
        streams = self._parameters.output == "stream"
        if self._clock.observe(arm.stamp, now):
            self._newest_stamp, self._jumps = -np.inf, (self._jumps[1], now)
            if self._has_two_clocks(now):
                self.stop(_TWO_CLOCKS)
            elif self._horizon:
                self.stop("the arm's clock jumped")
            self._drive = self._drive if streams else None
        if self._drive is None:
            self._drive = Drive(self._clock, streams, arm.positions, now)
        wanted = self._drive.commanded(arm.stamp)
        width = arm.gripper_width if self.gripper_width is None else self.gripper_width
        self.commanded = ArmState(arm.stamp, wanted, 0 * wanted, width)
        error = np.abs(arm.positions - wanted)
        if self._pursued or self.is_moving(now):
            self._busy_at = now
        elif now - self._busy_at > UNATTENDED_S:
            self._drive.let_go()
        displaced = error.max() > DISPLACED_RAD
        if not self._drive.in_charge:
            # Short of that, the old command stays: starting from each sag would add them up.
            if displaced or not self._drive.has_commanded:
                self._start_afresh(arm, now)
        elif displaced and arm.at_rest and not (streams or self._horizon or self.is_moving(now)):
            self._start_afresh(arm, now)
        elif error.max() > self._parameters.tracking_error_rad:
            joint = self.profile.joints[error.argmax()]
            self.stop(f"{joint} is {error.max():.2f} rad away from its command")
        if strain := self._strain.fault(arm.efforts, self._interpolator.limits.effort, arm.stamp):
            self.stop(strain)

    def on_subgoal(self, subgoal: SubGoal, now: float) -> None:
        self._heard[topics.SUBGOAL] = now
        if subgoal.skill == IDLE or subgoal.stop_epoch != self._stop_epoch or self._stop_reason:
            self._rest()
        elif subgoal.id != self._subgoal.id and self.arm:
            self._pursued.add(subgoal.id)
            self._origin, self._hold, self._owed = self.arm.positions, Hold(), True
        elif subgoal.id != self._subgoal.id:
            return
        self._subgoal = subgoal

    def on_horizon(self, horizon: ActionChunk, now: float) -> None:
        time = self._clock.now(now)
        if not len(horizon.actions):
            self._heard[topics.HORIZON], self._owed = now, bool(self._pursued)
            self._braking, self._horizon = self._braking or self._horizon is not None, None
        elif self._drive is None or horizon.stamp < self._newest_stamp:
            return
        elif horizon.subgoal_id not in self._pursued or horizon.stop_epoch != self._stop_epoch:
            self._heard[topics.HORIZON] = now
        elif fault := horizon_fault(horizon, self._drive.commanded(time), time):
            self.stop(f"a horizon on {topics.HORIZON} {fault}")
        else:
            self._heard[topics.HORIZON], self._newest_stamp = now, horizon.stamp
            self._horizon, self._planned_at = horizon, -np.inf

    def stop(self, reason: str) -> None:
        """Brake, and stay stopped until `resume`. The first reason is kept."""
        if not self._stop_reason:
            self._stop_epoch, self._stop_reason = self._stop_epoch + 1, reason
        self._owed = False
        self._rest()

    def resume(self, now: float) -> str:
        """Accept new work again, from where the arm is. Returns why not, or nothing."""
        if self._driver_fault:
            return self._driver_fault
        if self._has_two_clocks(now):
            return _TWO_CLOCKS
        if self._stop_reason and self._drive and self.arm:
            if self.is_moving(now):
                return "the arm is still braking"
            error = np.abs(self.arm.positions - self._drive.motion.knots[-1, 0]).max()
            if error > DISPLACED_RAD or self._must_start_afresh:
                self._start_afresh(self.arm, now)
            self._drive.let_go()
        self._stop_reason, self._must_start_afresh = "", False
        return ""

    def propose(self, now: float) -> Proposal | None:
        """A change to the motion, if one is due. The slow part: it plans and checks."""
        drive, arm = self._drive, self.arm
        if drive is None or arm is None:
            return None
        self._watch(now)
        if self._pursued and (drive.is_gliding(now) or not drive.in_charge):
            self._pause(Hold(self._subgoal.id, "taking over from the arm's controller"))
            self._braking = False
            return None if drive.in_charge else drive.taking_over(now)
        if self._horizon and now - self._planned_at >= PLAN_PERIOD_S:
            self._planned_at = now
            if proposal := self._follow(self._horizon, drive, arm, now):
                return proposal
        if self._braking and not (self._horizon or drive.is_gliding(now)):
            splice = drive.next_splice(now, at_once=True)
            if motion := self._interpolator.braking(drive.motion, splice):
                return Proposal(motion, splice)
            self._braking = drive.is_moving(now)
        return None

    def commit(self, proposal: Proposal, now: float) -> Motion | None:
        """`now` is read afresh. Returns the motion, to be sent at once if it is a trajectory."""
        if not (self._drive and self._drive.commit(proposal, now)):
            return None
        self._braking = False
        return proposal.motion

    def tick(self, due: float) -> Array | None:
        """The next command of a stream. A stopped arm gets none: it may be guided elsewhere."""
        drive = self._drive
        if drive is None:
            return None
        silent = self._stop_reason and drive.cursor(due) > drive.motion.end + KNOT_TICKS
        command = drive.tick(due)
        return None if silent else command

    @property
    def _is_permitted(self) -> bool:
        calibration = self._calibration
        return calibration.valid or (calibration.checking and self._subgoal.skill == CALIBRATE)

    def _has_two_clocks(self, now: float) -> bool:
        return now - self._jumps[0] < TWO_CLOCKS_S

    def _start_afresh(self, arm: ArmState, now: float) -> None:
        self._drive = Drive(self._clock, self._parameters.output == "stream", arm.positions, now)
        self._trim = Trim()

    def _rest(self) -> None:
        self._braking |= self._horizon is not None
        self._horizon, self._pursued = None, set()

    def _pause(self, hold: Hold) -> None:
        """Give up the sub-goal. The planner may send another, planned from where the arm rests."""
        self._hold = hold
        self._rest()

    def _watch(self, now: float) -> None:
        limit = self._parameters.watchdog_s
        if now - self._calibration_heard > CALIBRATION_SILENCE_S:
            self.on_calibration(_UNHEARD, now)
        for topic, patience in self._patience.items():
            silence = now - self._heard[topic]
            if silence > limit and self._owed and topic in (self._joints, topics.HORIZON):
                self.stop(f"watchdog: nothing usable on {topic} for {limit} s")
            elif silence > patience and self._pursued:
                self._pause(Hold(self._subgoal.id, f"nothing new on {topic}"))
        if self._pursued and not self._is_permitted:
            self._pause(Hold(self._subgoal.id, self.status(now).uncalibrated))

    def _follow(
        self, horizon: ActionChunk, drive: Drive, arm: ArmState, now: float
    ) -> Proposal | None:
        splice, time, wanted = drive.next_splice(now), self._clock.now(now), reference_of(horizon)
        if horizon.times[-1] < time:
            age = time - horizon.stamp
            self.stop(f"the chunks on {topics.HORIZON} ran dry: the newest is {age:.2f} s old")
            return None
        offset = self._trim.update(wanted, arm)
        motion = self._interpolator.following(
            drive.motion, splice, drive.time_of(splice), lambda at: wanted(at) + offset
        )
        if motion:
            path = motion.knots[(splice - motion.start) // KNOT_TICKS :, 0] - offset
            beyond = horizon.actions[horizon.times > time, :-1]
            if hold := self._guard.objection(
                self._subgoal, arm.gripper_width, self._origin, path, beyond
            ):
                self._pause(hold)
                return None
        if self._subgoal.gripper_width != KEEP_GRIP and horizon.subgoal_id == self._subgoal.id:
            due = max(int(np.searchsorted(horizon.times, time, side="right")) - 1, 0)
            self.gripped_for = horizon.subgoal_id
            widest = self.profile.hand.max_width
            if self._subgoal.gripper_width == 0:  # no policy opens fingers that are to hold
                widest = arm.gripper_width if self.gripper_width is None else self.gripper_width
            self.gripper_width = float(np.clip(horizon.actions[due, -1], 0, widest))
            force = (
                horizon.grip_force_n if horizon.grip_force_n > 0 else self._parameters.grip_force_n
            )
            self.grip_force_n = float(np.clip(force, *GRIP_FORCE_BOUNDS_N))
        return Proposal(motion, splice) if motion else None
