"""Temporal ensembling: overlapping chunks become one horizon."""

from dataclasses import dataclass, replace

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import Array
from graphcot_ros.policy.easing import PEAK_ACCELERATION, progress

AGREEMENT_RAD = 0.08  # chunks farther apart may pass on two sides of something
SEAMLESS_RAD = 0.004
COMMITTED_S = 0.07  # the controller has already planned this far
SHORTEST_HAND_OVER_S = 0.2
HAND_OVER_ACCELERATION = 3.0  # rad/s², that the change of course adds


@dataclass(frozen=True, eq=False)
class _HandOver:
    old: ActionChunk
    start: float
    duration: float

    def applied(self, horizon: ActionChunk) -> ActionChunk:
        share = progress((horizon.times - self.start) / self.duration)[:, None]
        actions = horizon.actions.copy()
        actions[:, :-1] += (1 - share) * (_joints(self.old, horizon.times) - actions[:, :-1])
        return replace(horizon, actions=actions)


class TemporalEnsembler:
    """Averages what agreeing chunks say about the same target time, with ACT's weights.

    Of the chunks that cover a time, the i-th oldest weighs exp(-decay * i). Those that disagree
    with the newest, or serve another sub-goal, are dropped, and the horizon fades over to it.
    """

    def __init__(self, decay: float, averages: bool = True) -> None:
        self.horizon: ActionChunk | None = None
        self._decay, self._averages = decay, averages
        self._chunks: list[ActionChunk] = []
        self._hand_over: _HandOver | None = None

    def add(self, chunk: ActionChunk, now: float, resting: Array | None = None) -> ActionChunk:
        """The horizon, on the newest chunk's time grid. `now` is on the chunks' clock.

        The first one fades in from where the arm is `resting`.
        """
        chunks = sorted([*self._chunks, chunk], key=lambda each: each.stamp)
        newest, times = chunks[-1], chunks[-1].times
        current = [each for each in chunks if each is newest or each.times[-1] >= now - 1e-9]
        agreeing = [each for each in current if _agrees(each, newest, now)]
        changes = any(each not in agreeing for each in self._chunks if each in current)
        self._chunks = agreeing = agreeing if self._averages else [newest]
        covers = np.array([times <= each.times[-1] + 1e-9 for each in agreeing])
        weights = covers * np.exp(-self._decay * (np.cumsum(covers, axis=0) - 1))
        predictions = np.array([_joints(each, times) for each in agreeing])
        joints = np.einsum("ct,ctj->tj", weights / weights.sum(axis=0), predictions)
        # The mean of open and closed would hold nothing and clear nothing.
        horizon = replace(newest, actions=np.column_stack([joints, newest.actions[:, -1]]))
        if self.horizon is None and resting is not None:
            still = replace(newest, actions=np.tile(np.append(resting, 0), (2, 1)))
            self._hand_over = _hand_over(still, horizon, now, 0.0)
        elif self.horizon and changes:
            self._hand_over = _hand_over(self.horizon, horizon, now, SHORTEST_HAND_OVER_S)
        self.horizon = self._hand_over.applied(horizon) if self._hand_over else horizon
        return self.horizon


def _agrees(chunk: ActionChunk, newest: ActionChunk, now: float) -> bool:
    times = newest.times[(newest.times >= now - 1e-9) & (newest.times <= chunk.times[-1] + 1e-9)]
    gap = np.abs(_joints(chunk, times) - _joints(newest, times)).max(initial=0)
    return chunk.subgoal_id == newest.subgoal_id and bool(gap <= AGREEMENT_RAD)


def _hand_over(old: ActionChunk, new: ActionChunk, now: float, within: float) -> _HandOver | None:
    start = now + COMMITTED_S
    times = start + np.array([0, within])
    gap = np.abs(_joints(old, times) - _joints(new, times)).max()
    duration = max(SHORTEST_HAND_OVER_S, np.sqrt(PEAK_ACCELERATION * gap / HAND_OVER_ACCELERATION))
    return _HandOver(old, start, duration) if gap > SEAMLESS_RAD else None


def _joints(chunk: ActionChunk, times: Array) -> Array:
    place = np.clip((times - chunk.stamp) / chunk.period, 0, len(chunk.actions) - 1)
    before = np.minimum(place.astype(int), len(chunk.actions) - 2)
    share, joints = (place - before)[:, None], chunk.actions[:, :-1]
    return np.asarray(joints[before] * (1 - share) + joints[before + 1] * share)
