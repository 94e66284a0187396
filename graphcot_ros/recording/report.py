"""One HTML page that explains a recording, and needs nothing else."""

import base64
import contextlib
import io
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import CameraParameters
from graphcot_ros.core.resources import write_atomically
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import seconds_of, transforms_in
from graphcot_ros.messages.markers import telling_edges
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.messages.scene import graph_of
from graphcot_ros.recording import layout
from graphcot_ros.recording.blame import Blame, blame, miss, read_score, verdict
from graphcot_ros.recording.charts import Traces
from graphcot_ros.recording.history import History, Turn
from graphcot_ros.recording.reading import read_bag, recorded_configurations
from graphcot_ros.recording.video import Mp4
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile, load_profile
from graphcot_ros.scene.drawing import draw_graph
from graphcot_ros.scene.graph import SceneGraph

VIDEO_WIDTH = 640


@dataclass(frozen=True)
class Finding:
    turn: Turn
    blame: Blame | None
    steps: list[dict[str, Any]]


def check_destination(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise BadInputError(f"The report '{path}' is no web page: end its name in .html.")
    if path.is_dir() or not os.access(path.absolute().parent, os.W_OK):
        raise BadInputError(f"The report cannot be written to {path}: name another file.")


def write_report(bag: Path, path: Path, robot: str = "") -> list[Finding]:
    configurations = recorded_configurations(bag)
    if not configurations.keys() >= {"scene_graph", "planner"}:
        raise BadInputError(
            f"{bag} holds no run of graphcot_ros to report on: `graphcot replay` reads any bag."
        )
    camera = configurations["scene_graph"]["parameters"]
    profile = load_profile(layout.robot_of(camera, robot))
    history, traces, film = History(), Traces(), _Film(camera, profile)
    start, time = None, 0.0
    for logged, entry in read_bag(bag):
        start = logged if start is None else start
        history.take(time := logged - start, entry)
        film.take(time, entry, history)
        if entry.topic == topics.TRACKING:
            message = entry.message
            # By its stamp, which is steadier than its arrival, unless the clock has jumped.
            stamped = seconds_of(message.stamp) - start
            traces.add(
                stamped if abs(stamped - time) < 0.5 else time, message.commanded, message.measured
            )
    findings, duration = _findings(history, Kinematics(profile), read_score(bag)), max(time, 0.1)
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("graphcot_ros.recording", "page"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    page = templates.get_template("report.html").render(
        name=bag.absolute().name,
        findings=findings,
        duration=duration,
        charts=traces.charts(profile.joints, duration),
        video=film.finish(),
        graphs=film.graphs,
        configurations=configurations,
        nonce=secrets.token_hex(12),
    )
    try:
        write_atomically(path, page.encode(), private=False)
    except OSError as error:
        raise BadInputError(f"Cannot write {path} ({error.strerror}): name another file.") from None
    return findings


def _findings(history: History, kinematics: Kinematics, scored: Blame | None) -> list[Finding]:
    findings = []
    for turn in history.turns:
        steps = []
        for step in turn.steps:
            (name, why), off = verdict(step, kinematics), miss(step, step.ended_at, kinematics)[0]
            steps.append({**vars(step), "verdict": name, "why": why, "off_mm": off * 1000})
        found = (turn is history.turns[-1] and scored) or blame(turn, kinematics)
        findings.append(Finding(turn, found, steps))
    return findings


class _Film:
    """The first camera's frames under the graph, and each change of the graph."""

    def __init__(self, recorded: dict[str, Any], profile: ArmProfile) -> None:
        self.graphs: list[dict[str, Any]] = []
        known = {name: recorded[name] for name in vars(CameraParameters()) if name in recorded}
        parameters = CameraParameters(**known)
        self._camera = CameraFeed(parameters.cameras.split(",")[0].strip(), parameters)
        self._base_frame, self._transforms = profile.base_frame, TransformBuffer()
        self._buffer, self._stamp = io.BytesIO(), -1.0
        self._video = Mp4(self._buffer, quality=30)
        self._frame: tuple[float, RgbdFrame] | None = None  # waits for the graph made from it

    def take(self, time: float, entry: Entry, history: History) -> None:
        self._camera.keep(entry)
        if entry.topic in (topics.TF, topics.TF_STATIC):
            self._transforms.add(transforms_in(entry))
        elif entry.topic == topics.SCENE_GRAPH:
            graph = graph_of(entry.message)
            steps = history.turns[-1].steps if history.turns and history.turns[-1].running else []
            active = (
                (steps[-1].subgoal.target_id, steps[-1].subgoal.destination_id) if steps else ()
            )
            self._show(graph, active)
            self._note(time, graph)
        elif entry.topic == layout.PERCEPTION_CALLS:
            call = entry.message
            if (call.method, call.text) == ("process", self._camera.namespace):
                self._show(None, ())
                with contextlib.suppress(GraphCotError):
                    frame = self._camera.newest(self._transforms)
                    if frame and frame.stamp != self._stamp:  # a long record leaves frames out
                        self._frame, self._stamp = (time, frame), frame.stamp

    def finish(self) -> str:
        """The video in Base64; nothing if there was no frame."""
        self._show(None, ())
        self._video.close()
        return base64.b64encode(self._buffer.getvalue()).decode()

    def _show(self, graph: SceneGraph | None, active: tuple[int, ...]) -> None:
        if self._frame is None:
            return
        (time, frame), self._frame, base = self._frame, None, self._base_frame
        picture = Image.fromarray(frame.color)
        if graph:
            with contextlib.suppress(GraphCotError):
                pose = self._transforms.lookup(frame.frame_id, [base], frame.stamp)[base]
                picture = draw_graph(frame.color, graph, frame.camera, pose, active)
        height = round(VIDEO_WIDTH * picture.height / picture.width / 2) * 2
        self._video.add(picture.resize((VIDEO_WIDTH, height)), time)

    def _note(self, time: float, graph: SceneGraph) -> None:
        nodes = [
            {
                "id": node.id,
                "name": f"{node.caption} {node.confidence:.2f}",
                "box": np.round(
                    [*node.box.center[:2], *node.box.size[:2], node.box.yaw], 3
                ).tolist(),
                "held": node.held,
            }
            for node in sorted(graph.nodes.values(), key=lambda each: each.box.bottom)
        ]
        edges = [(edge.source, edge.relation, edge.target) for edge in telling_edges(graph)]
        if not self.graphs or (nodes, edges) != (
            self.graphs[-1]["nodes"],
            self.graphs[-1]["edges"],
        ):
            self.graphs.append({"time": round(time, 3), "nodes": nodes, "edges": edges})
