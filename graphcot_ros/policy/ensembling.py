"""Temporal ensembling: overlapping chunks become one horizon."""

from dataclasses import replace

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import Array


class TemporalEnsembler:
    """Averages what the chunks say about the same target time, with ACT's weights.

    Of the chunks that cover a time, the i-th oldest weighs exp(-decay * i).
    """

    def __init__(self, decay: float) -> None:
        self._decay = decay
        self._chunks: list[ActionChunk] = []

    def add(self, chunk: ActionChunk) -> ActionChunk:
        """The blended horizon, on the time grid of the newest chunk."""
        # Chunks for another sub-goal lead somewhere else.
        rivals = [
            other
            for other in self._chunks
            if (other.subgoal_id, other.stop_epoch) == (chunk.subgoal_id, chunk.stop_epoch)
        ]
        chunks = sorted([*rivals, chunk], key=lambda each: each.stamp)
        newest, times = chunks[-1], chunks[-1].times
        self._chunks = [each for each in chunks if each.times[-1] >= newest.stamp - 1e-9]
        covers = np.array([times <= each.times[-1] + 1e-9 for each in self._chunks])
        weights = covers * np.exp(-self._decay * (np.cumsum(covers, axis=0) - 1))
        predictions = np.array([_resample(each, times) for each in self._chunks])
        actions = np.einsum("ct,ctj->tj", weights / weights.sum(axis=0), predictions)
        # The mean of open and closed would hold nothing and clear nothing.
        actions[:, -1] = newest.actions[:, -1]
        return replace(newest, actions=actions)


def _resample(chunk: ActionChunk, times: Array) -> Array:
    place = np.clip((times - chunk.stamp) / chunk.period, 0, len(chunk.actions) - 1)
    before = np.minimum(place.astype(int), len(chunk.actions) - 2)
    share = (place - before)[:, None]
    return np.asarray(chunk.actions[before] * (1 - share) + chunk.actions[before + 1] * share)
