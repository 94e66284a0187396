"""Water is beads: in a cup from the start, or let out by a dispenser when it is asked."""

import mujoco
import numpy as np

from graphcot_ros.core.geometry import Array, make_pose, transform_points
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import SPOUT_FRAME
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.objects import SPOUT

BEADS = 10
BEAD_RADIUS_M = 0.005
BEAD_KG = 0.006
DRIP_S = 0.15
SURVEY_ERROR_M = 0.002  # of the spout's place in TF


def bead_positions(scene: Scene) -> Array:
    if scene.beads_in is None:
        return np.empty((0, 3))
    holder, index = scene.objects[scene.beads_in], np.arange(BEADS)
    if holder.kind == "dispenser":  # its tank is the floor, out of sight
        return np.column_stack(
            [0.03 * index, np.zeros(BEADS), np.full(BEADS, BEAD_RADIUS_M - 0.75)]
        )
    angle, layer = 2 * np.pi * index / 5, index // 5
    ring = np.column_stack(
        [0.013 * np.cos(angle + layer), 0.013 * np.sin(angle + layer), 0.015 + 0.011 * layer]
    )
    return transform_points(holder.pose, ring)


class Dispenser:
    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, scene: Scene) -> None:
        self._model, self._data, self._seed = model, data, scene.seed
        machines = [thing for thing in scene.objects if thing.kind == "dispenser"]
        self._spout = machines[0].pose @ make_pose(SPOUT) if machines else None
        self._poured = BEADS
        self._next_at = 0.0

    @property
    def is_running(self) -> bool:
        return self._poured < BEADS or self._data.time < self._next_at

    def transforms(self, base_frame: str) -> list[Transform]:
        if self._spout is None:
            return []
        error = np.random.default_rng([self._seed, 8]).normal(0, SURVEY_ERROR_M, 3)
        return [Transform(None, base_frame, SPOUT_FRAME, make_pose(error) @ self._spout)]

    def start(self) -> str:
        """Returns why it cannot, or nothing."""
        if self._spout is None:
            return "this scene has no dispenser"
        self._poured = 0
        return ""

    def run(self) -> None:
        if self._poured < BEADS and self._data.time >= self._next_at and self._spout is not None:
            joint = self._data.joint(self._model.body(f"bead_{self._poured}").jntadr[0])
            joint.qpos[:3], joint.qvel[:] = self._spout[:3, 3] - (0, 0, BEAD_RADIUS_M), 0
            self._poured += 1
            self._next_at = self._data.time + DRIP_S * (1 if self._poured < BEADS else 3)
