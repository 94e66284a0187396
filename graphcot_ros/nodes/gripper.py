"""Drives a gripper through its action. A grasp is judged by the fingers' width, not by the result.

No goal is ever cancelled: that would stop a Franka Hand from holding.
"""

from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node

from graphcot_ros.core.parameters import DriverParameters
from graphcot_ros.nodes.drivers import (
    franka_interface,
    gripper_action_type,
    move_action_name,
)
from graphcot_ros.robot.profile import load_profile

STEP_M = 0.001
FRANKA_SPEED_M_S = 0.1
FRANKA_SPARE_M = 0.0005  # its widest opening varies with homing, and it aborts a goal beyond that
FRANKA_SQUEEZE_M = 0.003  # it calls a grasp good within 5 mm of the goal
SETTLED_S = 0.3


class GripperOutput:
    def __init__(self, node: Node, parameters: DriverParameters) -> None:
        self._gripper, self._kind = load_profile(parameters.robot).gripper, parameters.gripper_kind
        self._type = gripper_action_type(self._kind)
        self._client = ActionClient(node, self._type, parameters.gripper_action)
        self._mover: ActionClient | None = None
        if self._kind == "franka":
            name = move_action_name(parameters.gripper_action)
            self._mover = ActionClient(node, franka_interface("action", "Move"), name)
        self._sent: float | None = None
        self._subgoal_id = 0
        self._still: tuple[float, float] | None = None  # a closing hand's width, and since when

    @property
    def is_ready(self) -> bool:
        return bool(self._client.server_is_ready())

    def serve(self, subgoal_id: int, measured: float) -> None:
        """An opening that the fingers never reached is asked for again, once for each sub-goal."""
        if (
            subgoal_id != self._subgoal_id
            and self._sent
            and abs(self._sent - measured) > 4 * STEP_M
        ):
            self._sent = None
        self._subgoal_id = subgoal_id

    def command(self, width: float, force: float, measured: float, now: float) -> None:
        if (self._sent is None or abs(width - self._sent) > STEP_M) and self.is_ready:
            self._sent, self._still = width, None
            if self._mover and width > 0:
                width = min(width, self._gripper.widths[-1] - FRANKA_SPARE_M)
            if self._mover and 0 < width < measured and self._mover.server_is_ready():
                # Its gripper_action would take any narrowing for a grasp, and close all the way.
                move = franka_interface("action", "Move").Goal(width=width, speed=FRANKA_SPEED_M_S)
                self._mover.send_goal_async(move)
                return
            self._client.send_goal_async(self._goal(width, force))
            self._still = (measured, now + 1) if self._mover and width == 0 else None
        elif self._still and abs(measured - self._still[0]) > STEP_M / 2:
            self._still = measured, now
        elif self._still and now - self._still[1] > SETTLED_S:
            # Closing on something has aborted that goal. One at its real width succeeds, and holds.
            self._still = None
            if measured > 2 * FRANKA_SQUEEZE_M:
                self._client.send_goal_async(self._goal(measured - FRANKA_SQUEEZE_M, force))

    def _goal(self, width: float, force: float) -> Any:
        goal, position = self._type.Goal(), self._gripper.position(width)
        if self._kind == "parallel":
            goal.command.name, goal.command.position = [self._gripper.joint], [position]
            goal.command.effort = [force]
        else:
            goal.command.position, goal.command.max_effort = position, force
        return goal
