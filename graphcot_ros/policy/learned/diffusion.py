"""Diffusion Policy: a chunk is denoised in a few steps, given the actions already committed."""

import numpy as np
import torch
from diffusers import DDIMScheduler
from diffusers.models.embeddings import get_timestep_embedding
from torch import Tensor, nn

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.policy.learned.encoders import (
    PatchEncoder,
    Residual,
    goal_maps,
    word_embedding,
)
from graphcot_ros.policy.learned.keypoints import keypoints_of
from graphcot_ros.policy.learned.moment import COMMITTED_ROWS, STATE_SIZE, Moment
from graphcot_ros.policy.learned.network import Batch, Network, Row
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import JOINTS

NOISE_LEVELS, SAMPLING_STEPS = 100, 3
UNCOMMITTED_SHARE = 0.4  # of the examples, as at the start of a step
COMMITTED_NOISE = 0.03  # or it would learn to go on as before, whatever the goal
GOAL_MAPS = 3  # palm and fingertips
_SEEN, _TIME = 32, 16


class Diffusion(Network):
    """With `sees_goal` it is GHOST's low level, whose images show where the gripper is to go."""

    def __init__(
        self, preset: Preset, kinematics: Kinematics, reads_goal: bool, sees_goal: bool = False
    ) -> None:
        super().__init__(preset, kinematics, reads_goal)
        width, hidden, self._sees_goal = preset.width, preset.hidden, sees_goal
        self._shape = preset.horizon, JOINTS + 1
        seen = _SEEN if reads_goal else hidden  # without a goal, all has to come from the images
        self.patches = PatchEncoder(preset.image, preset.grid, width, 3 + GOAL_MAPS * sees_goal)
        self.seen = nn.Sequential(nn.GELU(), nn.Linear(2 * preset.grid**2 * width, seen))
        self.words = word_embedding(width)
        given = STATE_SIZE + seen + 2 * width + COMMITTED_ROWS * (JOINTS + 1)
        self.condition = nn.Sequential(nn.Linear(given, hidden), Residual(hidden), Residual(hidden))
        self.entry = nn.Linear(preset.horizon * (JOINTS + 1) + _TIME, hidden)
        self.blocks = nn.ModuleList(Residual(hidden) for _ in range(preset.layers - 2))
        self.head = nn.Linear(hidden, preset.horizon * (JOINTS + 1))
        nn.init.zeros_(self.head.weight)
        self._scheduler = DDIMScheduler(
            NOISE_LEVELS,
            beta_schedule="squaredcos_cap_v2",
            clip_sample=False,
            prediction_type="sample",
            timestep_spacing="trailing",
        )
        self._scheduler.set_timesteps(SAMPLING_STEPS)

    def observe(self, moment: Moment) -> Row:
        row = super().observe(moment)
        row["committed"] = np.zeros((COMMITTED_ROWS, JOINTS + 1))
        if moment.committed is not None:
            row["committed"] = self._relative(moment, row, moment.committed)
        if self._sees_goal:
            widest, camera = self.kinematics.profile.hand.max_width, moment.camera
            points = keypoints_of(moment.subgoal.base_from_tool, widest)[:GOAL_MAPS]
            pixels = camera.project(transform_points(moment.camera_from_base, points))
            size = np.array([camera.width, camera.height], float)
            row |= {"goal_pixels": pixels.clip(-size, 2 * size), "size": size}
        return row

    def label(self, moment: Moment, row: Row, chunk: Array, known: Array) -> Row:
        label = super().label(moment, row, chunk, known)
        return label | {"committed": label["target"][:COMMITTED_ROWS] * known[COMMITTED_ROWS - 1]}

    def varied(self, batch: Batch, generator: torch.Generator) -> Batch:
        committed, count = batch["committed"], len(batch["state"])
        kept = torch.rand(count, 1, 1, generator=generator) > UNCOMMITTED_SHARE
        jitter = COMMITTED_NOISE * torch.randn(count, 1, JOINTS + 1, generator=generator)
        return super().varied(batch, generator) | {
            "committed": (committed + jitter) * kept * (committed[:, :1, -1:] != 0),
            "noise": torch.randn(count, *self._shape, generator=generator),
            "level": torch.randint(NOISE_LEVELS, (count,), generator=generator),
        }

    def forward(self, batch: Batch) -> Tensor:
        noisy = self._scheduler.add_noise(batch["target"], batch["noise"], batch["level"])
        clean = self._denoised(noisy, batch["level"], self._condition(batch)).float()
        # In much noise it must give the mean: a median would always pick the commoner way.
        loud = batch["level"][:, None] >= NOISE_LEVELS // 2
        squared = (clean - batch["target"]).square() * (batch["known"] & loud)[..., None]
        return squared.mean() + self._error(clean, batch | {"known": batch["known"] & ~loud})

    def act(self, batch: Batch, generator: torch.Generator) -> Tensor:
        condition = self._condition(batch)
        sample = torch.randn(len(condition), *self._shape, generator=generator).to(condition.device)
        for level in self._scheduler.timesteps:
            clean = self._denoised(sample, level.expand(len(sample)).to(sample.device), condition)
            sample = self._scheduler.step(clean, level, sample).prev_sample
        return sample

    def _condition(self, batch: Batch) -> Tensor:
        frames, words = self._pixels(batch), self.words(batch["words"])
        if self._sees_goal:
            maps = goal_maps(batch["goal_pixels"], batch["size"], self.preset.image)
            frames = torch.cat([frames, maps[:, None].expand(-1, 2, -1, -1, -1)], -1)
        seen, committed = self.seen(self.patches(frames).flatten(1)), batch["committed"].flatten(1)
        parts = [batch["state"], seen, words[:, 0], words[:, 1:].mean(1), committed]
        return self.condition(torch.cat(parts, 1))

    def _denoised(self, noisy: Tensor, level: Tensor, condition: Tensor) -> Tensor:
        # Scaled by the share of it that is signal, so that pure noise adds no error.
        signal = self._scheduler.alphas_cumprod.to(level.device)[level].sqrt()[:, None]
        time = get_timestep_embedding(level, _TIME, max_period=NOISE_LEVELS * 4)
        hidden = condition + self.entry(torch.cat([noisy.flatten(1) * signal, time], 1))
        for block in self.blocks:
            hidden = block(hidden)
        return self.head(hidden).unflatten(1, self._shape)
