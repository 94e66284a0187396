"""Pictures and words as tokens."""

import itertools
import re
import zlib
from functools import lru_cache

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from graphcot_ros.core.geometry import Array

WORD_TOKENS, WORD_BUCKETS = 8, 2048
_ARTICLES = ("the", "a")


@lru_cache(1024)
def word_ids(text: str) -> Array:
    """Each word, or Chinese character, is hashed: there is no vocabulary to keep. 0 is padding."""
    words = [each for each in re.findall(r"[a-z0-9_]+|\w", text.lower()) if each not in _ARTICLES]
    ids = [1 + zlib.crc32(word.encode()) % (WORD_BUCKETS - 1) for word in words[:WORD_TOKENS]]
    return np.array(ids + [0] * (WORD_TOKENS - len(ids)))


def word_embedding(width: int) -> nn.Embedding:
    embedding = nn.Embedding(WORD_BUCKETS, width, padding_idx=0)
    # From nothing, so that a word that training never met says nothing.
    nn.init.zeros_(embedding.weight)
    return embedding


def square(color: Array, side: int) -> Array:
    return cv2.resize(color, (side, side), interpolation=cv2.INTER_AREA)


def perceptron(*sizes: int) -> nn.Sequential:
    layers = [(nn.Linear(a, b), nn.GELU()) for a, b in itertools.pairwise(sizes)]
    return nn.Sequential(*[each for pair in layers for each in pair][:-1])


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.layers = nn.LayerNorm(width), perceptron(width, width, width)

    def forward(self, hidden: Tensor, condition: Tensor | float = 0.0) -> Tensor:
        return hidden + self.layers(self.norm(hidden) + condition)


class PatchEncoder(nn.Module):
    """(B, frames, side, side, channels) to (B, frames × grid², width)."""

    def __init__(self, side: int, grid: int, width: int, channels: int = 3) -> None:
        super().__init__()
        self._grid, self._cut = grid, side // grid // 2
        inner = max(width // 4, 16)
        self.quarters = nn.Sequential(nn.Linear(channels * self._cut**2, inner), nn.GELU())
        self.patches = nn.Linear(4 * inner, width)
        self.places = nn.Parameter(torch.randn(2 * grid * grid, width) * 0.02)

    def forward(self, frames: Tensor) -> Tensor:
        grid, cut = self._grid, self._cut
        cells = frames.reshape(-1, grid, 2, cut, grid, 2, cut * frames.shape[-1])
        quarters = cells.permute(0, 1, 4, 2, 5, 3, 6).reshape(
            len(frames), -1, 4, cut * cells.shape[-1]
        )
        return self.patches(self.quarters(quarters).flatten(2)) + self.places


def goal_maps(pixels: Tensor, size: Tensor, side: int) -> Tensor:
    """(B, side, side, K) of √(distance to each of (B, K, 2) pixels / diagonal).

    `size` is the image's (B, 2) width and height.
    """
    shares = (torch.arange(side, device=pixels.device) + 0.5) / side
    columns, rows = (
        (shares[None, :, None] * size[:, None, None, axis] - pixels[:, None, :, axis]) ** 2
        for axis in (0, 1)
    )
    return (
        ((rows[:, :, None] + columns[:, None]) / (size**2).sum(1)[:, None, None, None])
        .sqrt_()
        .sqrt_()
    )
