"""`backend:=real` on the real nodes, with the strict simulator where the drivers would be."""

import contextlib
import json
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from builders import GRAPHCOT, graphcot, unchecked

from graphcot_ros.calibration.file import read_calibration
from graphcot_ros.calibration.tour import showing_marker
from graphcot_ros.core import topics
from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import node_environment, node_specs
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.domains import reserve_private_domain
from graphcot_ros.sim.truth import Truth
from graphcot_ros.standalone.supervisor import Supervisor

pytestmark = pytest.mark.usefixtures("ros")


class Cell:
    """A loopback domain that stands for the robot's network."""

    def __init__(self, stack, monkeypatch, folder, robot):
        from graphcot_ros.nodes.client import Client

        self.stack, self.steps, self.log, self.guided_to = stack, [], folder / "truth", None
        domain_id, claim = reserve_private_domain()
        stack.enter_context(claim)
        for variable, value in node_environment(domain_id).items():
            monkeypatch.setenv(variable, value)
        self.simulated = unchecked("backend:=stand_in", f"robot:={robot}")
        self.words = [
            "backend:=real",
            f"robot:={robot}",
            f"calibration:={self.simulated.calibration.file}",
        ]
        self.client = Client(domain_id, Listener(self.steps.append), lambda: None)
        stack.callback(self.client.close)

    def start(self, parameters, *names):
        nodes = [each for each in node_specs(parameters) if each.name in names or not names]
        return self.stack.enter_context(contextlib.closing(Supervisor(nodes, None, False)))

    def start_drivers(self):
        simulator = replace(self.simulated.simulator, truth_file=str(self.log))
        self.start(replace(self.simulated, simulator=simulator), "simulator")
        assert self.client.spin_until(lambda: self.log.exists() and self.log.stat().st_size, 60)

    def truth(self):
        return Truth.from_json(self.log.read_text().split("\n")[-2])

    def guide(self, pose):
        """As a person would move it, and not through the nodes under test."""
        from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

        driver = self.simulated.simulator
        kinematics, point = Kinematics(load_profile(driver.robot)), JointTrajectoryPoint()
        positions = kinematics.inverse(pose, self.guided_to)
        start = kinematics.profile.home if self.guided_to is None else self.guided_to
        point.positions, self.guided_to = positions.tolist(), positions
        point.velocities = point.accelerations = [0.0] * 7
        point.time_from_start.sec = int(1.7 * np.abs(positions - start).max()) + 1
        hand = self.client.node.create_publisher(JointTrajectory, driver.trajectory_topic, 1)
        assert self.client.spin_until(hand.get_subscription_count, 60)
        self.tool_travel(0.1)
        hand.publish(JointTrajectory(joint_names=kinematics.profile.joints, points=[point]))
        self.tool_travel(point.time_from_start.sec + 0.8)
        self.client.node.destroy_publisher(hand)

    def trigger(self, name):
        from std_srvs.srv import Trigger

        return self.client.call(Trigger, name, Trigger.Request(), 300)

    def instruct(self, text):
        from graphcot_ros.srv import Instruct

        self.steps.clear()
        return self.client.call(Instruct, topics.INSTRUCT, Instruct.Request(text=text))

    def until(self, words):
        def said():
            return " ".join([*(step.text for step in self.steps), *self.client.complaints])

        assert self.client.spin_until(lambda: words in said(), 90), said()

    def tool_travel(self, seconds):
        start = self.truth()
        assert self.client.spin_until(lambda: self.truth().time > start.time + seconds, 60)
        return np.abs(np.subtract(self.truth().tool, start.tool)).max()


@pytest.fixture
def cell(request, monkeypatch, tmp_path):
    with contextlib.ExitStack() as stack:
        yield Cell(stack, monkeypatch, tmp_path, getattr(request, "param", "fr3"))


def faults_found(*words):
    findings = json.loads(graphcot("doctor", *words, "--json").stdout)["findings"]
    return {each["subject"]: each["fault"] for each in findings if each["fault"]}


