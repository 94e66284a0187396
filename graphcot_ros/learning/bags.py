"""The tasks that succeeded in a recording, as demonstrations."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import ArmState, RgbdFrame
from graphcot_ros.core.parameters import CameraParameters
from graphcot_ros.core.settings import build_settings
from graphcot_ros.learning.demonstration import Demonstration, Notebook
from graphcot_ros.messages.geometry import seconds_of, transforms_in
from graphcot_ros.messages.motion import subgoal_of
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.messages.scene import graph_of
from graphcot_ros.recording import layout
from graphcot_ros.recording.history import History
from graphcot_ros.recording.reading import read_bag, recorded_configurations
from graphcot_ros.recording.video import FRAME_RATE
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile

LONGEST_GAP_S = 0.3  # in the joint states, that is bridged


def demonstrations_in(bag: Path, robot: str) -> Iterator[tuple[str, str, Demonstration | str]]:
    """For each task its name, its arm, and the demonstration or why there is none."""
    recorded = recorded_configurations(bag)
    if not recorded.keys() >= {"scene_graph", "planner"}:
        raise BadInputError(
            f"The bag {bag} has no sub-goals or commands: record with record:=true."
        )
    seeing, planning = (recorded[node]["parameters"] for node in ("scene_graph", "planner"))
    robot = layout.robot_of(planning, robot)
    base, known = load_profile(robot).base_frame, vars(CameraParameters()).keys() - {"robot"}
    camera = build_settings(CameraParameters, {k: seeing[k] for k in known}, "recorded parameter")
    feeds = [CameraFeed(name.strip(), camera) for name in camera.cameras.split(",")]
    history, transforms, notebook, sampler = History(), TransformBuffer(), Notebook(), _Sampler()
    sights, told = notebook.sights, set[int]()

    for time, entry in read_bag(bag):
        history.take(time, entry)
        is_tf = entry.topic in (topics.TF, topics.TF_STATIC)
        if is_tf:
            transforms.add(transforms_in(entry))
        for place, feed in enumerate(feeds):

            def see(frame: RgbdFrame, place: int = place) -> None:
                sights[place] = transforms.sight(base, frame)

            feed.keep(entry)
            if is_tf or entry.topic in feed.topics:
                feed.feed(transforms, see)
        if entry.topic == topics.SCENE_GRAPH:
            notebook.graph = graph_of(entry.message)
        elif entry.topic == layout.SUBGOAL:
            notebook.subgoal = subgoal_of(entry.message)
        elif entry.topic == topics.TRACKING and len(sights) == len(feeds):
            message = entry.message
            sampler.add(notebook, seconds_of(message.stamp), message.measured, message.commanded)
        for number, turn in enumerate(history.turns if entry.topic == layout.OUTCOME else ()):
            if number in told or not (turn.outcome and turn.outcome.finished):
                continue
            told.add(number)
            source, shown = f"{bag.resolve().name}:{turn.start:.1f}", None
            if turn.outcome.success and not sampler.broken:
                goals = [vars(goal) for goal in turn.outcome.goals]
                shown = notebook.finish(turn.text, goals, source, float(planning["speed"]))
            cause = "Its frames or joint states have gaps." if turn.outcome.success else ""
            yield source, robot, shown or cause or turn.outcome.reply
            graph, notebook, sampler = notebook.graph, Notebook(), _Sampler()
            notebook.graph, notebook.sights = graph, sights


class _Sampler:
    """From tracking messages, whenever they come, to the frames' even times."""

    def __init__(self) -> None:
        self.broken = False
        self._last: tuple[float, np.ndarray] | None = None

    def add(self, notebook: Notebook, stamp: float, *rows: np.ndarray) -> None:
        last, now = self._last, np.array(rows)
        self._last = stamp, now
        if last is None or stamp == last[0]:
            return
        if not 0 < stamp - last[0] < LONGEST_GAP_S:
            self.broken |= notebook.has_begun
            return
        rates = (now - last[1]) / (stamp - last[0])
        first, final = (int(each * FRAME_RATE + 1e-6) for each in (last[0], stamp))
        for time in np.arange(first + 1, final + 1) / FRAME_RATE:
            states = zip(now - rates * (stamp - time), rates, strict=True)
            measured, commanded = (
                ArmState(time, it[:-1], rate[:-1], it[-1]) for it, rate in states
            )
            notebook.sample(measured, commanded)
