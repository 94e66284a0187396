"""MuJoCo behind the topics of a real arm and camera."""

import contextlib
import os
import queue
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from control_msgs.action import GripperCommand
from geometry_msgs.msg import Vector3, Wrench, WrenchStamped
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.nodes.messages.camera import frame_messages
from graphcot_ros.nodes.messages.geometry import header_message, tf_message, time_message, xyz
from graphcot_ros.nodes.messages.sensors import joint_state_message
from graphcot_ros.nodes.runtime import LATCHED, StageNode, run_node
from graphcot_ros.robot.description import urdf_text
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.domains import claim_domain
from graphcot_ros.sim.model import TIMESTEP_S
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import SNAPSHOT_PERIOD_S, Witness
from graphcot_ros.sim.viewer import Viewer
from graphcot_ros.sim.world import JOINT_STATE_PERIOD_S, World

STEPS_PER_WAKE = 2
TF_PERIOD_S = WRENCH_PERIOD_S = 0.04
CLOCK_PERIOD_S = 0.04
LONGEST_CATCH_UP_S = 0.2
POLL_S = 0.1


class SimulatorNode(StageNode[SimulatorParameters]):
    NAME = "simulator"

    def __init__(self) -> None:
        super().__init__(SimulatorParameters)
        self._claim = claim_domain(self.context.get_domain_id())
        profile = load_profile(self.parameters.robot)
        self._world = World(profile, make_scene(self.parameters.scene, self.parameters.seed))
        self._witness = Witness(self._world)
        self._poses: queue.Queue[tuple[float, Array]] = queue.Queue(maxsize=1)
        self._waits: list[Future] = []
        self._gripper_goal: ServerGoalHandle | None = None
        self._joints = self.create_publisher(JointState, topics.JOINT_STATES, 10)
        self._wrench = self.create_publisher(WrenchStamped, topics.WRENCH, 10)
        self._tf = self.create_publisher(TFMessage, "/tf", 100)
        self._sim_clock = self.create_publisher(Clock, "/clock", 10)
        self._camera = (
            self.create_publisher(Image, topics.camera_topic(topics.COLOR), 2),
            self.create_publisher(Image, topics.camera_topic(topics.DEPTH), 2),
            self.create_publisher(CameraInfo, topics.camera_topic(topics.CAMERA_INFO), 2),
        )
        self.create_publisher(TFMessage, "/tf_static", LATCHED).publish(
            tf_message(self._world.static_transforms)
        )
        description = String(data=urdf_text(profile))
        self.create_publisher(String, "/robot_description", LATCHED).publish(description)
        # An executor would spend a quarter of a core on 1 kHz, so the physics loop polls instead.
        self._drive = Node(
            "simulated_drive",
            namespace=self.get_namespace(),
            use_global_arguments=False,
            start_parameter_services=False,
        )
        self._commands = self._drive.create_subscription(
            Float64MultiArray, topics.ARM_COMMANDS, lambda _: None, 2000
        )
        group = ReentrantCallbackGroup()
        self._gripper = ActionServer(
            self, GripperCommand, topics.GRIPPER_ACTION, self._move_gripper, callback_group=group
        )
        self.create_service(Trigger, topics.DISPENSE, self._dispense, callback_group=group)
        self.create_timer(POLL_S, self._wake_waiting)
        self.start_thread(self._simulate)
        self.start_thread(self._film)

    def _simulate(self) -> None:
        world, path = self._world, self.parameters.truth_file
        with contextlib.ExitStack() as stack:
            duties: list[tuple[float, Callable[[], None]]] = [
                (JOINT_STATE_PERIOD_S, self._publish_joints),
                (WRENCH_PERIOD_S, self._publish_wrench),
                (TF_PERIOD_S, lambda: self._tf.publish(tf_message(world.link_transforms()))),
                (
                    CLOCK_PERIOD_S,
                    lambda: self._sim_clock.publish(Clock(clock=time_message(world.time))),
                ),
                (1 / self.parameters.camera_hz, self._expose),
            ]
            if path:
                log = stack.enter_context(Path(path).open("w", buffering=1))
                snapshot = self._witness.snapshot
                duties.append((SNAPSHOT_PERIOD_S, lambda: print(snapshot().to_json(), file=log)))
            if self.parameters.viewer:
                viewer = stack.enter_context(contextlib.closing(Viewer(world)))
                duties.append((JOINT_STATE_PERIOD_S, viewer.show))
            self._run_in_real_time(duties, witnessed=bool(path))

    def _run_in_real_time(
        self, duties: list[tuple[float, Callable[[], None]]], witnessed: bool
    ) -> None:
        period = STEPS_PER_WAKE * TIMESTEP_S
        deadline, wakes = time.monotonic(), 0
        while not self.ending.is_set():
            deadline, wakes = (
                max(deadline + period, time.monotonic() - LONGEST_CATCH_UP_S),
                wakes + 1,
            )
            time.sleep(max(deadline - time.monotonic(), 0))
            self._take_commands(witnessed)
            for _ in range(STEPS_PER_WAKE):
                self._world.step()
                if witnessed:
                    self._witness.watch()
            for every, duty in duties:
                if wakes % round(every / period) == 0:
                    duty()

    def _take_commands(self, witnessed: bool) -> None:
        command = None
        with self._commands.handle:
            while taken := self._commands.handle.take_message(Float64MultiArray, False):
                if len(taken[0].data) == len(self._world.profile.joints):
                    command = taken[0].data
                    if witnessed:
                        self._witness.commands.add(command)
        if command is not None and np.isfinite(command).all():
            self._world.command_arm(command)

    def _publish_joints(self) -> None:
        self._joints.publish(joint_state_message(self._world.arm_state(), self._world.profile))

    def _publish_wrench(self) -> None:
        header = header_message(self._world.time, self._world.profile.base_frame)
        wrench = Wrench(force=Vector3(**xyz(self._world.exerted_force())))
        self._wrench.publish(WrenchStamped(header=header, wrench=wrench))

    def _expose(self) -> None:
        with contextlib.suppress(queue.Full):  # a camera that cannot keep up drops frames
            self._poses.put_nowait((self._world.time, self._world.data.qpos.copy()))

    def _film(self) -> None:
        os.nice(5)  # of this thread alone
        with contextlib.closing(RgbdRenderer(self._world.model, self.parameters.seed)) as renderer:
            while not self.ending.is_set():
                with contextlib.suppress(queue.Empty):
                    frame = renderer.render(*self._poses.get(timeout=0.2))
                    for publisher, message in zip(self._camera, frame_messages(frame), strict=True):
                        publisher.publish(message)

    async def _move_gripper(self, handle: ServerGoalHandle) -> GripperCommand.Result:
        """Positions are per finger. The fingers keep pressing after the goal has ended."""
        command, fingers = handle.request.command, len(self._world.profile.finger_joints)
        self._gripper_goal = handle
        self._world.command_gripper(command.position * fingers, command.max_effort or 30.0)
        positions: list[float] = []
        while self._gripper_goal is handle and (
            len(positions) < 3 or np.ptp(positions[-2:]) > 1e-4
        ):
            await self._next_poll()
            positions.append(self._world.arm_state().gripper_width / fingers)
        position = self._world.arm_state().gripper_width / fingers
        reached = abs(position - command.position) < 0.002
        if self._gripper_goal is handle:
            handle.succeed()
        else:
            handle.abort()
        return GripperCommand.Result(position=position, reached_goal=reached, stalled=not reached)

    async def _dispense(self, *_: object) -> Trigger.Response:
        failure = self._world.dispenser.start()
        while self._world.dispenser.is_running:
            await self._next_poll()
        return Trigger.Response(success=not failure, message=failure)

    async def _next_poll(self) -> None:
        self._waits.append(Future(executor=self.executor))
        await self._waits[-1]

    def _wake_waiting(self) -> None:
        while self._waits:
            self._waits.pop().set_result(None)


if __name__ == "__main__":
    run_node(SimulatorNode)
