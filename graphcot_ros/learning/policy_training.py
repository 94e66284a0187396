"""The third stage of training: a policy imitates, and is then reinforced."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import msgspec
import torch

from graphcot_ros.core.checkpoint import CARD, HIGH_LEVEL_WEIGHTS, WEIGHTS
from graphcot_ros.core.networks import fastest_device
from graphcot_ros.learning.dataset import Dataset
from graphcot_ros.learning.demonstration import Demonstration
from graphcot_ros.learning.examples import Examples
from graphcot_ros.learning.hands import HandFile
from graphcot_ros.learning.loop import Draw, Run, fit, is_chief
from graphcot_ros.learning.questions import Quiz
from graphcot_ros.learning.rehearsal import reinforce
from graphcot_ros.learning.subgoal_examples import SubgoalExamples, errors_mm, lifted, seen_in
from graphcot_ros.policy.learned.card import Card
from graphcot_ros.policy.learned.high_level import HighLevel
from graphcot_ros.policy.learned.network import Network
from graphcot_ros.policy.learned.patches import PatchLifter
from graphcot_ros.policy.learned.presets import Preset
from graphcot_ros.policy.learned.rt2 import Rt2
from graphcot_ros.robot.kinematics import Kinematics

IMITATED = "imitated"  # a checkpoint of its own, from before the reinforcement phase
HELD_OUT = 20  # one scene in so many judges the high level


@dataclass(frozen=True)
class Material:
    datasets: Sequence[Dataset]
    hands: Sequence[HandFile] = ()
    questions: Path | None = None
    question_share: float = 0.0

    def demonstrations(self) -> Iterator[Demonstration]:
        return chain.from_iterable(self.datasets)


def train_low_level(run: Run, card: Card, material: Material, kinematics: Kinematics) -> None:
    """For all but ghost, this is the whole policy."""
    torch.manual_seed(run.seed)
    network, preset = card.network(kinematics).to(fastest_device()[0]), card.preset
    leads = card.policy == "ghost" or not card.reads_goal
    examples = Examples(network, leads, material.demonstrations(), run.seed)
    run.say(f"{len(examples)} examples from {len(examples.starts)} demonstrations")
    card.skills = ("place",) if leads else tuple(sorted(examples.skills))
    draw: Draw = examples.draw
    quiz = None
    if isinstance(network, Rt2):
        quiz = Quiz(network, material.questions, material.question_share, run.seed)
        draw, card.training["questions_before"] = quiz.mixed_with(draw), quiz.accuracy()
    seconds = fit(run, "imitation", network, draw, preset.steps, preset.batch, preset.rate)
    card.training |= {"demonstrations": len(examples.starts), "imitation_s": round(seconds)}
    if is_chief():
        _save(run, f"{IMITATED}/", card, network)
        card.training["reinforcement"] = reinforce(run, network, examples, seconds)
        if quiz:
            card.training["questions_after"] = quiz.accuracy()
        _save(run, "", card, network)


def train_high_level(
    run: Run, preset: Preset, material: Material, kinematics: Kinematics
) -> dict[str, object]:
    lift = PatchLifter(preset.backbone, preset.image)
    shown = (seen for each in material.demonstrations() for seen in seen_in(each, kinematics))
    scenes = []
    for scene in lifted(chain(*material.hands, shown), lift):
        scenes.append(scene)
        if len(scenes) % 200 == 0:
            run.say(f"high level: {len(scenes)} scenes are read")
    judged = [each for scene in scenes[HELD_OUT - 1 :: HELD_OUT] for each in scene]
    learnt = [each for n, scene in enumerate(scenes, 1) if n % HELD_OUT for each in scene]
    torch.manual_seed(run.seed)
    network, draw = HighLevel(preset, lift.size), SubgoalExamples(learnt).draw
    seconds = fit(run, "high_level", network, draw, preset.steps, preset.batch, preset.rate)
    for folder in ("", f"{IMITATED}/"):
        run.save(folder + HIGH_LEVEL_WEIGHTS, network)
    return {
        "subgoals": len(learnt),
        "simulated_hands": any(each.simulated for each in material.hands),
        "seconds": round(seconds),
        "held_out_error_mm": errors_mm(network.cpu(), judged),
    }


def _save(run: Run, prefix: str, card: Card, network: Network) -> None:
    run.save(prefix + WEIGHTS, network)
    run.write(prefix + CARD, json.dumps(msgspec.to_builtins(card), indent=1).encode() + b"\n")