def test_from_the_doctor_to_a_confirmed_grasp_a_user_stop_and_a_killed_controller(cell):
    from visualization_msgs.msg import MarkerArray

    from graphcot_ros.nodes.runtime import LATCHED

    assert {"joint states", "arm controller", "gripper"} <= faults_found(*cell.words).keys()
    cell.start_drivers()
    assert faults_found(*cell.words) == {}
    parameters = unchecked(*cell.words, "speed:=0.8")
    nodes = cell.start(parameters)
    cell.client.wait_until_ready(120)

    previews = []
    cell.client.node.create_subscription(MarkerArray, topics.PREVIEW, previews.append, LATCHED)
    assert cell.instruct("put the red mug in the box").status == "planned"
    cell.until("/graphcot/preview")
    assert cell.tool_travel(1) < 1e-3 and len(previews[-1].markers) > 2
    assert cell.trigger(topics.CONFIRM).success
    cell.until("carry")

    cell.trigger("/graphcot/simulator/user_stop")
    cell.until("User Stop pressed")
    assert not cell.trigger(topics.RESUME).success
    cell.trigger("/graphcot/simulator/recover")
    cell.tool_travel(0.7)
    assert cell.trigger(topics.RESUME).success and cell.tool_travel(0.5) < 1e-3

    cell.instruct("put it in the box")
    cell.until("/graphcot/preview")
    assert cell.instruct("yes").reply == "Going ahead."
    assert cell.client.spin_until(lambda: cell.tool_travel(0.1) > 0.004, 30)
    nodes.processes["controller"].kill()
    cell.until("planner: Waiting for /graphcot/controller_status")
    cell.start(parameters, "controller")
    cell.client.wait_until_ready(60)
    assert cell.tool_travel(1) < 1e-3 and cell.truth().objects[1][2][3] > 0.05

    cell.instruct("put it in the box")
    cell.until("/graphcot/preview")
    cell.trigger(topics.CONFIRM)
    cell.until("Done.")
    assert not cell.truth().driver_faults


@pytest.mark.parametrize("cell", ["gen3"], indirect=True)
def test_a_gen3_is_calibrated_by_hand_and_waits_for_the_check(cell, tmp_path):
    from std_srvs.srv import Trigger

    cell.start_drivers()
    out, true = tmp_path / "new.calib", base_from_optical(0)
    command = ["calibrate", "live", "--guided", "--count=8", "--mount=fixed", f"--out={out}"]
    with subprocess.Popen([*GRAPHCOT, *command, *cell.words[:2]]) as live:
        for pose in showing_marker(true, PINHOLE, load_profile("gen3").marker, 0.04):
            with contextlib.suppress(UnreachableError):
                if live.poll() is None:
                    cell.guide(pose)
        assert live.wait(10) == 0
    assert np.allclose(read_calibration(out).translation, true[:3, 3], atol=0.004)

    words = [*cell.words[:2], f"calibration:={out}", "speed:=1", "confirm:=false"]
    nodes = cell.start(resolve_parameters(parse_arguments(words)))
    assert cell.client.wait_for_planner(120)
    assert topics.CHECK_CALIBRATION in cell.instruct("pick up the block").reply
    assert cell.tool_travel(0.5) < 1e-3
    service = cell.client.node.create_client(Trigger, topics.CHECK_CALIBRATION)
    assert cell.client.spin_until(service.service_is_ready, 30)
    check = service.call_async(Trigger.Request())
    assert cell.client.spin_until(lambda: cell.tool_travel(0.2) > 0.005, 30)
    cell.trigger(topics.STOP)
    assert cell.client.spin_until(check.done, 30) and "did not finish" in check.result().message

    nodes.processes["calibration"].kill()
    cell.start(unchecked(*words), "calibration")
    cell.tool_travel(0.7)
    assert cell.trigger(topics.RESUME).success
    cell.client.wait_until_ready(60)
    assert cell.client.execute("pick up the block").success and not cell.truth().driver_faults
