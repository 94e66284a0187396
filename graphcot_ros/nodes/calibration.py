"""Publishes the camera's transform and the gate on motion, and runs the hand-eye check."""

import os
import time
from typing import Any

from geometry_msgs.msg import Pose
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

import graphcot_ros.msg as msg
from graphcot_ros.calibration.stage import Calibrator, Visit
from graphcot_ros.core import topics
from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.core.status import CalibrationStatus
from graphcot_ros.messages.calibration import calibration_message
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.geometry import pose_message, tf_message
from graphcot_ros.nodes.camera_input import CameraInput, subscribe_to_tf
from graphcot_ros.nodes.runtime import LATCHED, StageNode, Waits, as_rclpy, run_node
from graphcot_ros.srv import Visit as VisitService

NICENESS = 5
STEP_PERIOD_S = 0.1
WATCH_PERIOD_S = 0.4  # between frames, outside a check
TF_SETTLE_S = 1.0  # for what others have latched on /tf_static to arrive
CAMERA_SILENCE_S = 5.0
HEARTBEAT_S = 0.5


class CalibrationNode(StageNode[CalibrationParameters]):
    NAME = "calibration"

    def __init__(self) -> None:
        os.nice(NICENESS)
        super().__init__(CalibrationParameters)
        self._calibrator = calibrator = Calibrator(self.parameters)
        self._camera = CameraInput(
            self, self.parameters.cameras.split(",")[0].strip(), self.parameters
        )
        subscribe_to_tf(self, calibrator.mounting.hear)
        self._tf = self.create_publisher(TFMessage, topics.TF_STATIC, LATCHED)
        self._statuses = self.create_publisher(msg.CalibrationStatus, topics.CALIBRATION, LATCHED)
        self._planner = self.create_client(VisitService, topics.VISIT)
        self._waits = Waits(self)
        self._status: CalibrationStatus | None = None
        self._published_at = 0.0
        self._transforms_sent, self._looked_at = 0, time.monotonic() + TF_SETTLE_S
        self.create_service(
            Trigger, topics.CHECK_CALIBRATION, self._check, callback_group=ReentrantCallbackGroup()
        )
        self.create_timer(STEP_PERIOD_S, self._step)

    def waiting_for(self) -> str:
        status = self._calibrator.status
        return self._camera.waiting_for() or f"a valid calibration ({status.message})" * (
            not status.valid
        )

    def problem(self) -> str:
        if isinstance(self._camera.trouble, PerceptionError):
            return str(self._camera.trouble)
        return self._calibrator.status.message * self._calibrator.alarm

    def _step(self) -> None:
        calibrator, now = self._calibrator, time.monotonic()
        if now - self._looked_at > WATCH_PERIOD_S or calibrator.status.checking:
            calibrator.reload()
            if self._camera.feed(calibrator.mounting.others, calibrator.on_frame):
                self._looked_at = now
        if now - self._looked_at > CAMERA_SILENCE_S:
            calibrator.abandon_check(f"no frame came ({self._camera.waiting_for()})")
        if len(published := calibrator.mounting.published) > self._transforms_sent:
            self._transforms_sent = len(published)
            self._tf.publish(encode(tf_message(published[-1:])))
        if calibrator.status != self._status or now > self._published_at + HEARTBEAT_S:
            self._status, self._published_at = calibrator.status, now
            self._statuses.publish(encode(calibration_message(calibrator)))
        if calibrator.visit and not self._planner.service_is_ready():
            calibrator.abandon_check(f"no planner offers {topics.VISIT}")
        if calibrator.visit and not calibrator.visit.sent:
            self._send(calibrator.visit)
        self._waits.poll()

    def _send(self, visit: Visit) -> None:
        def finish(call: Future) -> None:
            visit.failure, visit.skipped, visit.done = (
                call.result().failure,
                call.result().skipped,
                True,
            )

        visit.sent = True
        request = VisitService.Request(pose=as_rclpy(Pose, pose_message(visit.pose)))
        self._planner.call_async(request).add_done_callback(finish)

    async def _check(self, *_: Any) -> Trigger.Response:
        calibrator = self._calibrator
        if cause := calibrator.start_check():
            return Trigger.Response(success=False, message=f"Not started: {cause}.")
        await self._waits.until(lambda: not calibrator.status.checking)
        passed = bool(calibrator.verdict and not calibrator.verdict.cause)
        self.get_logger().info(message := f"T{calibrator.outcome[1:]}.")
        return Trigger.Response(success=passed, message=message)


if __name__ == "__main__":
    run_node(CalibrationNode)
