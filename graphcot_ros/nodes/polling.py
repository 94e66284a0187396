"""Inputs that are fetched when they are needed. An executor takes a quarter of a core for 1 kHz."""

from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState

from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import JointParameters
from graphcot_ros.messages.geometry import seconds_of
from graphcot_ros.robot.joint_states import JointStates
from graphcot_ros.robot.profile import load_profile


class NeverExecuted(MutuallyExclusiveCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Polled:
    """Best effort takes from reliable publishers too, and for small messages loses next to none."""

    def __init__(
        self,
        node: Node,
        kind: Any,
        topic: str,
        depth: int = 1,
        reliable: bool = False,
        latched: bool = False,
    ) -> None:
        policy = (
            ReliabilityPolicy.RELIABLE if reliable or latched else ReliabilityPolicy.BEST_EFFORT
        )
        lasting = DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE
        self._kind = kind
        self._subscription = node.create_subscription(
            kind,
            topic,
            lambda _: None,
            QoSProfile(depth=depth, reliability=policy, durability=lasting),
            callback_group=NeverExecuted(),
        )

    def take(self, raw: bool = False) -> list[Any]:
        """What has come since the last call, oldest first."""
        messages, handle = [], self._subscription.handle
        with handle:
            while taken := handle.take_message(self._kind, raw):
                messages.append(taken[0])
        return messages


class JointInput:
    def __init__(self, node: Node, parameters: JointParameters) -> None:
        self.topics = [name.strip() for name in parameters.joint_topics.split(",")]
        self._inputs = [Polled(node, JointState, topic, depth=100) for topic in self.topics]
        self._states = JointStates(load_profile(parameters.robot))
        self._heard = False

    @property
    def lacking(self) -> str:
        """Which joints the messages have not had, if any have come."""
        missing = self._states.missing
        return f"{', '.join(missing)} on {', '.join(self.topics)}" * bool(self._heard and missing)

    def take(self) -> ArmState | None:
        """The newest state, if there is a new one."""
        arm = None
        for source in self._inputs:
            # Of a flood, the last few of each size take in every publisher's joints.
            by_size: dict[int, list[tuple[int, bytes]]] = {}
            for index, raw in enumerate(source.take(raw=True)):
                by_size.setdefault(len(raw), []).append((index, raw))
            for _, raw in sorted(each for alike in by_size.values() for each in alike[-8:]):
                message, self._heard = deserialize_message(raw, JointState), True
                columns = (message.position, message.velocity, message.effort)
                arm = (
                    self._states.add(seconds_of(message.header.stamp), message.name, *columns)
                    or arm
                )
        return arm
