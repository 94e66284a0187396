"""MuJoCo behind the topics of a real arm and camera."""

import contextlib
import os
import queue
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from geometry_msgs.msg import WrenchStamped
from rcl_interfaces.msg import Log
from rclpy.callback_groups import ReentrantCallbackGroup
from std_msgs.msg import Float64MultiArray
from std_srvs.srv import Trigger
from trajectory_msgs.msg import JointTrajectory

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.messages.cdr import encode, new
from graphcot_ros.messages.drivers import (
    trajectory_of,
)
from graphcot_ros.messages.geometry import (
    header_message,
    xyz,
)
from graphcot_ros.nodes.arm_output import TF_PERIOD_S, ArmOutput
from graphcot_ros.nodes.camera_output import CameraOutput
from graphcot_ros.nodes.drivers import franka_interface, franka_log_message
from graphcot_ros.nodes.polling import Polled
from graphcot_ros.nodes.runtime import LATCHED, StageNode, Waits, run_node
from graphcot_ros.nodes.simulated_gripper import SimulatedGripper
from graphcot_ros.sim.domains import claim_domain
from graphcot_ros.sim.model import TIMESTEP_S
from graphcot_ros.sim.plant import Plant
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import SNAPSHOT_PERIOD_S
from graphcot_ros.sim.viewer import Viewer
from graphcot_ros.sim.world import JOINT_STATE_PERIOD_S

STEPS_PER_WAKE = 2
WRENCH_PERIOD_S = 0.04
LONGEST_CATCH_UP_S = 0.2
POLL_S = 0.1


class SimulatorNode(StageNode[SimulatorParameters]):
    NAME = "simulator"

    def __init__(self) -> None:
        super().__init__(SimulatorParameters)
        self._claim = claim_domain(self.context.get_domain_id())
        parameters = self.parameters
        self._plant = Plant(parameters, make_scene(parameters.scene, parameters.seed))
        self._world = self._plant.world
        self._poses: queue.Queue[tuple[float, Array]] = queue.Queue(maxsize=1)
        self._errands: queue.SimpleQueue[Callable[[], None]] = (
            queue.SimpleQueue()
        )  # for the physics
        self._waits = Waits(self)
        self._output = ArmOutput(self, parameters, self._world)
        self._log, self._logged = self.create_publisher(Log, "/rosout", LATCHED), ""
        self._wrench = parameters.wrench_topic and self.create_publisher(
            WrenchStamped, parameters.wrench_topic, 10
        )
        self._franka = parameters.franka_state_topic and self.create_publisher(
            franka_interface("msg", "FrankaRobotState"), parameters.franka_state_topic, 1
        )
        self._camera = CameraOutput(self, parameters.cameras)
        self._commands = (
            Polled(self, Float64MultiArray, parameters.commands_topic, 2000, reliable=True)
            if self._plant.streams
            else Polled(self, JointTrajectory, parameters.trajectory_topic, 10, reliable=True)
        )
        self._gripper = SimulatedGripper(
            self, parameters, self._world, self._plant.driver.faults, self._waits
        )
        self.create_service(
            Trigger, topics.DISPENSE, self._dispense, callback_group=ReentrantCallbackGroup()
        )
        for name, errand in (
            ("user_stop", self._plant.user_stop),
            ("recover", self._plant.recover),
        ):
            self.create_service(Trigger, f"~/{name}", partial(self._ask, errand))
        self.create_timer(POLL_S, self._waits.poll)
        self.start_thread(self._simulate)
        self.start_thread(self._film)

    def _simulate(self) -> None:
        world, path = self._world, self.parameters.truth_file
        with contextlib.ExitStack() as stack:
            duties: list[tuple[float, Callable[[], None]]] = [
                (JOINT_STATE_PERIOD_S, self._publish_joints),
                (WRENCH_PERIOD_S, self._publish_state),
                (TF_PERIOD_S, self._output.publish_links),
                (1 / self.parameters.camera_hz, self._expose),
            ]
            if path:
                log = stack.enter_context(Path(path).open("w", buffering=1))
                snapshot = self._plant.snapshot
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
            self._take_commands()
            for _ in range(STEPS_PER_WAKE):
                self._plant.step(witnessed)
            for every, duty in duties:
                if wakes % round(every / period) == 0:
                    duty()

    def _take_commands(self) -> None:
        while not self._errands.empty():
            self._errands.get()()
        for message in self._commands.take():
            if self._plant.streams:
                self._plant.driver.on_positions(np.array(message.data))
            else:
                self._plant.driver.on_trajectory(trajectory_of(message))

    def _publish_joints(self) -> None:
        # A fault deactivates a Franka's broadcasters.
        self._output.publish_joints(of_arm=not (self._franka and self._plant.driver.fault))

    def _publish_state(self) -> None:
        if self._wrench:
            header = header_message(self._world.time, self._world.profile.base_frame)
            wrench = new("geometry_msgs/Wrench", force=xyz("Vector3", self._world.exerted_force()))
            self._wrench.publish(
                encode(new("geometry_msgs/WrenchStamped", header=header, wrench=wrench))
            )
        before, self._logged = self._logged, self._plant.driver.fault
        if self._franka and not self._logged:
            state = self._franka.msg_type
            self._franka.publish(state(robot_mode=state.ROBOT_MODE_MOVE))
        elif self._franka and self._logged != before:
            self._log.publish(franka_log_message(self._logged))

    def _ask(self, errand: Callable[[], None], *_: object) -> Trigger.Response:
        self._errands.put(errand)
        return Trigger.Response(success=True)

    def _expose(self) -> None:
        with contextlib.suppress(queue.Full):  # a camera that cannot keep up drops frames
            self._poses.put_nowait((self._world.time, self._world.configuration()))

    def _film(self) -> None:
        os.nice(5)  # of this thread alone
        with contextlib.closing(RgbdRenderer(self._world.model, self._world.scene)) as renderer:
            while not self.ending.is_set():
                with contextlib.suppress(queue.Empty):
                    self._camera.publish(renderer.render(*self._poses.get(timeout=0.2)))

    async def _dispense(self, *_: object) -> Trigger.Response:
        failure = self._world.dispenser.start()
        await self._waits.until(lambda: not self._world.dispenser.is_running)
        return Trigger.Response(success=not failure, message=failure)


if __name__ == "__main__":
    run_node(SimulatorNode)
