"""Opens and records a simulated run, importing only what that kind of run needs."""

import contextlib
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphcot_ros.core.model_files import fetch_models
from graphcot_ros.core.parameters import GraphParameters, SceneGraphParameters
from graphcot_ros.evaluation.blaming import blame_episode
from graphcot_ros.evaluation.episode import Episode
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
        self._failures, asked = Failures(parameters.recorder), parameters.recorder.record_dir
        self.bag, self._unasked = Path(asked or Path(self._scratch.name, "run")).expanduser(), False
        if self._failures.budget and not asked:
            with contextlib.suppress(OSError):  # there from the start, in case this is killed
                self.bag, self._unasked = self._failures.new_place(), True
        recorder = replace(
            parameters.recorder,
            record_dir=str(self.bag),
            record_unasked=self._unasked,
            failures_mb=0,
        )
        self.parameters, self._lasts = (
            replace(parameters, recorder=recorder),
            bool(asked or self._unasked),
        )
        self._failed: bool | None = None

    def judge(self, episode: Episode, scene: Scene) -> dict[str, Any]:
        """Once the session is closed. Returns the episode's results, with the stage to blame."""
        blame = blame_episode(episode, scene, self.bag, load_profile(self.parameters.planner.robot))
        self._failed = bool(blame or episode.score.collisions or episode.score.wrong_object)
        with contextlib.suppress(OSError):  # a full disk does not cost the results
            write_score(self.bag, blame)
        kept = self._lasts and (self._failed or not self._unasked)
        return episode.as_dict() | {
            "stage": blame and (blame.stage or None),
            "evidence": blame and blame.evidence,
            "recording": str(self.bag) if kept else None,
        }

    def close(self) -> None:
        """A task that a crash or Ctrl-C has cut short is a failure too."""
        with self._scratch:
            if self._unasked:
                with contextlib.suppress(OSError):
                    if self._failed is None:
                        self._failed = layout.OUTCOME in (self.bag / METADATA).read_text("utf-8")
                if not self._failed:
                    shutil.rmtree(self.bag, ignore_errors=True)
                self._failures.prune()


def open_session(
    parameters: GraphParameters, scene: Scene, listener: Listener, on_ros: bool
) -> Session:
    fetch_models(parameters.scene_graph)
    if on_ros:
        from graphcot_ros.cli.live import LiveSession

        return LiveSession(parameters, listener)
    from graphcot_ros.pipeline.lockstep import Lockstep

    return Lockstep(parameters, scene, loaded_models(parameters.scene_graph), listener)


@cache
def loaded_models(parameters: SceneGraphParameters) -> "Models":
    from graphcot_ros.perception.models import Models

    return Models(parameters)
