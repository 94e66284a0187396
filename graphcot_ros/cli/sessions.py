"""Opens a simulated run, importing only what that kind of run needs."""

from functools import cache
from typing import TYPE_CHECKING

from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.perception.model_files import model_folder
from graphcot_ros.pipeline.session import Listener, Session
from graphcot_ros.sim.scenes import Scene

if TYPE_CHECKING:
    from graphcot_ros.perception.naming import Namer


def open_session(
    parameters: GraphParameters, scene: Scene, listener: Listener, on_ros: bool
) -> Session:
    model_folder(parameters.scene_graph.model)  # here, where its download's progress can be seen
    if on_ros:
        from graphcot_ros.cli.live import LiveSession

        return LiveSession(parameters, listener)
    from graphcot_ros.pipeline.lockstep import Lockstep

    return Lockstep(parameters, scene, _namer(parameters.scene_graph.model), listener)


@cache
def _namer(model: str) -> "Namer":
    from graphcot_ros.perception.naming import Namer

    return Namer(model)
