"""Frozen DINO patches, lifted to 3D, with the shape of the table round them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
import transformers

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.networks import fastest_device, imagenet_input, loading
from graphcot_ros.core.observation import Sight

CELL_M, REACH_M, HEIGHT_UNIT_M = 0.004, 1.0, 0.0015
CELLS = round(2 * REACH_M / CELL_M)
STANDING_M = (0.008, 0.3)  # above the table
BASE_RADIUS_M = 0.2
_SAMPLES = 10  # a side, of the depth under each patch


@dataclass(frozen=True, eq=False)
class Patches:
    """Those that show something standing on the table, from all cameras."""

    features: Array  # (N, D + 3) float16: DINO's, then the mean colour
    points: Array  # (N, 3) in the base frame
    table: float  # its height
    relief: Array  # (CELLS, CELLS) by x and y: 0 unseen, 1 the table, and up in HEIGHT_UNIT_M

    def standing(self) -> Array:
        """(N, 3) the tops of all that stands on the table."""
        cells = np.argwhere(self.relief > 1 + STANDING_M[0] / HEIGHT_UNIT_M)
        heights = self.table + (self.relief[tuple(cells.T)] - 1) * HEIGHT_UNIT_M
        return np.column_stack([(cells + 0.5) * CELL_M - REACH_M, heights])


class PatchLifter:
    def __init__(self, model: str, width: int) -> None:
        self._device, self._dtype = fastest_device()
        with loading(model, "checkpoint", "dino") as folder:
            self._model: Any = transformers.AutoModel.from_pretrained(folder, dtype=self._dtype)
        self._model.to(self._device)
        self._side = int(self._model.config.patch_size)
        self._columns = width // self._side
        self.size = int(self._model.config.hidden_size) + 3

    def __call__(self, sights: Sequence[Sight]) -> Patches:
        clouds = [sight.cloud() for sight in sights]
        points = np.concatenate([cloud.reshape(-1, 3) for cloud in clouds])
        points = points[_in_reach(points)]
        if len(points) < 100:
            raise PerceptionError("the cameras show no depth within the arm's reach")
        counts, edges = np.histogram(points[:, 2], np.arange(-1, 1, 0.01))
        table = float(
            np.median(points[np.abs(points[:, 2] - edges[counts.argmax()] - 0.005) < 0.015, 2])
        )
        found = [
            self._lift(sight.color, cloud, table)
            for sight, cloud in zip(sights, clouds, strict=True)
        ]
        features, anchors = map(np.concatenate, zip(*found, strict=True))
        if not len(anchors):
            raise PerceptionError("nothing stands on the table")
        return Patches(features, anchors, table, _relief(points, table))

    def _lift(self, color: Array, cloud: Array, table: float) -> tuple[Array, Array]:
        columns = self._columns
        rows = round(columns * color.shape[0] / color.shape[1])
        image = cv2.resize(
            color, (columns * self._side, rows * self._side), interpolation=cv2.INTER_CUBIC
        )
        with torch.inference_mode():
            tokens = self._model(imagenet_input(image).to(self._device, self._dtype))[0]
        features = tokens[0, -rows * columns :].float().cpu().numpy()

        def by_patch(values: Array) -> Array:
            size = (columns * _SAMPLES, rows * _SAMPLES)
            cells = cv2.resize(values, size, interpolation=cv2.INTER_NEAREST)
            cells = cells.reshape(rows, _SAMPLES, columns, _SAMPLES, 3).swapaxes(1, 2)
            return np.asarray(cells.reshape(rows * columns, -1, 3))

        points, colors = by_patch(cloud), by_patch(color)
        height = points[..., 2] - table
        stands = _in_reach(points) & (height > STANDING_M[0]) & (height < STANDING_M[1])
        counts = stands.sum(axis=1)
        kept = np.flatnonzero(counts >= _SAMPLES**2 // 5)
        # A point that is really there: the mean of two things would lie between them.
        middle = np.argsort(np.where(stands, height, np.inf)[kept], axis=1)[
            range(len(kept)), counts[kept] // 2
        ]
        tints = (colors * stands[..., None])[kept].sum(axis=1) / counts[kept, None] / 64 - 2
        return np.hstack([features[kept], tints]).astype(np.float16), points[kept, middle]


def _in_reach(points: Array) -> Array:
    radius = np.hypot(points[..., 0], points[..., 1])
    return np.asarray(
        (radius > BASE_RADIUS_M) & (radius < REACH_M - CELL_M) & (np.abs(points[..., 2]) < 0.99)
    )


def _relief(points: Array, table: float) -> Array:
    points = points[np.abs(points[:, 2] - table) < STANDING_M[1]]
    cells = ((points[:, :2] + REACH_M) / CELL_M).astype(int)
    levels = (1.5 + (points[:, 2] - table).clip(0) / HEIGHT_UNIT_M).astype(np.uint8)
    relief = np.zeros((CELLS, CELLS), np.uint8)
    np.maximum.at(relief, tuple(cells.T), levels)
    # Pixels are about as far apart as cells, which leaves pinholes.
    closed = cv2.morphologyEx(relief, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    return np.asarray(np.where(relief, relief, closed))
