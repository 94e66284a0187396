"""Streams 1 kHz joint commands, drives the gripper, and offers stop and resume."""

import array
import gc
import sys
import threading
import time
from dataclasses import asdict
from typing import Any

from control_msgs.action import GripperCommand
from rclpy.action import ActionClient
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger

import graphcot_ros.msg as msg
from graphcot_ros.control.interpolator import TICK_S
from graphcot_ros.control.stage import Controller
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import ControllerParameters
from graphcot_ros.core.status import CalibrationStatus, ControllerStatus
from graphcot_ros.nodes.messages.motion import chunk_of, plain_of
from graphcot_ros.nodes.messages.sensors import arm_state_of
from graphcot_ros.nodes.runtime import LATCHED, NEWEST, SENSOR, StageNode, run_node

STATUS_PERIOD_S = 0.1
LONGEST_CATCH_UP_S = 0.03
GRIPPER_STEP_M = 0.001
COMMAND_QUEUE = 2000  # a lost command would be a jump


class ControllerNode(StageNode[ControllerParameters]):
    NAME = "controller"

    def __init__(self) -> None:
        super().__init__(ControllerParameters)
        self._controller = Controller(self.parameters)
        self._lock = threading.Lock()
        self._sent_width: float | None = None
        self._commands = self.create_publisher(
            Float64MultiArray, topics.ARM_COMMANDS, COMMAND_QUEUE
        )
        self._statuses = self.create_publisher(msg.ControllerStatus, topics.CONTROLLER, NEWEST)
        self._gripper = ActionClient(self, GripperCommand, topics.GRIPPER_ACTION)
        self.create_subscription(JointState, topics.JOINT_STATES, self._on_joints, SENSOR)
        self.create_subscription(msg.ActionChunk, topics.HORIZON, self._on_horizon, NEWEST)
        self.create_subscription(
            msg.CalibrationStatus, topics.CALIBRATION, self._on_calibration, LATCHED
        )
        self.create_service(Trigger, topics.STOP, self._stop)
        self.create_service(Trigger, topics.RESUME, self._resume)
        self.create_timer(STATUS_PERIOD_S, self._publish_status)
        # Neither a callback nor a collection of long-lived objects may hold up a tick.
        sys.setswitchinterval(TICK_S / 5)
        gc.freeze()
        self.start_thread(self._stream)

    def waiting_for(self) -> str:
        return self._status().waiting_for

    def problem(self) -> str:
        reason = self._status().stop_reason
        return reason and f"stopped ({reason}): call {topics.RESUME} to go on"

    def finish(self) -> None:
        gc.unfreeze()
        super().finish()

    def _status(self) -> ControllerStatus:
        status = self._controller.status(time.monotonic())
        if status.waiting_for or self._gripper.server_is_ready():
            return status
        return ControllerStatus(status.stop_epoch, status.stop_reason, topics.GRIPPER_ACTION)

    def _publish_status(self) -> None:
        self._statuses.publish(msg.ControllerStatus(**asdict(self._status())))

    def _on_joints(self, message: JointState) -> None:
        if arm := arm_state_of(message, self._controller.profile):
            with self._lock:
                self._controller.on_arm_state(arm, time.monotonic())

    def _on_calibration(self, message: msg.CalibrationStatus) -> None:
        with self._lock:
            self._controller.on_calibration(plain_of(CalibrationStatus, message))

    def _on_horizon(self, message: msg.ActionChunk) -> None:
        horizon = chunk_of(message)
        with self._lock:
            self._controller.on_horizon(horizon, time.monotonic())
        width, sent = self._controller.gripper_width, self._sent_width
        if width is not None and (sent is None or abs(width - sent) > GRIPPER_STEP_M):
            goal = GripperCommand.Goal()
            goal.command.position = width / len(self._controller.profile.finger_joints)
            goal.command.max_effort = self._controller.grip_force_n
            # The planner judges a grasp by the fingers' width, so the result is not awaited.
            self._gripper.send_goal_async(goal)
            self._sent_width = width

    def _stop(self, *_: Any) -> Trigger.Response:
        with self._lock:
            self._controller.stop(f"{topics.STOP} was called")
        self._publish_status()
        return Trigger.Response(success=True, message=f"Stopping. Call {topics.RESUME} to go on.")

    def _resume(self, *_: Any) -> Trigger.Response:
        with self._lock:
            obstacle = self._controller.resume()
        self._publish_status()
        message = f"Not resumed: {obstacle}." if obstacle else "Ready for a new instruction."
        return Trigger.Response(success=not obstacle, message=message)

    def _stream(self) -> None:
        """Sleeping to absolute deadlines takes a fraction of the CPU that an rclpy timer does."""
        message, deadline = Float64MultiArray(), time.monotonic()
        while True:
            deadline += TICK_S
            late = time.monotonic() - deadline
            if late < 0:
                time.sleep(-late)
            elif late > LONGEST_CATCH_UP_S:
                deadline += late  # go on from here; the interpolator closes the gap within limits
            with self._lock:
                if self.ending.is_set():
                    self._controller.stop("the controller is shutting down")
                    if not self._controller.moving:
                        return
                command = self._controller.tick(deadline)
            if command:
                message.data = array.array("d", command)
                self._commands.publish(message)


if __name__ == "__main__":
    run_node(ControllerNode)
