"""Publishes the camera's transform from a calibration file."""

from dataclasses import asdict

from tf2_msgs.msg import TFMessage

import graphcot_ros.msg as msg
from graphcot_ros.calibration.stage import load_camera_transform
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.nodes.messages.geometry import tf_message
from graphcot_ros.nodes.runtime import LATCHED, StageNode, run_node


class CalibrationNode(StageNode[CalibrationParameters]):
    NAME = "calibration"

    def __init__(self) -> None:
        super().__init__(CalibrationParameters)
        transform, status = load_camera_transform(self.parameters)
        self.create_publisher(TFMessage, "/tf_static", LATCHED).publish(tf_message([transform]))
        statuses = self.create_publisher(msg.CalibrationStatus, topics.CALIBRATION, LATCHED)
        statuses.publish(msg.CalibrationStatus(**asdict(status)))


if __name__ == "__main__":
    run_node(CalibrationNode)
