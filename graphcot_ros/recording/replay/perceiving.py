"""Gives today's perception the calls that the recorded one got."""

import contextlib
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from graphcot_ros.calibration.file import Calibration
from graphcot_ros.core import topics
from graphcot_ros.core.errors import PerceptionError, TransformError
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import transforms_in
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.perception.jobs import Job, Result
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.recording import layout
from graphcot_ros.recording.footage import rehung
from graphcot_ros.recording.journal import held_in
from graphcot_ros.scene.graph import SceneGraph

SAME_OBJECT_M = 0.06
_OWN_IDS = 10**6  # and up, until an object is paired with a recorded one


class PerceptionReplay:
    def __init__(
        self,
        parameters: SceneGraphParameters,
        models: Models,
        calibration: Calibration | None,
        scratch: Path,
    ) -> None:
        self.exact = True  # while no call has been missed since the node started
        self.frames = 0
        self.trouble = ""  # with the latest frame
        self._parameters, self._models, self._calibration = parameters, models, calibration
        self._lessons_file = scratch / "objects.json"
        names = [name.strip() for name in parameters.cameras.split(",")]
        self._cameras = {name: CameraFeed(name, parameters) for name in names}
        self._perception = Perception(parameters)
        self._hung: Transform | None = None
        self._jobs: list[Job] = []
        self._results: deque[Result] = deque()
        self._next_call = 0

    def take(self, entry: Entry) -> None:
        for camera in self._cameras.values():
            camera.keep(entry)
        if entry.topic in (topics.TF, topics.TF_STATIC):
            self._perception.transforms.add(transforms_in(entry))
        elif entry.topic == layout.LESSONS and not self._parameters.objects_file:
            self._lessons_file.write_text(entry.message.data, "utf-8")
            self._teach(self._lessons_file)
        elif entry.topic == layout.PERCEPTION_CALLS:
            self._call(entry.message)

    def graph(self, recorded: SceneGraph) -> SceneGraph | None:
        if not self.exact:
            self._renumber(recorded)
        return self._perception.graph()

    def _teach(self, file: Path) -> None:
        self._perception.lessons = Lessons(file, self._parameters.model)
        self._perception.apply_lessons()

    def _call(self, call: Any) -> None:
        if call.number == 0 and self._next_call:  # the node was restarted
            old, self._perception = (
                self._perception,
                Perception(self._parameters, self._perception.lessons),
            )
            self._perception.transforms = self._perception.surroundings.transforms = old.transforms
            self._jobs, self._results = [], deque()
        elif call.number != self._next_call:
            self.exact, inventory = False, self._perception.inventory
            inventory.next_id = max(inventory.next_id, _OWN_IDS)
        if not self._next_call and self._parameters.objects_file:
            self._teach(Path(self._parameters.objects_file).expanduser())
        self._next_call = call.number + 1
        if call.method == "point":
            self._perception.surroundings.point(call.text, call.values.reshape(4, 4))
        elif call.method == "process" and call.text in self._cameras:
            self._perception.held = held_in(call.values)
            self._process(self._cameras[call.text])
        elif call.method == "finish" and self.exact:
            self._finish_one(batched=bool(call.values[0]))
        elif call.method == "graph":
            while (self._jobs or self._results) and not (self.exact and call.values[0]):
                self._finish_one(batched=False)

    def _process(self, camera: CameraFeed) -> None:
        transforms = self._perception.transforms
        try:
            if (frame := camera.newest(transforms)) is None:
                return
            if self._calibration and camera is next(iter(self._cameras.values())):
                self._hung = self._hung or rehung(self._calibration, transforms, frame)
                transforms.add([self._hung])
            self._jobs += self._perception.process(frame)
            self.frames, self.trouble = self.frames + 1, ""
        except PerceptionError as error:
            self.trouble = str(error)
        except TransformError as error:
            self.trouble = f"the bag lacks {error}"

    def _finish_one(self, batched: bool) -> None:
        if not self._results:
            count = len(self._jobs) if batched else 1
            self._results += self._models.run(self._jobs[:count])
            del self._jobs[:count]
        with contextlib.suppress(IndexError):  # today's perception may need fewer jobs
            result = self._results.popleft()
            self._jobs += self._perception.finish(result)

    def _renumber(self, recorded: SceneGraph) -> None:
        """Each object takes the id of the recorded one in its place."""
        tracks = self._perception.inventory.tracks
        taken = {track.node.id for track in tracks}
        ours = [track for track in tracks if track.node.id not in recorded.nodes]
        theirs = [node for node in recorded.nodes.values() if node.id not in taken]
        boxes = [
            np.reshape([(*n.box.center, n.box.size.max() / 4) for n in nodes], (-1, 4))
            for nodes in ([track.node for track in ours], theirs)
        ]
        gaps = np.linalg.norm(boxes[0][:, None] - boxes[1], axis=2).clip(0, 2 * SAME_OBJECT_M)
        for row, column in zip(*linear_sum_assignment(gaps), strict=True):
            if gaps[row, column] < SAME_OBJECT_M:
                ours[row].node = replace(ours[row].node, id=theirs[column].id)
