"""Takes calibration samples from a running system, for `graphcot calibrate live`."""

import math
from collections.abc import Callable

import numpy as np
from std_srvs.srv import Trigger

import graphcot_ros.msg as msg
from graphcot_ros.calibration.samples import Sample
from graphcot_ros.calibration.sampling import Sampler
from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import pose_error
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.messages.calibration import samples_of
from graphcot_ros.nodes.camera_input import CameraInput, subscribe_to_tf
from graphcot_ros.nodes.client import Client
from graphcot_ros.nodes.runtime import LATCHED
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile

NEW_POSE = (0.05, np.radians(12))  # either is enough
CHECK_TIMEOUT_S = 900.0
CAMERA_TIMEOUT_S = 15.0


class LiveSamples:
    def __init__(self, client: Client, parameters: CalibrationParameters) -> None:
        self.samples: list[Sample] = []
        self.optical_frame = ""
        self._client, self._profile = client, load_profile(parameters.robot)
        self._camera = CameraInput(
            client.node, parameters.cameras.split(",")[0].strip(), parameters
        )
        self._sampler, self._tf = Sampler(parameters), TransformBuffer()
        subscribe_to_tf(client.node, self._tf.add)
        if not client.spin_until(lambda: self._camera.feed(self._tf, self._name), CAMERA_TIMEOUT_S):
            cause = self._camera.waiting_for() or self._camera.trouble
            raise GraphCotError(f"No frame came from the camera ({cause}): run `graphcot doctor`.")

    def guided(self, count: int, say: Callable[[str], None]) -> None:
        """A sample wherever the arm has come to rest anew. It commands nothing."""
        said = ""

        def enough() -> bool:
            nonlocal said
            before = len(self.samples)
            self._camera.feed(self._tf, self._consider)
            trouble = self._camera.waiting_for() or self._sampler.trouble
            if len(self.samples) > before:
                say(f"Sample {len(self.samples)} of {count}. Move on, and turn the hand too.")
            elif trouble not in ("", said, Sampler.MOVING):
                say(f"Waiting: {(said := trouble)}.")
            return len(self.samples) >= count

        self._client.spin_until(enough, math.inf)

    def toured(self, say: Callable[[str], None]) -> None:
        """The samples of one calibration check, whatever its verdict."""
        client, statuses = self._client, list[msg.CalibrationStatus]()
        client.node.create_subscription(
            msg.CalibrationStatus, topics.CALIBRATION, statuses.append, LATCHED
        )
        try:
            say(
                client.call(
                    Trigger, topics.CHECK_CALIBRATION, Trigger.Request(), CHECK_TIMEOUT_S
                ).message
            )
        except KeyboardInterrupt:
            say(client.call(Trigger, topics.STOP, Trigger.Request()).message)
            raise
        client.spin_until(lambda: statuses and not statuses[-1].checking, CAMERA_TIMEOUT_S)
        if any(each.checking for each in statuses):
            self.samples = samples_of(statuses[-1])

    def _name(self, frame: RgbdFrame) -> None:
        self.optical_frame = frame.frame_id

    def _consider(self, frame: RgbdFrame) -> None:
        link = self._profile.tool_link
        effector = self._tf.lookup(self._profile.base_frame, [link], frame.stamp)[link]
        changes = (pose_error(effector, each.base_from_effector) for each in self.samples)
        if all(np.greater(change, NEW_POSE).any() for change in changes):
            self.samples += filter(None, [self._sampler.add(frame, effector)])
