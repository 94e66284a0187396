"""What a trained policy's folder says it is. The launch file imports this, so it stays light."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.resources import share_directory

FORMAT_VERSION = 1
CARD, WEIGHTS, HIGH_LEVEL_WEIGHTS = "policy.json", "model.safetensors", "high_level.safetensors"
LEROBOT_GOAL = "observation.environment_state"


@dataclass(frozen=True)
class Checkpoint:
    folder: Path
    leads: bool  # it finds the grasp and the place by itself
    skills: tuple[str, ...]  # that it was shown
    entries: dict[str, Any]


def find_checkpoint(parameters: PolicyParameters) -> Checkpoint | None:
    """None for the geometric policy."""
    policy, given = parameters.policy, parameters.checkpoint
    if parameters.oracle and policy != "ghost":
        raise BadInputError("Only ghost has a high level for the oracle to replace.")
    if policy == "geometric":
        if given:
            raise BadInputError("The geometric policy has no checkpoint: say which policy it is.")
        return None
    folder = (
        Path(given).expanduser().absolute() if given else share_directory() / "weights" / policy
    )
    if not (given or folder.is_dir()):
        raise BadInputError(f"No weights come with the policy {policy}: give checkpoint:=DIR.")
    if policy == "lerobot" and (folder / "pretrained_model").is_dir():
        folder /= "pretrained_model"
    return read_checkpoint(folder, policy)


def read_checkpoint(folder: Path, policy: str) -> Checkpoint:
    name, what = "config.json" if policy == "lerobot" else CARD, f"The checkpoint {folder}"
    for needed in (WEIGHTS, name):
        if not (folder / needed).is_file():
            raise BadInputError(
                f"{what} has no {needed}: give the folder that training wrote. "
                "Pickles, such as .pt and .bin files, are never loaded."
            )
    try:
        entries = json.loads((folder / name).read_bytes())
        if policy == "lerobot":
            if entries["type"] not in ("act", "diffusion"):
                raise BadInputError(f"{what} is LeRobot's {entries['type']}: use act or diffusion.")
            return Checkpoint(
                folder, LEROBOT_GOAL not in entries["input_features"], ("place",), entries
            )
        if entries["version"] != FORMAT_VERSION:
            raise BadInputError(f"{what} has version {entries['version']}: upgrade graphcot_ros.")
        if entries["policy"] != policy:
            raise BadInputError(f"{what} is of {entries['policy']}, and not of {policy}.")
        leads = policy == "ghost" or not entries["reads_goal"]
        return Checkpoint(folder, leads, tuple(map(str, entries["skills"])), entries)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInputError(f"{what} has a damaged {name} ({error!r}).") from None
