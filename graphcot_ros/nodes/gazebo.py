"""The driver of the arm in Gazebo: the topics and the gripper action of a real one."""

from pathlib import Path
from typing import Any

import numpy as np
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from graphcot_ros.control.motion import KNOT_S
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.messages.cdr import decode, encode
from graphcot_ros.messages.drivers import points_message, trajectory_of
from graphcot_ros.messages.geometry import seconds_of
from graphcot_ros.nodes.arm_output import TF_PERIOD_S, ArmOutput
from graphcot_ros.nodes.polling import Polled
from graphcot_ros.nodes.runtime import NEWEST, StageNode, Waits, run_node
from graphcot_ros.nodes.simulated_gripper import SimulatedGripper
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.domains import claim_domain
from graphcot_ros.sim.driver import StrictDriver
from graphcot_ros.sim.gazebo.twin import Twin
from graphcot_ros.sim.gazebo.witness import GazeboWitness
from graphcot_ros.sim.limits import COMMAND_PERIOD_S
from graphcot_ros.sim.model import SERVO_LAG_S
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.world import JOINT_STATE_PERIOD_S

AT_HOME_RAD = 0.002
LONGEST_PLAN_S = 3.0


class GazeboNode(StageNode[SimulatorParameters]):
    NAME = "simulator"

    def __init__(self) -> None:
        super().__init__(SimulatorParameters)
        self._claim = claim_domain(self.context.get_domain_id())
        parameters, profile = self.parameters, load_profile(self.parameters.robot)
        if parameters.output != "trajectory":
            raise BadInputError(
                "Gazebo's clock is not steady enough for a stream: use output:=trajectory."
            )
        self._twin = twin = Twin(profile, make_scene(parameters.scene, parameters.seed))
        self._driver, self._waits = StrictDriver(profile, profile.home), Waits(self)
        self._output = ArmOutput(self, parameters, twin)
        self._gripper = SimulatedGripper(self, parameters, twin, self._driver.faults, self._waits)
        self._states = Polled(self, JointState, topics.GAZEBO_JOINTS)
        self._commands = Polled(
            self, JointTrajectory, parameters.trajectory_topic, 10, reliable=True
        )
        self._arm = self.create_publisher(JointTrajectory, topics.GAZEBO_ARM, NEWEST)
        self._fingers = self.create_publisher(JointTrajectory, topics.GAZEBO_FINGERS, NEWEST)
        self._witness = parameters.truth_file and GazeboWitness(
            twin, self._driver, Path(parameters.truth_file)
        )
        self._homed, self._stamp, self._linked_at = False, 0.0, 0.0
        self._finger_targets: dict[str, float] = {}
        self.create_timer(JOINT_STATE_PERIOD_S, self._step)

    def waiting_for(self) -> str:
        return "" if self._homed else f"Gazebo's arm at its home pose, on {topics.GAZEBO_JOINTS}"

    def finish(self) -> None:
        if self._witness:
            self._witness.close()
        super().finish()

    def _step(self) -> None:
        twin, before = self._twin, self._stamp
        for raw in self._states.take(raw=True):
            self._follow(decode("sensor_msgs/JointState", raw))
        if self._stamp == before:
            return None
        if not self._homed:  # it starts upright, and is no arm to be shown yet
            arm = twin.arm_state()
            self._homed = (
                arm.at_rest and np.abs(arm.positions - twin.profile.home).max() < AT_HOME_RAD
            )
            return self._send_plan()
        for time in np.arange(before, self._stamp - 1e-6, COMMAND_PERIOD_S):
            self._driver.tick(time)
        for raw in (commands := self._commands.take(raw=True)):
            self._driver.on_trajectory(
                trajectory_of(decode("trajectory_msgs/JointTrajectory", raw))
            )
        if commands:
            self._send_plan()
        self._send_fingers(self._stamp - before)
        self._output.publish_joints()
        if not 0 <= self._stamp - self._linked_at < TF_PERIOD_S - JOINT_STATE_PERIOD_S / 2:
            self._linked_at = self._stamp
            self._output.publish_links()
        self._waits.poll()
        self._driver.judge(trips=False)
        return self._witness.watch() if self._witness else None

    def _follow(self, message: Any) -> None:
        states = zip(message.position, message.velocity, strict=True)
        self._stamp = seconds_of(message.header.stamp)
        self._twin.follow(self._stamp, dict(zip(message.name, states, strict=True)))

    def _send_plan(self) -> None:
        """Gazebo's controller starts a trajectory as it arrives, and steps from point to point."""
        left = np.clip(self._driver.end - self._stamp, 0, LONGEST_PLAN_S)
        offsets = np.arange(0, left + KNOT_S, KNOT_S)
        states = np.array([self._driver.sample(self._stamp + offset) for offset in offsets])
        message = points_message(
            0,
            self._twin.profile.joints,
            offsets,
            positions=states[:, 0] + SERVO_LAG_S * states[:, 1],
            effort=np.array([self._twin.gravity(each) for each in states[:, 0]]),
        )
        self._arm.publish(encode(message))

    def _send_fingers(self, elapsed_s: float) -> None:
        targets, sent = self._twin.finger_targets(elapsed_s), self._finger_targets
        if any(abs(target - sent.get(name, np.inf)) > 1e-5 for name, target in targets.items()):
            self._finger_targets, positions = targets, np.array([list(targets.values())])
            self._fingers.publish(
                encode(points_message(0, list(targets), np.zeros(1), positions=positions))
            )


if __name__ == "__main__":
    run_node(GazeboNode)
