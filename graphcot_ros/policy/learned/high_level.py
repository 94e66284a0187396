"""GHOST's high level: from patches and words, a Gaussian mixture over the next four keypoints."""

import numpy as np
import torch
from torch import Tensor, nn

from graphcot_ros.core.geometry import Array
from graphcot_ros.policy.learned.encoders import Residual, perceptron, word_embedding, word_ids
from graphcot_ros.policy.learned.keypoints import PALM_M, SWAPPED
from graphcot_ros.policy.learned.network import Batch, Learner, Row
from graphcot_ros.policy.learned.patches import CELL_M, CELLS, HEIGHT_UNIT_M, REACH_M, Patches
from graphcot_ros.policy.learned.presets import Preset

SPREADS_M = (0.004, 0.01, 0.03)  # of the grasp's centre: the loss is taken at each
SHAPE_SPREAD = 3.0  # times that, for the other keypoints about the centre
CLOSE_M = 0.025  # a patch this near the centre should predict it, whatever its weight
AGREEMENT = 0.012  # m, as `_distances` counts
_WINDOWS = ((20, 0.006), (14, 0.024))  # cells a side and their size: the object, its surroundings
_UNIT_M, _LOOK, _POSE = 0.05, 24, 7


def high_level_row(patches: Patches, chosen: Array, words: str, held: Array | None) -> Row:
    """`held` is the gripper's keypoints while it holds something."""
    return {
        "features": patches.features[chosen],
        "points": patches.points[chosen],
        "table": patches.table,
        "relief": patches.relief,
        "words": word_ids(words),
        "held": np.zeros((4, 3)) if held is None else held,
    }


