"""Tells from franka_ros2's state and log whether the arm may be commanded, and if not, why."""

import math

from rcl_interfaces.msg import Log
from rclpy.node import Node

from graphcot_ros.nodes.drivers import FRANKA_LOGGER, franka_fault_of, franka_interface
from graphcot_ros.nodes.polling import Polled

SILENCE_S = 0.5


class FrankaWatch:
    """A reflex deactivates the broadcaster at once, so only the log has its name."""

    def __init__(self, node: Node, topic: str) -> None:
        self._topic, self._fault = topic, ""
        self._states = Polled(node, franka_interface("msg", "FrankaRobotState"), topic)
        self._log = Polled(node, Log, "/rosout", depth=100)
        self._heard = self._logged_at = -math.inf

    def waiting_for(self, now: float) -> str:
        return self._topic * (now - self._heard > SILENCE_S)

    def fault(self, now: float) -> str:
        for entry in self._log.take():
            if entry.name == FRANKA_LOGGER and entry.msg.startswith("libfranka: "):
                said = entry.msg.removeprefix("libfranka: ").partition("\n")[0]
                self._fault, self._logged_at = f"the arm reports: {said}", now
        for state in self._states.take():
            self._heard = now
            if now - self._logged_at > SILENCE_S:  # or it may be from before the fault
                self._fault = franka_fault_of(state)
        return self._fault
