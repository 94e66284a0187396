"""Runs a whole bag: one of ours against what it holds, or anybody's to see what is in it."""

import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields, replace
from itertools import islice
from pathlib import Path
from typing import Any

from graphcot_ros.calibration.file import read_calibration
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, PerceptionError, TransformError
from graphcot_ros.core.model_files import is_here
from graphcot_ros.core.parameters import PlannerParameters, PlayerParameters, SceneGraphParameters
from graphcot_ros.core.settings import build_settings
from graphcot_ros.messages.scene import graph_message, graph_of
from graphcot_ros.perception.lessons import open_lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.recording import layout
from graphcot_ros.recording.footage import Footage
from graphcot_ros.recording.reading import read_bag, recorded_configurations
from graphcot_ros.recording.replay.differences import graph_difference
from graphcot_ros.recording.replay.perceiving import PerceptionReplay
from graphcot_ros.recording.replay.reasoning import Exchange, PlannerReplay
from graphcot_ros.scene.graph import SceneGraph

# A bag must not make this machine run a file or call a server. It holds the two stores itself.
_ONLY_IF_GIVEN = ("skill_files", "language_url", "language_model")
_IN_THE_BAG = ("objects_file", "memory_file")
_MODELS = ("model", "mask_model", "detector_model")


@dataclass(frozen=True)
class Difference:
    stage: str
    time_s: float  # from the start of the bag
    text: str


@dataclass
class Replay:
    compared: bool = False  # the bag has results of its own
    exact: bool = False  # it begins where perception did
    frames: int = 0
    differences: list[Difference] = field(default_factory=list)  # each stage's first, in order
    exchanges: list[Exchange] = field(default_factory=list)
    graph: SceneGraph | None = None  # today's last
    notes: list[str] = field(default_factory=list)

    @property
    def identical(self) -> bool | None:
        return not self.differences if self.compared else None


class Replayer:
    def __init__(
        self,
        changes: Mapping[str, Mapping[str, Any]],
        instruction: str = "",
        load_models: Callable[[SceneGraphParameters], Models] = Models,
    ) -> None:
        """`changes` has, by node, the parameters that replace the recorded ones."""
        self._changes, self._instruction, self._load_models = changes, instruction, load_models

    def run(self, path: Path) -> Replay:
        self._result = result = Replay()
        self._recorded = recorded_configurations(path)
        camera = self._parameters(SceneGraphParameters, "scene_graph")
        planner = self._parameters(PlannerParameters, "planner")
        player = replace(self._parameters(PlayerParameters, "player"), bag=str(path))
        if "scene_graph" in self._recorded:
            models = self._recompute(path, camera, planner, player)
        else:
            models = self._watch(Footage(player), camera)
        if self._instruction and result.graph and not result.exchanges:
            conversation = assemble(planner, models.meaning, Memory(None))[0]
            decision = conversation.say(self._instruction, result.graph)
            result.exchanges.append(Exchange(self._instruction, now=decision.outcome))
        return result

    def _parameters[T](self, kind: type[T], node: str) -> T:
        recorded, changes = (
            self._recorded.get(node, {}).get("parameters", {}),
            self._changes.get(node, {}),
        )
        for name in _ONLY_IF_GIVEN:
            if recorded.get(name) and name not in changes:
                self._result.notes.append(
                    f"It was recorded with {name}:={recorded[name]}, which is used only if given."
                )
        known = {each.name for each in fields(kind)} - {*_ONLY_IF_GIVEN, *_IN_THE_BAG}  # type: ignore[arg-type]
        values = {name: value for name, value in recorded.items() if name in known}
        for name in _MODELS:
            model = values.get(name)
            if (
                model
                and name not in changes
                and model != getattr(kind, name)
                and not is_here(str(model))
            ):
                raise BadInputError(
                    f"The bag's {name} is not on this machine: give {name}:={model} to fetch it."
                )
        values["robot"] = layout.robot_of(recorded, changes.get("robot", ""))
        return build_settings(kind, values | dict(changes), f"{node} parameter")

    def _recompute(
        self,
        path: Path,
        camera: SceneGraphParameters,
        planner: PlannerParameters,
        player: PlayerParameters,
    ) -> Models:
        result, start = self._result, next(islice(read_bag(path), 1))[0]
        calibration = read_calibration(Path(player.file).expanduser()) if player.file else None
        models, found, thinned = self._load_models(camera), dict[str, Difference](), False

        def differs(stage: str, time: float, text: str) -> None:
            found.setdefault(stage, Difference(stage, round(time - start, 3), text))

        with tempfile.TemporaryDirectory(prefix="graphcot_") as folder:
            perception = PerceptionReplay(camera, models, calibration, Path(folder))
            reasoning = PlannerReplay(
                planner,
                models.meaning,
                Path(folder),
                lambda time, text: differs("reasoning", time, text),
                self._instruction,
            )
            for time, entry in read_bag(path):
                thinned |= entry.topic == layout.THINNED
                if not thinned:
                    perception.take(entry)
                reasoning.take(time, entry)
                if entry.topic != topics.SCENE_GRAPH:
                    continue
                recorded = graph_of(entry.message)
                today = None if thinned else perception.graph(recorded)
                result.graph = today or result.graph
                if today and (text := graph_difference(recorded, today, perception.exact)):
                    differs("perception", time, text)
                elif perception.exact and not (today or thinned):
                    differs("perception", time, f"there is no graph: {perception.trouble}")
                # Graphs that agree only roughly would give the planner other grasps.
                fresh = today if perception.exact or "perception" in found else None
                reasoning.on_graph(graph_of(graph_message(fresh, "")) if fresh else recorded)
            reasoning.finish()
        if not (result.graph or found):
            raise BadInputError(
                f"No frame in {path} gives a graph: {perception.trouble or 'it has none'}."
            )
        result.compared, result.exact, result.frames = True, perception.exact, perception.frames
        result.differences = sorted(found.values(), key=lambda each: each.time_s)
        result.exchanges = reasoning.exchanges
        if thinned:
            result.notes.append(
                f"The task was too long to keep whole: {result.frames} frames were compared."
            )
        if reasoning.unfollowed:
            result.notes.append(
                "A task that began before the bag, or whose calls were lost, was not compared."
            )
        return models

    def _watch(self, footage: Footage, parameters: SceneGraphParameters) -> Models:
        result, parameters = self._result, replace(parameters, arm_optional=True)
        models, perception = (
            self._load_models(parameters),
            Perception(parameters, open_lessons(parameters)),
        )
        camera, trouble = footage.camera, ""
        result.notes.append(f"The camera is {camera.color_topic} with {camera.depth_topic}.")
        if footage.made_up_base:
            result.notes.append(
                "TF has no arm, so the base is put across the table from the camera."
            )
        for _, item in footage.play(parameters.rate_hz):
            if isinstance(item, list):
                perception.transforms.add(item)
                continue
            try:
                models.run_to_end(perception, perception.process(item))
                result.graph, result.frames = perception.graph(), result.frames + 1
            except (PerceptionError, TransformError) as error:
                trouble = "it lacks " * isinstance(error, TransformError) + str(error)
        if footage.waited_s > 1:
            result.notes.append(
                f"The first {footage.waited_s:.0f} s of frames have no TF, and were skipped."
            )
        if result.graph is None:
            raise BadInputError(f"No frame in {footage.path} gives a graph: {trouble}.")
        return models
