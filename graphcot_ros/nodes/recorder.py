"""Writes bags. It only listens, in a process of its own and at the lowest priority."""

import os
import time

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

import graphcot_ros.msg as msg
from graphcot_ros.core import topics
from graphcot_ros.core.parameters import RecorderParameters
from graphcot_ros.messages.cdr import decode
from graphcot_ros.nodes.polling import JointInput, Polled
from graphcot_ros.nodes.runtime import StageNode, entry_of, run_node
from graphcot_ros.recording import layout
from graphcot_ros.recording.journal import entries_of
from graphcot_ros.recording.recorder import Recorder

NICENESS = 10
POLL_S = 0.04


class RecorderNode(StageNode[RecorderParameters]):
    NAME = "recorder"

    def __init__(self) -> None:
        super().__init__(RecorderParameters)
        log = self.get_logger()
        self._recorder = Recorder(self.parameters, lambda kept: log.info(f"Kept {kept}"))
        if self.parameters.record_dir:
            log.info(f"Recording to {self.parameters.record_dir}")
        self._joints = JointInput(self, self.parameters)
        self._journals = Polled(self, msg.Journal, topics.JOURNAL, 400, latched=True)
        self._static = Polled(self, TFMessage, topics.TF_STATIC, 100, latched=True)
        # Best effort where the controller writes, so that this reader can never hold it up.
        self._inputs = [
            (Polled(self, kind, topic, 100, latched=latched), kind, recorded_as or topic)
            for kind, topic, latched, recorded_as in (
                (String, topics.CONFIGURATION, True, layout.CONFIGURATION),
                (String, topics.ROBOT_DESCRIPTION, True, ""),
                (msg.CalibrationStatus, topics.CALIBRATION, False, layout.CALIBRATION),
                (msg.ActionChunk, topics.CHUNK, False, ""),
                (msg.ActionChunk, topics.HORIZON, False, layout.HORIZON),
                (msg.Tracking, topics.TRACKING, False, ""),
                (DiagnosticArray, topics.DIAGNOSTICS, False, ""),
            )
        ]
        self.create_timer(POLL_S, self._step)
        os.nice(NICENESS)

    def problem(self) -> str:
        return self._recorder.problem

    def finish(self) -> None:
        self._step()
        self._recorder.close()
        super().finish()

    def _step(self) -> None:
        recorder, now = self._recorder, time.monotonic()
        if arm := self._joints.take():
            recorder.on_arm_state(arm, now)
        for raw in self._static.take(raw=True):  # in case this node started after the others
            recorder.lead_in.retire(entry_of(topics.TF_STATIC, TFMessage, raw))
        for source, kind, topic in self._inputs:
            for raw in source.take(raw=True):
                recorder.add(entry_of(topic, kind, raw), now)
        for raw in self._journals.take(raw=True):
            for entry in entries_of(decode("Journal", raw)):
                recorder.add(entry, now)
        recorder.step(now)


if __name__ == "__main__":
    run_node(RecorderNode)
