"""What training, rehearsal and the running policy need of a network."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from graphcot_ros.core.geometry import Array
from graphcot_ros.policy.learned.encoders import square, word_ids
from graphcot_ros.policy.learned.moment import CLOSED_M, ROW_S, Moment, StateEncoder
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.robot.kinematics import Kinematics

Row = dict[str, Any]  # of one example: arrays and numbers
Batch = dict[str, Tensor]


def stacked(rows: Sequence[Mapping[str, Any]]) -> Batch:
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    return {
        name: torch.from_numpy(each.astype(np.float32) if each.dtype == float else each)
        for name, each in columns.items()
    }


class Learner(nn.Module):
    """Calling it on a batch gives the loss."""

    def varied(self, batch: Batch, generator: torch.Generator) -> Batch:
        """All that is random in a training step, so that workers can share one batch."""
        return batch


class Network(Learner):
    """Chunks are (rows, joints + 1) a tenth of a second apart; the last column is 1 or -1 for
    open or closed. A batch has `pictures`, the last two of the first camera."""

    stops_between: ClassVar[bool] = False  # it finishes each chunk before it looks again
    plans, plan = False, ""  # whether it says what it means to do, if it can; and what it said

    def __init__(self, preset: Preset, kinematics: Kinematics, reads_goal: bool) -> None:
        super().__init__()
        self.preset, self.kinematics, self.reads_goal = preset, kinematics, reads_goal
        self._state = StateEncoder(kinematics, reads_goal)

    def picture(self, color: Array) -> Array:
        return square(color, self.preset.image)

    def observe(self, moment: Moment) -> Row:
        state, scale = self._state(moment)
        words = word_ids(f"{moment.subgoal.skill} {moment.subgoal.words}")
        return {"state": state, "scale": scale, "words": words}

    def label(self, moment: Moment, row: Row, chunk: Array, known: Array) -> Row:
        """What to learn, given the chunk that is right in its `known` rows."""
        return {"target": self._relative(moment, row, chunk), "known": known}

    def act(self, batch: Batch, generator: torch.Generator) -> Tensor:
        raise NotImplementedError

    def chunk(self, moment: Moment, row: Row, output: Array) -> Array:
        joints = moment.positions + output[:, :-1] * _units(row, len(output))
        return np.column_stack([joints, np.where(output[:, -1] > 0, 1.0, -1.0)])

    def varied(self, batch: Batch, generator: torch.Generator) -> Batch:
        count = len(batch["state"])
        return batch | {"tint": 1 + 0.15 * torch.randn(count, 1, 1, 1, 3, generator=generator)}

    @staticmethod
    def _pixels(batch: Batch) -> Tensor:
        return batch["pictures"] * (batch.get("tint", torch.ones(())) / 128) - 1

    @staticmethod
    def _relative(moment: Moment, row: Row, chunk: Array) -> Array:
        return np.column_stack(
            [(chunk[:, :-1] - moment.positions) / _units(row, len(chunk)), chunk[:, -1]]
        )

    @staticmethod
    def _error(predicted: Tensor, batch: Batch) -> Tensor:
        errors = nn.functional.smooth_l1_loss(
            predicted.float(), batch["target"], reduction="none", beta=0.03
        )
        return (errors * batch["known"][..., None]).mean()


def _units(row: Row, count: int) -> Array:
    """Finer for the first rows: an error there is followed before any newer chunk can undo it."""
    return np.asarray(row["scale"] * ROW_S * np.arange(1, count + 1)[:, None])


def with_grips(actions: Array) -> Array:
    """From widths to open or closed."""
    return np.column_stack([actions[:, :-1], np.where(actions[:, -1] > CLOSED_M, 1.0, -1.0)])
