"""RT-2: a vision-language model writes each move of the gripper as a sentence of 8 tokens."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.policy.easing import progress
from graphcot_ros.policy.learned.action_tokens import (
    BINS,
    MIDDLE,
    TOKENS,
    bins_of,
    twist_bins,
    twist_of,
)
from graphcot_ros.policy.learned.moment import Moment, grip_wanted, twist_to
from graphcot_ros.policy.learned.network import Batch, Network, Row
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.policy.learned.vision_language import PAD, VisionLanguage
from graphcot_ros.robot.kinematics import Kinematics

STRIDE = np.array([0.15, 0.8])  # m and rad, of the longest move
CAUTION = 0.7  # the share of the way left that one move goes, so that an error overshoots nothing
LAST_MOVE, ARRIVED = 0.04, 0.005  # in strides
PROMPT_TOKENS, ANSWER_TOKENS, WORD_TOKENS, PLAN_TOKENS = 48, 24, 10, 8
PLANNED_ONE_IN = 5  # of the examples
_LABEL_SPREAD = 2.0  # bins
_FAR = MIDDLE // 2  # terminate and gripper are this far to either side of the middle


def padded(tokens: Sequence[int], length: int, left: bool = False) -> Array:
    if left:
        return np.array([PAD] * (length - len(tokens)) + list(tokens[-length:]))
    return np.array(list(tokens[:length]) + [PAD] * (length - len(tokens)))


class Rt2(Network):
    stops_between = True

    def __init__(self, preset: Preset, kinematics: Kinematics, reads_goal: bool) -> None:
        super().__init__(preset, kinematics, reads_goal)
        self.vlm = VisionLanguage(preset)

    def picture(self, color: Array) -> Array:
        return self.vlm.picture(color)

    def observe(self, moment: Moment) -> Row:
        return {"prompt": self._prompt(moment, self.plans)}

    def label(self, moment: Moment, row: Row, chunk: Array, known: Array) -> Row:
        vlm, forward = self.vlm, self.kinematics.forward
        pose, chunk = forward(moment.positions), np.vstack([chunk[known], chunk[-1:]])
        twists = np.array([np.zeros(6), *(twist_to(pose, forward(each[:-1])) for each in chunk)])
        strides = _strides(twists)
        wanted = min(1.0, CAUTION * strides[-1])
        reached, move = len(chunk), twists[-1]
        if (
            strides[-1] > LAST_MOVE and len(known) == self.preset.horizon
        ):  # or it is one move already
            reached = int(np.argmax(strides >= wanted))
            move = twists[reached] * wanted / strides[reached]
        ends, opens = strides[-1] < ARRIVED, chunk[reached - 1, -1]
        bins = [MIDDLE + _FAR * (1 if ends else -1), *twist_bins(move), MIDDLE + _FAR * int(opens)]
        answer, plans = vlm.borrowed[bins].tolist(), sum(bins) % PLANNED_ONE_IN == 0
        if plans:
            answer = [
                *vlm.ids(f" {moment.subgoal.skill}"),
                *vlm.ids("\n"),
                *vlm.ids("Action:"),
                *answer,
            ]
        return {"prompt": self._prompt(moment, plans), "answer": padded(answer, ANSWER_TOKENS)}

    def varied(self, batch: Batch, generator: torch.Generator) -> Batch:
        return batch

    def forward(self, batch: Batch) -> Tensor:
        vlm, prompt, answer = self.vlm, _trimmed(batch["prompt"]), _trimmed(batch["answer"])
        whole = torch.cat([prompt, answer], 1)
        # All the padding goes to the right, where less of it is needed.
        order = (whole == PAD).int().argsort(dim=1, stable=True)
        tokens = _trimmed(whole.gather(1, order))
        answered = ((order[:, : tokens.shape[1]] >= prompt.shape[1]) & (tokens != PAD))[:, 1:]
        hidden = vlm.hidden(batch["pictures"][:, -1], tokens[:, :-1])[0][answered]
        wanted = tokens[:, 1:][answered]
        bins, places = vlm.bins[wanted], torch.arange(BINS, device=wanted.device)
        acts = bins != PAD
        logits, offsets = vlm.bin_logits(hidden[acts]), places - bins[acts, None]
        near = (-((offsets / _LABEL_SPREAD) ** 2) / 2).softmax(1)
        # Cross-entropy alone cannot tell a near miss from a far one.
        loss = nn.functional.cross_entropy(logits, near, reduction="sum")
        loss += (logits.softmax(1) * offsets.abs()).sum() / 16
        text = vlm.model.lm_head(hidden[~acts].to(vlm.model.dtype)).float()
        loss += nn.functional.cross_entropy(text, wanted[~acts], reduction="sum")
        return loss / len(tokens) / TOKENS

    def act(self, batch: Batch, generator: torch.Generator) -> Tensor:
        vlm, said = self.vlm, list[Tensor]()
        hidden, past = vlm.hidden(batch["pictures"][:, -1], _trimmed(batch["prompt"]))
        if self.plans:
            self.plan, hidden, past = vlm.words(hidden, past, PLAN_TOKENS, vlm.ids("\n")[0])
            hidden, past = vlm.go_on(vlm.bins.new_tensor([vlm.ids("Action:")]), past)
        borrowed = vlm.bins.new_tensor(vlm.borrowed)
        for _ in range(TOKENS):
            if said:
                hidden, past = vlm.go_on(said[-1], past)
            said.append(borrowed[vlm.bin_logits(hidden[:, -1:]).argmax(2)])
        return torch.cat(said, 1)

    def chunk(self, moment: Moment, row: Row, output: Array) -> Array:
        ends, *move, opens = bins_of(output, self.vlm.borrowed)
        twist = twist_of(np.array(move)) * (ends < MIDDLE)
        twist /= max(1.0, strides := float(_strides(twist[None])[0]))
        pose, start = self.kinematics.forward(moment.positions), moment.positions
        goal = make_pose(pose[:3, 3] + twist[:3], cv2.Rodrigues(twist[3:])[0] @ pose[:3, :3])
        try:
            way = self.kinematics.inverse(goal, start) - start
        except UnreachableError:
            way = 0 * start
        shares = progress(np.linspace(0, 1, 4 + round(5 * np.sqrt(min(strides, 1)))))
        return np.column_stack(
            [start + np.outer(shares, way), 0 * shares + (1 if opens >= MIDDLE else -1)]
        )

    def _prompt(self, moment: Moment, plans: bool) -> Array:
        vlm, subgoal = self.vlm, moment.subgoal
        question = vlm.ids(subgoal.words)[:WORD_TOKENS]
        if self.reads_goal:  # in the action's own tokens and order, after the height to travel at
            pose = self.kinematics.forward(moment.positions)
            rise = (subgoal.transit_height or 0.0) - pose[2, 3]
            height = twist_bins(np.full(6, rise))[0] * (subgoal.transit_height is not None)
            goal = twist_bins(twist_to(pose, subgoal.base_from_tool))
            bins = [height, *goal, MIDDLE + _FAR * int(grip_wanted(subgoal))]
            question += [*vlm.ids(". Goal:"), *vlm.borrowed[bins].tolist()]
        opening = vlm.ids(" Plan:" if plans else " Action:")
        return padded([*vlm.asking(question), *opening], PROMPT_TOKENS, left=True)


def _strides(twists: Array) -> Array:
    return np.asarray((np.linalg.norm(twists.reshape(-1, 2, 3), axis=2) / STRIDE).max(axis=1))


def _trimmed(tokens: Tensor) -> Tensor:
    return tokens[:, (tokens != PAD).any(0)]
