"""MuJoCo's window on the world."""

import os
import sys
import time

from graphcot_ros.sim.world import World

FRAME_S = 1 / 30


def has_display() -> bool:
    return sys.platform == "linux" and bool(os.environ.get("DISPLAY"))


class Viewer:
    def __init__(self, world: World) -> None:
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
