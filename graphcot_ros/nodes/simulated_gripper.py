"""The simulated gripper's action server, with the habits of the driver that it stands in for."""

from typing import Any

import numpy as np
from rclpy.action import ActionServer, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.nodes.drivers import (
    franka_interface,
    gripper_action_type,
    move_action_name,
)
from graphcot_ros.nodes.runtime import Waits
from graphcot_ros.sim.world import World

DEFAULT_FORCE_N = 30.0
REACHED_M = 0.005
SETTLED_S = 0.15


class SimulatedGripper:
    def __init__(
        self,
        node: Node,
        parameters: SimulatorParameters,
        world: World,
        faults: list[str],
        waits: Waits,
    ) -> None:
        self._world, self._faults, self._waits = world, faults, waits
        self._kind, self._newest = parameters.gripper_kind, object()
        self._type, group = gripper_action_type(self._kind), ReentrantCallbackGroup()
        name = parameters.gripper_action
        self._servers = [
            ActionServer(
                node,
                self._type,
                name,
                self._command,
                callback_group=group,
                goal_callback=self._screen,
            )
        ]
        if self._kind == "franka":
            move = franka_interface("action", "Move")
            self._servers.append(
                ActionServer(node, move, move_action_name(name), self._move, callback_group=group)
            )

    def _screen(self, goal: Any) -> GoalResponse:
        positions, ends = (
            np.atleast_1d(goal.command.position),
            self._world.profile.gripper.positions,
        )
        if len(positions) == 1 and min(ends) <= positions[0] <= max(ends):
            return GoalResponse.ACCEPT
        self._faults.append("the gripper's goal is not one position within its range")
        return GoalResponse.REJECT

    async def _command(self, handle: ServerGoalHandle) -> Any:
        command, gripper = handle.request.command, self._world.profile.gripper
        width = gripper.width(np.atleast_1d(command.position)[0])
        force = next(iter(command.effort), 0) if self._kind == "parallel" else command.max_effort
        grasps = self._kind == "franka" and width < self._world.arm_state().gripper_width
        found = await self._travel(0.0 if grasps else width, force or DEFAULT_FORCE_N)
        reached = abs(found - width) < REACHED_M
        # Stalling on an object aborts the goal, and the fingers go on pressing.
        (handle.succeed if reached else handle.abort)()
        result = self._type.Result(reached_goal=reached, stalled=not reached)
        if self._kind == "parallel":
            result.state.position = [gripper.position(found)]
        else:
            result.position = found if self._kind == "franka" else gripper.position(found)
        return result

    async def _move(self, handle: ServerGoalHandle) -> Any:
        width = handle.request.width
        reached = abs(await self._travel(width, DEFAULT_FORCE_N) - width) < REACHED_M
        (handle.succeed if reached else handle.abort)()
        return franka_interface("action", "Move").Result(success=reached)

    async def _travel(self, width: float, force: float) -> float:
        """Returns the width at which the fingers have stopped, or another goal has taken over."""
        world, before = self._world, -1.0
        self._newest = mine = object()
        world.command_gripper(width, force)
        while self._newest is mine and abs(world.arm_state().gripper_width - before) > 2e-4:
            before, until = world.arm_state().gripper_width, world.time + SETTLED_S
            await self._waits.until(lambda until=until: world.time > until)  # type: ignore[misc]
        return world.arm_state().gripper_width
