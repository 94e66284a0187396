"""`graphcot plan`"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphcot_ros.cli.common import Console, require_instruction
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import SIGLIP_MODEL, PlannerParameters
from graphcot_ros.core.settings import build_settings
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.dialogue.decision import Decision
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.skills.clearing import piled_on
from graphcot_ros.reasoning.skills.moving import Place
from graphcot_ros.reasoning.skills.registry import Skills
from graphcot_ros.scene.files import read_graph
from graphcot_ros.scene.graph import Node, SceneGraph
from graphcot_ros.scene.meaning import Meaning

if TYPE_CHECKING:
    from graphcot_ros.perception.siglip import Siglip

PLANNER_OPTIONS = ("language_model", "language_url", "language_timeout_s", "skill_files")


def run(options: argparse.Namespace) -> int:
    batch = options.batch and not (options.scene or options.text)
    if not batch and (options.batch or not (options.scene and options.text)):
        raise BadInputError("Give either --scene FILE and an instruction, or --batch CASES.jsonl.")
    for text in options.text:
        require_instruction(text)
    # Everything is read first, so that a bad line gives no half result.
    scene = cache(read_graph)
    cases = [
        (scene(path), turns)
        for path, turns in (
            read_cases(Path(options.batch)) if batch else [(Path(options.scene), options.text)]
        )
    ]
    given = {name: value for name in PLANNER_OPTIONS if (value := getattr(options, name))}
    blank, skills = assemble(
        build_settings(PlannerParameters, given, "option"), _meaning(SIGLIP_MODEL), Memory(None)
    )
    console = Console(bool(batch or options.json))
    for graph, turns in cases:
        memory = Memory(None) if batch else Memory.at(options.memory_file)
        conversation = replace(blank, meaning=_meaning(graph.model or SIGLIP_MODEL), memory=memory)
        decision = converse(conversation, graph, turns)
        if not batch:
            for step in decision.chain:
                console.step(step)
            console.say(decision.reply)
        console.result(_report(decision, graph, skills))
    return 0


def converse(conversation: Conversation, graph: SceneGraph, turns: Sequence[str]) -> Decision:
    """The decision after the last turn. Nothing moves, but what was picked up counts as held."""
    held: Node | None = None
    for text in turns:
        decision = conversation.say(text, graph, held)
        for goal in decision.goals:
            held = goal.held_after(held)
    return decision


def read_cases(path: Path) -> Iterator[tuple[Path, list[str]]]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise BadInputError(f"Cannot read {path} ({error.strerror}): check the path.") from None
    for number, line in enumerate(lines, 1):
        if line.strip():
            try:
                case = json.loads(line)
                turns = [case["text"]] if isinstance(case["text"], str) else list(case["text"])
                if not turns or not all(isinstance(turn, str) for turn in turns):
                    raise TypeError
                yield path.parent / case["scene"], turns
            except (ValueError, KeyError, TypeError):
                raise BadInputError(
                    f'Line {number} of {path} is no case: write {{"scene": FILE, "text": TEXT}}.'
                ) from None


def _report(decision: Decision, graph: SceneGraph, skills: Skills) -> dict[str, Any]:
    steps: list[dict[str, Any]] = []
    for goal in decision.goals:
        skill, moved = skills[goal.skill], {step["node"] for step in steps}
        for node, _ in piled_on(graph, goal, skill.grasps):
            steps += [
                {"skill": "clear", "step": each, "node": node.id}
                for each in Place.outline
                if node.id not in moved
            ]
        steps += [
            {"skill": goal.skill, "step": each, "node": goal.target and goal.target.id}
            for each in skill.outline
        ]
    return {
        **decision.outcome,
        "destination": decision.destination,
        "chain": [{k: v for k, v in asdict(s).items() if k != "task_id"} for s in decision.chain],
        "steps": steps,
    }


@cache
def _meaning(model: str) -> Meaning:
    return Meaning(lambda texts: _siglip(model).embed_text(texts))


@cache
def _siglip(model: str) -> "Siglip":
    from graphcot_ros.perception.siglip import Siglip  # only words from no list need torch

    return Siglip(model)
