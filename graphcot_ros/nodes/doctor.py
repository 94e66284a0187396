"""Looks a running system over: topics, QoS, TF, clocks, controllers and the depth scale."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rcl_interfaces.srv import GetParameters
from rclpy.action import ActionClient
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from std_msgs.msg import String

from graphcot_ros.calibration.stage import SURE_AFTER, Calibrator
from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.observation import ArmState, RgbdFrame, Transform
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.nodes.camera_input import CameraInput, subscribe_to_tf
from graphcot_ros.nodes.client import Client
from graphcot_ros.nodes.drivers import gripper_action_type
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import LATCHED
from graphcot_ros.perception.checks import check_depth
from graphcot_ros.robot.description import joint_limits, link_vertices
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile

LISTEN_S = 4.0
CLOCK_GAP_S = 0.5
LEAST_BUFFER_BYTES = 4 * 2**20


@dataclass(frozen=True)
class Finding:
    subject: str
    fault: str  # nothing if all is well


class Doctor:
    """It only listens and asks; it commands nothing."""

    def __init__(self, client: Client, parameters: GraphParameters) -> None:
        self._client, self._parameters, node = client, parameters, client.node
        self._profile = load_profile(parameters.controller.robot)
        self._joints = JointInput(node, parameters.controller)
        names = parameters.scene_graph.cameras.split(",")
        self._cameras = [CameraInput(node, name.strip(), parameters.scene_graph) for name in names]
        self._tf = TransformBuffer()
        self._parents: dict[str, set[str]] = {}
        self._descriptions: list[String] = []
        self._arm: ArmState | None = None
        self._frames: dict[CameraInput, RgbdFrame] = {}
        subscribe_to_tf(node, self._on_transforms)
        node.create_subscription(
            String, topics.ROBOT_DESCRIPTION, self._descriptions.append, LATCHED
        )
        driver = parameters.controller
        self._gripper = ActionClient(
            node, gripper_action_type(driver.gripper_kind), driver.gripper_action
        )

    def examine(self) -> list[Finding]:
        self._client.spin_until(lambda: False, LISTEN_S)
        self._arm = self._joints.take()
        for camera in self._cameras:
            camera.feed(self._tf, partial(self._frames.__setitem__, camera))
        findings = [
            *self._of_arm(),
            *self._of_cameras(),
            *self._of_frames(),
            *self._of_controllers(),
        ]
        self._gripper.destroy()
        return findings + [Finding("graphcot node", each) for each in self._client.complaints]

    def _on_transforms(self, transforms: list[Transform]) -> None:
        self._tf.add(transforms)
        for each in transforms:
            self._parents.setdefault(each.child, set()).add(each.parent)

    def _of_arm(self) -> Iterator[Finding]:
        joints, profile = self._joints, self._profile
        silence = f"nothing on {', '.join(joints.topics)}: start the driver; check ROS_DOMAIN_ID"
        lacking = joints.lacking and f"lacking {joints.lacking}: check robot:= and joint_topics"
        yield Finding("joint states", "" if self._arm else lacking or silence)
        fault = f"nothing on {topics.ROBOT_DESCRIPTION}: start robot_state_publisher"
        for description in self._descriptions[-1:]:
            ours = joint_limits(profile)
            try:
                both = ours.narrowed(joint_limits(profile, description.data))
                tight = (both.lower > ours.lower + 0.05) | (both.upper < ours.upper - 0.05)
                names = ", ".join(
                    name for name, each in zip(profile.joints, tight, strict=True) if each
                )
                fault = names and f"it has less range for {names}: put its URDF in the profile"
            except GraphCotError as error:
                fault = f"{error} Check robot:="
        yield Finding("robot description", fault)

    def _of_cameras(self) -> Iterator[Finding]:
        for camera in self._cameras:
            frame, name = self._frames.get(camera), f"camera {camera.namespace}"
            waiting_for = camera.waiting_for()
            yield Finding(
                name, f"waiting for {waiting_for}" if waiting_for else str(camera.trouble or "")
            )
            offers = [
                o for t in camera.topics for o in self._client.node.get_publishers_info_by_topic(t)
            ]
            lossy = any(o.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for o in offers)
            small = (
                int(Path("/proc/sys/net/core/rmem_max").read_text()) < LEAST_BUFFER_BYTES
                if lossy
                else False
            )
            advice = "best effort loses images: publish reliably, or raise net.core.rmem_max"
            yield Finding(f"{name} QoS", advice * small)
            if frame:
                yield Finding(f"{name} depth scale", _fault_of(partial(check_depth, frame)))
            if frame and self._arm:
                gap = self._arm.stamp - frame.stamp
                advice = f"it is {gap:.1f} s from the arm's: synchronise them; check use_sim_time"
                yield Finding(f"{name} clock", advice * (abs(gap) > CLOCK_GAP_S))

    def _of_frames(self) -> Iterator[Finding]:
        profile, stamp = self._profile, self._arm.stamp - 0.3 if self._arm else 0.0
        links = _fault_of(
            lambda: self._tf.lookup(profile.base_frame, link_vertices(profile), stamp)
        )
        yield Finding("TF of the arm", links and f"lacking {links}")
        twice = [
            f"{child} has parents {' and '.join(sorted(p))}"
            for child, p in self._parents.items()
            if len(p) > 1
        ]
        yield Finding("TF parents", "; ".join(twice))
        parameters, frame = self._parameters.calibration, self._frames.get(self._cameras[0])
        if not parameters.file:
            yield Finding("calibration", "none was given: add calibration:=FILE")
        elif frame:
            calibrator = Calibrator(parameters)
            calibrator.mounting.others = self._tf
            frame = replace(frame, stamp=stamp or frame.stamp)
            yield Finding(
                "calibration",
                max(_fault_of(partial(calibrator.on_frame, frame)) for _ in range(SURE_AFTER)),
            )

    def _of_controllers(self) -> Iterator[Finding]:
        driver, node = self._parameters.controller, self._client.node
        topic = driver.commands_topic if driver.output == "stream" else driver.trajectory_topic
        readers = node.get_subscriptions_info_by_topic(topic)
        fault = f"nothing listens on {topic}: spawn the controller" * (not readers)
        if any(each.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in readers):
            fault = f"a reader of {topic} wants transient-local QoS, and would hear nothing"
        state = f"{topic.rpartition('/')[0]}/controller_state"
        if node.count_publishers(state) and not self._is_heard(state):
            fault = f"nothing comes on {state}: activate the controller"
        yield Finding("arm controller", fault)
        others = {
            o.node_name
            for o in node.get_publishers_info_by_topic(topic)
            if o.node_namespace != "/graphcot"
        }
        yield Finding(
            "one owner", f"{', '.join(sorted(others))} can also command {topic}" * bool(others)
        )
        service = f"{topic.rpartition('/')[0]}/get_parameters"
        if driver.output == "trajectory" and service in dict(node.get_service_names_and_types()):
            request = GetParameters.Request(names=["interpolate_from_desired_state"])
            values = self._client.call(GetParameters, service, request).values
            yield Finding(
                "interpolation",
                "set the controller's interpolate_from_desired_state to true"
                * (not any(v.bool_value for v in values)),
            )
        ready = self._gripper.server_is_ready()
        yield Finding(
            "gripper", f"no {driver.gripper_kind} action at {driver.gripper_action}" * (not ready)
        )
        for subject, name in (
            ("force", self._parameters.planner.wrench_topic),
            ("reflexes", driver.franka_state_topic),
        ):
            if name:
                yield Finding(subject, f"nothing comes on {name}" * (not self._is_heard(name)))

    def _is_heard(self, topic: str) -> bool:
        """An inactive controller keeps its publishers, so they prove nothing."""
        for offer in self._client.node.get_publishers_info_by_topic(topic)[:1]:
            package, _, name = offer.topic_type.split("/")
            kind = getattr(importlib.import_module(f"{package}.msg"), name)
            messages = Polled(self._client.node, kind, topic)
            return self._client.spin_until(partial(messages.take, raw=True), LISTEN_S / 2)
        return False


def _fault_of(attempt: Callable[[], object]) -> str:
    try:
        attempt()
    except GraphCotError as error:
        return str(error).rstrip(".")
    return ""