class HighLevel(Learner):
    """Each patch reads its surroundings, and gives its offsets, in a frame that faces out from
    the base. So what is learnt in one place holds in every other."""

    def __init__(self, preset: Preset, features: int) -> None:
        super().__init__()
        width, hidden = preset.width, preset.hidden
        self.look = perceptron(features, 2 * width, width + _LOOK)
        self.words = word_embedding(width)
        axes = [(torch.arange(count) - (count - 1) / 2) * size for count, size in _WINDOWS]
        self.window: Tensor
        self.register_buffer("window", torch.cat([torch.cartesian_prod(a, a) for a in axes]), False)
        self.entry = nn.Linear(2 * len(self.window), hidden)
        self.given = nn.Linear(_LOOK + _POSE, hidden)
        self.trunk = nn.Sequential(*(Residual(hidden) for _ in range(preset.layers)))
        self.head = nn.Linear(hidden, 1 + 4 * 3)
        nn.init.normal_(self.head.weight, std=0.003)

    def varied(self, batch: Batch, generator: torch.Generator) -> Batch:
        count, points = len(batch["points"]), batch["points"]
        noise = torch.randn(points.shape, generator=generator) * torch.tensor([0.006, 0.006, 0.002])
        kept = torch.rand(count, 1, batch["features"].shape[2], generator=generator) > 0.2
        kept[..., -3:] = True
        return batch | {
            "points": points + noise,
            "features": batch["features"] * kept,
            "mirror": 2.0 * torch.randint(2, (count, 1), generator=generator) - 1,
            "askew": 0.15 * torch.randn(points.shape[:2], generator=generator),
        }

    def mixture(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """(B, N) log weights and (B, N, 4, 3) keypoints."""
        points, held = batch["points"], batch["held"]
        look, shape = self.look(batch["features"].float()).split(
            [self.words.embedding_dim, _LOOK], 2
        )
        # bfloat16 would cost millimetres.
        with torch.autocast(points.device.type, enabled=False):
            bearing = points[..., 1].atan2(points[..., 0]) + batch.get("askew", 0)
            out = torch.stack([bearing.cos(), bearing.sin()], 2)
            left = (
                out.flip(2)
                * out.new_tensor([-1, 1])
                * batch.get("mirror", out.new_ones(1, 1))[..., None]
            )
            frame = torch.stack([out, left], 2)  # (B, N, local axis, base axis)
            places = (points[:, :, None, :2] + self.window @ frame + REACH_M) / CELL_M
            cells = places.int().clamp_(0, CELLS - 1)
            index = (cells[..., 0] * CELLS + cells[..., 1]).flatten(1).long()
            levels = batch["relief"].flatten(1).gather(1, index).view(cells.shape[:3])
            height = points[..., 2:] - batch["table"][:, None, None]
            stands = levels > 5
            rise = ((levels * HEIGHT_UNIT_M - height) / 0.03).tanh_() * stands
            closing = (frame @ (held[:, None, 2, :2, None] - held[:, None, 1, :2, None]))[..., 0]
            along, across = nn.functional.normalize(closing, dim=2).unbind(2)
            holds = held.flatten(1).any(1)[:, None].expand_as(along)
            hanging = (held[:, 3, 2:] - batch["table"][:, None]) * holds * 10
            reach = points[..., :2].norm(dim=2)
            pose = [height[..., 0] * 10, reach * 4 - 2, holds * 1.0, hanging]
            pose += [
                along**2 - across**2,
                2 * along * across,
                (held[:, :1, 2] - held[:, 3:, 2]) * holds * 10,
            ]
        relief = torch.cat([rise, stands * 1.0 - (levels == 1) * 0.5], 2)
        hidden = self.entry(relief) + self.given(torch.cat([shape, torch.stack(pose, 2)], 2))
        output = self.head(self.trunk(hidden)).float()
        named = (look * self.words(batch["words"]).sum(1, keepdim=True)).sum(2)
        with torch.autocast(points.device.type, enabled=False):
            offsets = output[..., 1:].unflatten(2, (4, 3)) * _UNIT_M
            usual = offsets.new_tensor([(0, 0, PALM_M), (0, -0.02, 0), (0, 0.02, 0), (0, 0, 0)])
            offsets = (
                torch.cat([offsets[:, :, :3] + offsets[:, :, 3:], offsets[:, :, 3:]], 2) + usual
            )
            offsets = torch.cat([offsets[..., :2] @ frame, offsets[..., 2:]], 3)
            return (named.float() + output[..., 0]).log_softmax(1), points[:, :, None] + offsets

    def forward(self, batch: Batch) -> Tensor:
        weights, keypoints = self.mixture(batch)
        squares = _distances(keypoints, batch["target"][:, None])[0]
        likelihoods = [(weights - squares / (2 * each**2)).logsumexp(1) for each in SPREADS_M]
        # Of the tight ones, a label that no patch foresaw would swamp all else.
        unlikely = sum((1 - each).log() for each in likelihoods[:-1]) - likelihoods[-1]
        close = (batch["points"] - batch["target"][:, 3:])[..., :2].norm(dim=2) < CLOSE_M
        error = ((squares + 1e-7).sqrt() * close).sum(1) / close.sum(1).clamp(1)
        return (unlikely + error / 0.01).mean()

    def modes(self, batch: Batch) -> list[Array]:
        """Of one example, likeliest first: each is the mean of the patches that agree on it."""
        with torch.inference_mode():
            weights, keypoints = (each[0].cpu() for each in self.mixture(batch))
        weights, order = weights.exp().topk(min(len(weights), 32))
        keypoints = keypoints[order]
        squares, swapped = _distances(keypoints[None], keypoints[:, None])
        shares = weights * (squares < AGREEMENT**2)
        aligned = torch.where(
            swapped[..., None, None], keypoints[None, :, SWAPPED], keypoints[None]
        )
        support = shares.sum(1)
        means = (shares[..., None, None] * aligned).sum(1) / support.clamp(1e-30)[:, None, None]
        ranked = [
            each
            for each in support.argsort(descending=True)
            if support[each] > 0.01 * support.max()
        ]
        return [means[each].double().numpy() for each in ranked]


def _distances(first: Tensor, second: Tensor) -> tuple[Tensor, Tensor]:
    """Squared, between sets of keypoints; and whether the fingers are better swapped for that."""
    center = (first[..., 3, :] - second[..., 3, :]).square().sum(-1)
    first, second = (each - each[..., 3:, :] for each in (first, second))
    plain, swapped = (
        (each - second).square().sum((-1, -2)) for each in (first, first[..., SWAPPED, :])
    )
    return center + torch.minimum(plain, swapped) / (2 * SHAPE_SPREAD**2), swapped < plain
