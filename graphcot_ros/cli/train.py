"""`graphcot train`"""

import argparse
import json
import shlex
import sys
from pathlib import Path
from typing import Any

import msgspec

from graphcot_ros.cli.common import Console, seed_range
from graphcot_ros.core.checkpoint import HIGH_LEVEL_WEIGHTS
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.settings import require_known
from graphcot_ros.learning.loop import Run, is_chief, joined_workers
from graphcot_ros.policy.learned.presets import HIGH_LEVEL_PRESETS, PRESETS, Preset

_RECIPE = "training.json"


def run(options: argparse.Namespace) -> int:
    for name, low, high in (
        ("steps", 0, 10**8),
        ("batch", 2, 10**5),
        ("judged", 0, 1000),
        ("rate", 1e-9, 1),
        ("seed", 0, 2**31),
        ("samples", 8, 10**7),
    ):
        if (value := getattr(options, name, None)) is not None and not low <= value <= high:
            raise BadInputError(f"--{name} cannot be {value}: use {low} to {high}.")
    console, stages = Console(options.json), {"perception": _perception, "language": _language}
    with joined_workers():
        say = console.say if is_chief() else lambda _: None
        training = Run(Path(options.out).expanduser().absolute(), options.seed, say)
        figures = stages.get(options.stage, _policy)(training, options)
        if is_chief():
            for leftover in training.folder.glob("*.resume"):
                leftover.unlink()
            training.write(_RECIPE, json.dumps(_recipe(options) | {"finished": True}).encode())
            console.say(f"{json.dumps(figures, indent=1)}\nWritten to {training.folder}")
            console.result(figures | {"folder": str(training.folder)})
    return 0


def _recipe(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name not in ("json", "out")}


def _claim(training: Run, options: argparse.Namespace) -> None:
    """A folder is only ever continued, by the command that began it."""
    folder, recipe = training.folder, json.dumps(_recipe(options)).encode()
    known = (folder / _RECIPE).is_file() and (folder / _RECIPE).read_bytes() == recipe
    if is_chief() and not known and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise BadInputError(
            f"{folder} holds something else than this training, unfinished: give another --out."
        )
    training.write(_RECIPE, recipe)


def _sized(presets: dict[str, Preset], options: argparse.Namespace) -> Preset:
    require_known(options.preset, presets, "preset")
    given = {
        name: value
        for name in ("steps", "rate", "batch")
        if (value := getattr(options, name)) is not None
    }
    return msgspec.structs.replace(presets[options.preset], **given)


def _policy(training: Run, options: argparse.Namespace) -> dict[str, Any]:
    from graphcot_ros.learning.dataset import Dataset
    from graphcot_ros.learning.hands import HandFile
    from graphcot_ros.learning.policy_training import Material, train_high_level, train_low_level
    from graphcot_ros.policy.learned.card import Card
    from graphcot_ros.policy.learned.rig import Rig
    from graphcot_ros.robot.kinematics import Kinematics
    from graphcot_ros.robot.profile import load_profile

    policy, share = options.policy, options.question_share
    if options.hands and policy != "ghost":
        raise BadInputError("Hand tracks train only the high level of ghost: leave out --hands.")
    if options.flat and policy == "ghost":
        raise BadInputError("ghost has two levels: for a flat policy, train diffusion with --flat.")
    if not 0 <= share < 1 or (options.questions and policy != "rt2"):
        raise BadInputError("Only rt2 takes questions, as a share from 0 up to, not with, 1.")
    datasets = [Dataset(Path(folder).expanduser()) for folder in options.data]
    kinematics = Kinematics(load_profile(options.robot or datasets[0].rig.robot))
    rig = Rig.of(
        options.robot or datasets[0].rig.robot, kinematics.profile, datasets[0].rig.cameras
    )
    for dataset in datasets:
        dataset.rig.require(rig, f"The dataset {dataset.folder}")
    hands = [HandFile(Path(each).expanduser()) for each in options.hands]
    material = Material(
        datasets, hands, options.questions and Path(options.questions).expanduser(), share
    )
    preset, command = _sized(PRESETS[policy], options), shlex.join(["graphcot", *sys.argv[1:]])
    card = Card(policy=policy, reads_goal=not options.flat, skills=(), rig=rig, preset=preset)
    card.training["command"] = command
    _claim(training, options)
    if policy == "ghost":
        card.high_level, notes = (
            _sized(HIGH_LEVEL_PRESETS, options),
            training.folder / "high_level.json",
        )
        if not (notes.exists() and (training.folder / HIGH_LEVEL_WEIGHTS).exists()):
            figures = train_high_level(training, card.high_level, material, kinematics)
            training.write(notes.name, json.dumps(figures).encode())
        card.training["high_level"] = json.loads(notes.read_bytes()) if is_chief() else {}
    train_low_level(training, card, material, kinematics)
    return card.training


def _perception(training: Run, options: argparse.Namespace) -> dict[str, Any]:
    from graphcot_ros.learning.perception_training import read_photos, train_adapter

    photos = read_photos(Path(options.objects).expanduser()) if options.objects else {}
    seeds = seed_range(options.scenes)
    _claim(training, options)
    return train_adapter(training, photos, seeds, options.steps, options.rate, options.model)


def _language(training: Run, options: argparse.Namespace) -> dict[str, Any]:
    from graphcot_ros.learning.language_training import train_interpreter

    _claim(training, options)
    return train_interpreter(
        training,
        options.language_model,
        options.samples,
        options.judged,
        options.steps,
        options.rate,
    )
