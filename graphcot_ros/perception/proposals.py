"""Asks SAM what it sees at points spread over a group of pieces."""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.outlines import trimmed_range
from graphcot_ros.perception.view import View

AREA_PER_PROMPT_M2 = 0.045**2
LID_M = 0.018
FLAT_M = 0.0038
MOST_PROMPTS = 5  # per piece

Window = tuple[slice, slice]


class MaskModel(Protocol):
    def masks(self, image: Array, prompts: Array, size: tuple[int, int]) -> tuple[Array, Array]: ...


@dataclass(frozen=True, eq=False)
class Patch:
    """A window of a view, with an image of the piece numbers in it."""

    view: View
    window: Window
    pieces: Array

    @staticmethod
    def around(view: View, pixels: Array, pieces: Array) -> "Patch":
        image = np.zeros(view.depth.shape, np.int32)
        image.flat[pixels] = pieces
        window = square_window(image > 0)
        return Patch(view, window, image[window])

    @property
    def depth(self) -> Array:
        return self.view.depth[self.window]

    @property
    def colors(self) -> Array:
        return self.view.color_in(self.window)[:: self.view.stride, :: self.view.stride]

    @cached_property
    def pixel(self) -> float:
        """The side of a pixel there, in metres."""
        return float(np.median(self.depth[self.pieces > 0])) / self.view.camera.fx

    def is_flat(self, mask: Array) -> bool:
        """Whether it is one face or a lid, and not a body."""
        points = self.view.cloud[self.window][mask]
        lid = np.subtract(*np.percentile(points[:, 2], (95, 5))) < LID_M
        return bool(lid or np.linalg.eigvalsh(np.cov(points.T))[0] < FLAT_M**2)

    def gap(self, first: Array, second: Array) -> float:
        """Between the bulk of two masks' points."""
        (low, high), (other_low, other_high) = (
            trimmed_range(self.view.cloud[self.window][mask].T, 0.1) for mask in (first, second)
        )
        return float(np.linalg.norm(np.maximum(low - other_high, other_low - high).clip(0)))

    def parts(self, labels: Array) -> list[Array]:
        """The view's pixels for each label, in the labels' order."""
        index = np.arange(self.view.depth.size).reshape(self.view.depth.shape)[self.window]
        return [index[labels == label] for label in np.unique(labels[labels > 0])]


@dataclass(frozen=True, eq=False)
class Proposal:
    mask: Array  # of the patch, and only on its pieces
    quality: float
    seed: tuple[int, int]

    def overlap(self, mask: Array) -> float:
        return np.count_nonzero(self.mask & mask) / np.count_nonzero(self.mask | mask)


def square_window(mask: Array) -> Window:
    """Around the mask, near enough to square, with some surroundings."""
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    side = int(1.15 * max(width, height)) + 16

    def span(start: int, length: int, limit: int) -> slice:
        first = max(0, min(start + (length - side) // 2, limit - side))
        return slice(first, min(first + side, limit))

    return span(top, height, mask.shape[0]), span(left, width, mask.shape[1])


def propose(patch: Patch, bare: Array, model: MaskModel) -> list[Proposal]:
    """`bare` is where the patch shows the table."""
    pieces, covered = patch.pieces, patch.pieces > 0
    seeds = [
        seed
        for piece in np.unique(pieces[covered])
        for seed in _seeds(pieces == piece, patch.pixel)
    ]
    prompts = (np.array(seeds)[:, ::-1] + 0.5) / pieces.shape[::-1]
    masks, qualities = model.masks(patch.view.color_in(patch.window), prompts, pieces.shape)
    # The floor of a container is as low as the table, but unlike the table it is enclosed.
    corners = cv2.convexHull(cv2.findNonZero(covered.astype(np.uint8)))
    table = bare & (cv2.fillConvexPoly(np.zeros(pieces.shape, np.uint8), corners, (1,)) == 0)
    return [
        Proposal(mask & covered, float(quality), seed)
        for seed, three, its_qualities in zip(seeds, masks, qualities, strict=True)
        for mask, quality in zip(three, its_qualities, strict=True)
        if mask[seed] and np.sum(mask & table) < 0.3 * mask.sum()
    ]


def _seeds(piece: Array, pixel: float) -> list[tuple[int, int]]:
    """Points well inside the piece and spread over it."""
    inside = cv2.distanceTransform(np.pad(piece, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
    spots = np.argwhere(inside >= min(inside.max() * 0.6, 0.015 / pixel))
    chosen = [int(inside[tuple(spots.T)].argmax())]
    count = min(MOST_PROMPTS, round(piece.sum() * pixel**2 / AREA_PER_PROMPT_M2 + 1))
    while len(chosen) < count:
        gaps = np.linalg.norm(spots[:, None] - spots[chosen], axis=2).min(axis=1)
        chosen.append(int(gaps.argmax()))
    return [(int(row), int(column)) for row, column in spots[chosen]]
