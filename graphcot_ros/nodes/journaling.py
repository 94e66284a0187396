"""Sends a stage's journal to the recorder."""

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.messages.cdr import encode
from graphcot_ros.recording.journal import Journal, journal_message

# Deep and latched, for a recorder that is slow to start or to read. A writer never waits for it.
_QOS = QoSProfile(depth=60, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class JournalOutput:
    def __init__(self, node: Node, journal: Journal) -> None:
        self._journal = journal
        self._publisher = node.create_publisher(msg.Journal, topics.JOURNAL, _QOS)

    def send(self) -> None:
        if entries := self._journal.take():
            self._publisher.publish(encode(journal_message(entries)))
