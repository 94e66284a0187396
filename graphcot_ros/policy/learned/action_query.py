"""Patches of two frames, words and learned action queries in one transformer."""

import torch
from torch import Tensor, nn

from graphcot_ros.policy.learned.encoders import (
    WORD_TOKENS,
    PatchEncoder,
    Residual,
    word_embedding,
)
from graphcot_ros.policy.learned.moment import STATE_SIZE
from graphcot_ros.policy.learned.network import Batch, Network
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import JOINTS


class ActionQuery(Network):
    def __init__(self, preset: Preset, kinematics: Kinematics, reads_goal: bool) -> None:
        super().__init__(preset, kinematics, reads_goal)
        width, hidden = preset.width, preset.hidden
        self.patches = PatchEncoder(preset.image, preset.grid, width)
        self.words = word_embedding(width)
        self.word_places = nn.Parameter(torch.randn(WORD_TOKENS, width) * 0.02)
        self.queries = nn.Parameter(torch.randn(preset.horizon, width) * 0.02)
        # The state is no token of its own: it tells each query where the arm and its goal are.
        self.state = nn.Sequential(
            nn.Linear(STATE_SIZE + width, hidden),
            *(Residual(hidden) for _ in range(3)),
            nn.Linear(hidden, preset.horizon * width),
        )
        layer = nn.TransformerEncoderLayer(
            width, max(width // 64, 1), 4 * width, 0.0, "gelu", batch_first=True, norm_first=True
        )
        self.transformer = nn.TransformerEncoder(layer, preset.layers, enable_nested_tensor=False)
        self.head = nn.Linear(width, JOINTS + 1)
        nn.init.zeros_(self.head.weight)

    def tokens(self, batch: Batch) -> Tensor:
        """(B, patches + words + queries, width)"""
        words = self.words(batch["words"])
        state = self.state(torch.cat([batch["state"], words[:, 0]], 1))  # that word is the step
        queries = self.queries + state.unflatten(1, self.queries.shape)
        return torch.cat([self.patches(self._pixels(batch)), words + self.word_places, queries], 1)

    def act(self, batch: Batch, generator: torch.Generator | None = None) -> Tensor:
        return self.head(self.transformer(self.tokens(batch))[:, -len(self.queries) :])

    def forward(self, batch: Batch) -> Tensor:
        return self._error(self.act(batch), batch)
