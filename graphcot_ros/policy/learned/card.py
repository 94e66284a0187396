"""A checkpoint's description, and the networks that it names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import safetensors.torch
import torch
from safetensors import SafetensorError

from graphcot_ros.core.checkpoint import FORMAT_VERSION, Checkpoint
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.policy.learned.network import Network
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.policy.learned.rig import Rig
from graphcot_ros.robot.kinematics import Kinematics


class Card(msgspec.Struct, kw_only=True):
    version: int = FORMAT_VERSION
    policy: str
    reads_goal: bool  # the sub-goal's pose; for ghost, its own high level's
    skills: tuple[str, ...]
    rig: Rig
    preset: Preset
    high_level: Preset | None = None
    training: dict[str, Any] = {}  # the commands, and what they measured

    @staticmethod
    def of(checkpoint: Checkpoint) -> "Card":
        try:
            return msgspec.convert(checkpoint.entries, Card)
        except msgspec.ValidationError as error:
            raise BadInputError(
                f"The checkpoint {checkpoint.folder} is damaged ({error})."
            ) from None

    def network(self, kinematics: Kinematics) -> Network:
        """Untrained. Each kind needs its own slow import."""
        if self.policy == "rt2":
            from graphcot_ros.policy.learned.rt2 import Rt2

            return Rt2(self.preset, kinematics, self.reads_goal)
        if self.policy == "action_query":
            from graphcot_ros.policy.learned.action_query import ActionQuery

            return ActionQuery(self.preset, kinematics, self.reads_goal)
        from graphcot_ros.policy.learned.diffusion import Diffusion

        return Diffusion(self.preset, kinematics, self.reads_goal, self.policy == "ghost")


def trained_weights(network: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Without those of a frozen backbone."""
    return {name: it.detach() for name, it in network.named_parameters() if it.requires_grad}


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    try:
        return dict(safetensors.torch.load_file(path))
    except (OSError, SafetensorError) as error:
        raise BadInputError(f"Cannot read the weights {path} ({error}).") from None


def set_weights(network: torch.nn.Module, weights: Mapping[str, torch.Tensor], path: Path) -> None:
    own = trained_weights(network)
    for name in sorted(own.keys() | weights.keys()):
        if name not in own or name not in weights or own[name].shape != weights[name].shape:
            raise BadInputError(f"The weights {path} do not fit their network, at {name}.")
        if not weights[name].isfinite().all():
            raise BadInputError(f"The weights {path} hold a value that is not a number, in {name}.")
        own[name].copy_(weights[name])
