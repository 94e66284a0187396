"""What several commands share."""

import argparse
import json
import re
import sys
from typing import Any

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.settings import build_settings
from graphcot_ros.pipeline.arguments import LaunchArguments
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.reasoning.dialogue.conversation import text_fault
from graphcot_ros.reasoning.phrases import Voice


def launch_arguments(options: argparse.Namespace, **others: Any) -> LaunchArguments:
    given = {
        name: getattr(options, name)
        for name in ("backend", "policy", "checkpoint", "params_file", "model", "robot", "speed")
    }
    if (backend := given["backend"]) in ("real", "bag"):
        raise BadInputError(f"This needs a simulator: use `graphcot up backend:={backend}`.")
    return build_settings(LaunchArguments, given | {"confirm": "false"} | others, "option")


def seed_range(text: str) -> range:
    bounds = re.fullmatch(r"(\d{1,9}):(\d{1,9})", text.strip())
    if not (seeds := range(int(bounds[1]), int(bounds[2])) if bounds else range(0)):
        raise BadInputError(f"The seeds '{text}' are no range: write A:B with A below B.")
    return seeds


def chosen_domain(options: argparse.Namespace) -> int | None:
    """None for the one that the shell is set up for."""
    arguments = build_settings(LaunchArguments, {"domain_id": options.domain_id}, "option")
    return None if options.real else arguments.domain_id


def require_instruction(text: str) -> None:
    if fault := text_fault(text, Voice.answering(text)):
        raise BadInputError(fault)


def with_interval(value: object, interval: list[float] | None) -> str:
    return f"{value} [{interval[0]:.3g}, {interval[1]:.3g}]" if interval else str(value)


class Console:
    """With --json, standard output is left to the JSON."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json

    def say(self, text: str) -> None:
        print(text, file=sys.stderr if self._as_json else sys.stdout, flush=True)

    def step(self, step: ReasoningStep) -> None:
        self.say(f"  {step.kind:<10} {step.text}")

    def result(self, values: dict[str, Any]) -> None:
        if self._as_json:
            print(json.dumps(values, ensure_ascii=False), flush=True)
