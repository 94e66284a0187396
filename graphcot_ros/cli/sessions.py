"""Opens a simulated run, importing only what that kind of run needs."""

from functools import cache
from typing import TYPE_CHECKING

from graphcot_ros.core.parameters import GraphParameters, SceneGraphParameters
from graphcot_ros.perception.model_files import fetch_models
from graphcot_ros.pipeline.session import Listener, Session
from graphcot_ros.sim.layout import Scene

if TYPE_CHECKING:
    from graphcot_ros.perception.models import Models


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
