"""Sends trajectories or 1 kHz positions, drives the gripper, and offers stop and resume."""

import array
import gc
import sys
import time
from dataclasses import replace
from typing import Any

from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

import graphcot_ros.msg as msg
from graphcot_ros.control.motion import TICK_S
from graphcot_ros.control.stage import Controller
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import ControllerParameters
from graphcot_ros.core.status import CalibrationStatus, ControllerStatus
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.drivers import (
    trajectory_message,
)
from graphcot_ros.messages.motion import (
    chunk_of,
    obstacles_of,
    plain_of,
    status_message,
    subgoal_of,
    tracking_message,
)
from graphcot_ros.nodes.franka import FrankaWatch
from graphcot_ros.nodes.gripper import GripperOutput
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import LATCHED, NEWEST, SENSOR, StageNode, run_node

STEP_PERIOD_S = 0.02
STATUS_PERIOD_S = 0.1
LONGEST_CATCH_UP_S = 0.03
LONGEST_BRAKE_S = 2.0
COMMAND_QUEUE = 2000  # a lost command would be a jump


class ControllerNode(StageNode[ControllerParameters]):
    NAME = "controller"

    def __init__(self) -> None:
        super().__init__(ControllerParameters)
        parameters = self.parameters
        self._controller = Controller(parameters)
        self._streams = parameters.output == "stream"
        self._output = (
            self.create_publisher(Float64MultiArray, parameters.commands_topic, COMMAND_QUEUE)
            if self._streams
            else self.create_publisher(JointTrajectory, parameters.trajectory_topic, NEWEST)
        )
        self._statuses = self.create_publisher(msg.ControllerStatus, topics.CONTROLLER, NEWEST)
        self._tracking = self.create_publisher(msg.Tracking, topics.TRACKING, SENSOR)
        self._published = ControllerStatus(), 0.0
        self._gripper, self._joints = GripperOutput(self, parameters), JointInput(self, parameters)
        self._subgoals = Polled(self, msg.SubGoal, topics.SUBGOAL, reliable=True)
        self._horizons = Polled(self, msg.ActionChunk, topics.HORIZON, 5, reliable=True)
        self._obstacles = Polled(self, msg.Obstacles, topics.OBSTACLES, reliable=True)
        topic = parameters.franka_state_topic
        self._franka = FrankaWatch(self, topic) if topic else None
        self.create_subscription(
            msg.CalibrationStatus, topics.CALIBRATION, self._on_calibration, LATCHED
        )
        self.create_subscription(
            String,
            topics.ROBOT_DESCRIPTION,
            lambda m: self._controller.on_description(m.data),
            LATCHED,
        )
        self.create_service(Trigger, topics.STOP, self._stop)
        self.create_service(Trigger, topics.RESUME, self._resume)
        self.create_timer(STEP_PERIOD_S, self._step)
        # Neither a callback nor a collection of long-lived objects may hold up a tick.
        sys.setswitchinterval(TICK_S / 5)
        gc.freeze()
        if self._streams:
            self.start_thread(self._stream)

    def waiting_for(self) -> str:
        status = self._status()
        return status.waiting_for or status.uncalibrated

    def problem(self) -> str:
        reason = self._status().stop_reason
        return reason and f"stopped ({reason}): call {topics.RESUME} to go on"

    def finish(self) -> None:
        self._controller.stop("the controller is shutting down")
        until = time.monotonic() + LONGEST_BRAKE_S
        while self._controller.is_moving(now := time.monotonic()) and now < until:
            self._drive()
            time.sleep(STEP_PERIOD_S)
        gc.unfreeze()
        super().finish()

    def _status(self) -> ControllerStatus:
        status = self._controller.status(time.monotonic())
        waits = (
            self._joints.lacking,
            status.waiting_for,
            self._franka.waiting_for(time.monotonic()) if self._franka else "",
            f"a controller on {self._output.topic_name}"
            * (not self._output.get_subscription_count()),
            self.parameters.gripper_action * (not self._gripper.is_ready),
        )
        return replace(status, waiting_for=next(filter(None, waits), ""))

    def _step(self) -> None:
        controller, arm = self._controller, self._joints.take()
        now = time.monotonic()
        if self._franka:
            controller.on_driver(self._franka.fault(now))
        if arm:
            controller.on_arm_state(arm, now)
        for message in self._obstacles.take():
            if obstacles := obstacles_of(message):
                controller.on_obstacles(obstacles, now)
        for message in self._subgoals.take():
            controller.on_subgoal(subgoal_of(message), now)
        for message in self._horizons.take():
            controller.on_horizon(chunk_of(message), now)
        self._drive()
        if controller.gripper_width is not None and controller.arm:
            self._gripper.serve(controller.gripped_for, controller.arm.gripper_width)
            self._gripper.command(
                controller.gripper_width, controller.grip_force_n, controller.arm.gripper_width, now
            )
        if (
            controller.status(now) != self._published[0]
            or now > self._published[1] + STATUS_PERIOD_S
        ):
            self._publish_status()
        if arm and controller.commanded:
            self._tracking.publish(encode(tracking_message(controller.commanded, arm)))

    def _drive(self) -> None:
        controller = self._controller
        if proposal := controller.propose(time.monotonic()):
            # Built first, so that nothing slow comes between the deadline and the sending.
            message = not self._streams and encode(
                trajectory_message(proposal.motion, controller.profile)
            )
            if controller.commit(proposal, time.monotonic()) and message:
                self._output.publish(message)

    def _publish_status(self) -> None:
        self._published = self._controller.status(now := time.monotonic()), now
        self._statuses.publish(encode(status_message(self._status())))

    def _on_calibration(self, message: msg.CalibrationStatus) -> None:
        self._controller.on_calibration(plain_of(CalibrationStatus, message), time.monotonic())

    def _stop(self, *_: Any) -> Trigger.Response:
        self._controller.stop(f"{topics.STOP} was called")
        self._drive()
        self._publish_status()
        return Trigger.Response(success=True, message=f"Stopping. Call {topics.RESUME} to go on.")

    def _resume(self, *_: Any) -> Trigger.Response:
        obstacle = self._controller.resume(time.monotonic())
        self._publish_status()
        message = f"Not resumed: {obstacle}." if obstacle else "Ready for a new instruction."
        return Trigger.Response(success=not obstacle, message=message)

    def _stream(self) -> None:
        """Sleeping to absolute deadlines takes a fraction of the CPU that an rclpy timer does."""
        message, deadline = Float64MultiArray(), time.monotonic()
        while not self.ending.is_set():
            deadline += TICK_S
            late = time.monotonic() - deadline
            if late < 0:
                time.sleep(-late)
            elif late > LONGEST_CATCH_UP_S:
                deadline += late  # go on from here; the interpolator closes the gap within limits
            if (command := self._controller.tick(deadline)) is not None:
                message.data = array.array("d", command.tobytes())
                self._output.publish(message)


if __name__ == "__main__":
    run_node(ControllerNode)
