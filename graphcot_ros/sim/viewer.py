"""MuJoCo's window on the world."""

import os
import sys
import time
import warnings

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.sim.world import World

FRAME_S = 1 / 30


def has_display() -> bool:
    """One that answers: over SSH, DISPLAY is often set and dead."""
    if sys.platform != "linux" or not os.environ.get("DISPLAY"):
        return False
    import glfw

    with warnings.catch_warnings(action="ignore"):
        return bool(glfw.init())


class Viewer:
    def __init__(self, world: World) -> None:
        if not has_display():
            raise BadInputError(
                "There is no display for the viewer: set DISPLAY, or viewer:=false."
            )
        import mujoco.viewer  # loads GLFW, which a machine without a display may not have

        # The window has its own state: its sliders must not move the arm behind the controller.
        self._world, self._data = world, mujoco.MjData(world.model)
        self._handle = mujoco.viewer.launch_passive(
            world.model, self._data, show_left_ui=False, show_right_ui=False
        )
        self._handle.cam.distance = 1.9
        self._shown = 0.0

    def show(self) -> None:
        if self._handle.is_running() and time.monotonic() - self._shown > FRAME_S:
            self._shown = time.monotonic()
            self._data.qpos[:] = self._world.data.qpos
            self._handle.sync(state_only=True)

    def close(self) -> None:
        self._handle.close()
