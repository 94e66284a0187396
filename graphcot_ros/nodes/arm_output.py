"""Publishes a simulated arm as its driver and robot_state_publisher would."""

from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from graphcot_ros.core import topics
from graphcot_ros.core.parameters import SimulatorParameters
from graphcot_ros.messages.cdr import encode
from graphcot_ros.messages.drivers import joint_state_messages
from graphcot_ros.messages.geometry import clock_message, tf_message
from graphcot_ros.nodes.runtime import LATCHED
from graphcot_ros.robot.description import urdf_text
from graphcot_ros.sim.world import World

TF_PERIOD_S = 0.04  # and of the clock


class ArmOutput:
    def __init__(self, node: Node, parameters: SimulatorParameters, world: World) -> None:
        self._world, self._awkward = world, parameters.strict
        self._joints = [
            node.create_publisher(JointState, topic.strip(), 10)
            for topic in parameters.joint_topics.split(",")
        ]
        self._tf = node.create_publisher(TFMessage, topics.TF, 100)
        self._clock = node.create_publisher(Clock, topics.CLOCK, 10)
        static = encode(tf_message(world.static_transforms))
        node.create_publisher(TFMessage, topics.TF_STATIC, LATCHED).publish(static)
        description = String(data=urdf_text(world.profile))
        node.create_publisher(String, topics.ROBOT_DESCRIPTION, LATCHED).publish(description)

    def publish_joints(self, of_arm: bool = True) -> None:
        world = self._world
        *finger, arm = joint_state_messages(world.arm_state(), world.profile, self._awkward)
        for message in finger:
            self._joints[-1].publish(encode(message))
        if of_arm:
            self._joints[0].publish(encode(arm))

    def publish_links(self) -> None:
        self._tf.publish(encode(tf_message(self._world.link_transforms())))
        self._clock.publish(encode(clock_message(self._world.time)))
