"""A time-aware tree of transforms, as tf2 keeps, that needs no ROS."""

from bisect import bisect_left
from collections.abc import Iterable

import numpy as np

from graphcot_ros.core.errors import TransformError
from graphcot_ros.core.geometry import Array, invert, pose_between
from graphcot_ros.core.observation import RgbdFrame, Sight, Transform

HISTORY_S = 5.0
OTHER_CLOCK_S = 1000.0


def _stamp(transform: Transform) -> float:
    return transform.stamp or 0.0


class TransformBuffer:
    def __init__(self) -> None:
        self._history: dict[str, list[Transform]] = {}  # by child, oldest first

    def add(self, transforms: Iterable[Transform]) -> None:
        for transform in transforms:
            history = self._history.setdefault(transform.child, [])
            if history and (
                transform.stamp is None
                or history[-1].stamp is None
                or history[-1].parent != transform.parent
                or transform.stamp < history[-1].stamp - HISTORY_S  # the clock went back
            ):
                history.clear()
            index = bisect_left(history, _stamp(transform), key=_stamp)
            repeated = index < len(history) and history[index].stamp == transform.stamp
            history[index : index + repeated] = [transform]  # as from a short bag in a loop
            del history[: bisect_left(history, _stamp(history[-1]) - HISTORY_S, key=_stamp)]

    def lookup(self, target: str, sources: Iterable[str], stamp: float) -> dict[str, Array]:
        """`target_from_source` for each source at `stamp`. It never extrapolates."""
        target_chain = self.ancestors(target)
        known: dict[str, Array] = {}  # parent_from_child, shared between the sources

        def ancestor_from(chain: list[str], ancestor: str) -> Array:
            pose = np.eye(4)
            for child in chain[: chain.index(ancestor)]:
                if child not in known:
                    known[child] = self._at(child, stamp)
                pose = known[child] @ pose
            return pose

        poses = {}
        for source in sources:
            chain = self.ancestors(source)
            ancestor = next((frame for frame in chain if frame in target_chain), None)
            if ancestor is None:
                raise TransformError(
                    f"the transform from {target} to {source} on /tf or /tf_static"
                )
            poses[source] = invert(ancestor_from(target_chain, ancestor)) @ ancestor_from(
                chain, ancestor
            )
        return poses

    def sight(self, base_frame: str, frame: RgbdFrame) -> Sight:
        return Sight.of(
            frame, self.lookup(base_frame, [frame.frame_id], frame.stamp)[frame.frame_id]
        )

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself up to its tree's root."""
        chain = [frame]
        while chain[-1] in self._history:
            parent = self._history[chain[-1]][-1].parent
            if parent in chain:
                raise TransformError(f"a transform tree without a loop through {parent}")
            chain.append(parent)
        return chain

    def _at(self, child: str, stamp: float) -> Array:
        history = self._history[child]
        if history[-1].stamp is None:
            return history[-1].parent_from_child
        index = bisect_left(history, stamp - 1e-6, key=_stamp)
        if index < len(history) and _stamp(history[index]) - stamp < 1e-6:
            return history[index].parent_from_child
        if index in (0, len(history)):
            lag = stamp - _stamp(history[-1])
            cause = f"it is {lag:.2f} s stale" if lag > 0 else "the image is older than all of it"
            if abs(lag) > OTHER_CLOCK_S:
                cause = "camera and arm are on different clocks: check use_sim_time"
            parent = history[-1].parent
            raise TransformError(
                f"the transform from {parent} to {child} at {stamp:.3f} s ({cause})"
            )
        before, after = history[index - 1], history[index]
        share = (stamp - _stamp(before)) / (_stamp(after) - _stamp(before))
        return pose_between(before.parent_from_child, after.parent_from_child, share)
