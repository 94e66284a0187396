"""Opens and records a simulated run, importing only what that kind of run needs."""

import contextlib
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphcot_ros.core.parameters import GraphParameters, SceneGraphParameters
from graphcot_ros.evaluation.blaming import blame_episode
from graphcot_ros.evaluation.episode import Episode
from graphcot_ros.perception.model_files import fetch_models
from graphcot_ros.pipeline.session import Listener, Session
from graphcot_ros.recording import layout
from graphcot_ros.recording.blame import write_score
from graphcot_ros.recording.failures import Failures
from graphcot_ros.recording.writing import METADATA
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.layout import Scene

if TYPE_CHECKING:
    from graphcot_ros.perception.models import Models


class Take:
    """The recording of a run. Here it is the scorer that decides what is kept as a failure."""

    def __init__(self, parameters: GraphParameters) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="graphcot_")
        self._failures, self._asked = Failures(parameters.recorder), parameters.recorder.record_dir
        self.bag = Path(self._asked or Path(self._scratch.name, "run")).expanduser()
        recorder = replace(parameters.recorder, record_dir=str(self.bag), failures_mb=0)
        self._judged = False
        self.parameters = replace(parameters, recorder=recorder)

    def judge(self, episode: Episode, scene: Scene) -> dict[str, Any]:
        """Once the session is closed. Returns the episode's results, with the stage to blame."""
        score, kept = episode.score, self.bag if self._asked else None
        self._judged = True
        blame = blame_episode(episode, scene, self.bag, load_profile(self.parameters.planner.robot))
        with contextlib.suppress(OSError):  # a full disk does not cost the results
            write_score(self.bag, blame)
            if not kept and (blame or score.collisions or score.wrong_object):
                kept = self._failures.adopt(self.bag)
        return episode.as_dict() | {
            "stage": blame and (blame.stage or None),
            "evidence": blame and blame.evidence,
            "recording": kept and str(kept),
        }

    def close(self) -> None:
        """A task that a crash or Ctrl-C has cut short is a failure too."""
        with self._scratch, contextlib.suppress(OSError):
            unkept = not (self._judged or self._asked)
            if unkept and layout.OUTCOME in (self.bag / METADATA).read_text("utf-8"):
                self._failures.adopt(self.bag)


def open_session(
    parameters: GraphParameters, scene: Scene, listener: Listener, on_ros: bool
) -> Session:
    fetch_models(parameters.scene_graph)
    if on_ros:
        from graphcot_ros.cli.live import LiveSession

        return LiveSession(parameters, listener)
    from graphcot_ros.pipeline.lockstep import Lockstep

    return Lockstep(parameters, scene, _models(parameters.scene_graph), listener)


@cache
def _models(parameters: SceneGraphParameters) -> "Models":
    from graphcot_ros.perception.models import Models

    return Models(parameters)
