"""RT-2's action: 8 tokens of 256 bins, for terminate, translation, rotation and gripper."""

from typing import Any

import numpy as np

from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.geometry import Array

BINS, TOKENS = 256, 8
MIDDLE = BINS // 2
# Bins are even in asinh(value / unit), so a small move is as exact, for its size, as a large one.
_UNITS, _RANGES = np.repeat([0.004, 0.03], 3), np.repeat([0.8, 3.2], 3)
_BINS_PER_UNIT = (MIDDLE - 1) / np.arcsinh(_RANGES / _UNITS)


def twist_bins(twist: Array) -> Array:
    bins = MIDDLE + np.arcsinh(twist / _UNITS) * _BINS_PER_UNIT
    return np.asarray(bins.round().clip(1, BINS - 1).astype(int))


def twist_of(bins: Array) -> Array:
    return np.asarray(np.sinh((bins - MIDDLE) / _BINS_PER_UNIT) * _UNITS)


def borrowed_tokens(tokenizer: Any) -> Array:
    """The token of each bin: the numbers' own if each has one, or else the least used.

    Byte-pair encoding numbers its tokens from the most frequent to the least.
    """
    numbers = [tokenizer.encode(str(each), add_special_tokens=False) for each in range(BINS)]
    if all(len(each) == 1 for each in numbers) and len({*map(tuple, numbers)}) == BINS:
        return np.array(numbers)[:, 0]
    special = {*tokenizer.all_special_ids, *tokenizer.added_tokens_decoder}
    return np.array([each for each in range(len(tokenizer)) if each not in special][-BINS:])


def bins_of(tokens: Array, borrowed: Array) -> Array:
    found = tokens[:, None] == borrowed
    if len(tokens) != TOKENS or not found.any(axis=1).all():
        raise GraphCotError(f"the model wrote {tokens.astype(int).tolist()}, which is no action")
    return np.asarray(found.argmax(axis=1))
