"""`graphcot plan`"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphcot_ros.cli.common import Console, require_instruction
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SIGLIP_MODEL
from graphcot_ros.reasoning.dialogue import Decision, Dialogue, Status, says_stop, text_fault
from graphcot_ros.reasoning.phrases import Voice
from graphcot_ros.reasoning.query import Intent
from graphcot_ros.scene.files import read_graph
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.vocabulary import language_of

if TYPE_CHECKING:
    from graphcot_ros.perception.siglip import Siglip


def run(options: argparse.Namespace) -> int:
    if options.batch and not (options.scene or options.text):
        console, scene = Console(as_json=True), cache(read_graph)
        # Everything is read first, so that a bad line gives no half result.
        cases = [(scene(path), turns) for path, turns in _read_cases(Path(options.batch))]
        for graph, turns in cases:
            console.result(_report(_converse(graph, turns)))
        return 0
    if options.batch or not (options.scene and options.text):
        raise BadInputError("Give either --scene FILE and an instruction, or --batch CASES.jsonl.")
    for text in options.text:
        require_instruction(text)
    console, decision = (
        Console(options.json),
        _converse(read_graph(Path(options.scene)), options.text),
    )
    for step in decision.chain:
        console.step(step)
    console.say(decision.reply)
    console.result(_report(decision))
    return 0


def _converse(graph: SceneGraph, turns: Sequence[str]) -> Decision:
    """The decision after the last turn."""
    question, referent, holding = None, None, False
    for text in turns:
        voice = Voice(language_of(text))
        if fault := text_fault(text, voice):
            decision = Decision(Status.REFUSED, fault, voice, question=question)
        elif says_stop(text):
            decision = Decision(Status.ANSWER, voice("halting"), voice)
        else:
            meaning = _meaning(graph.model or SIGLIP_MODEL)
            decision = Dialogue(graph, voice, meaning, referent, question, holding).decide(text)
        question, referent = decision.question, decision.referent_after(referent)
        if decision.goal:
            holding = decision.goal.intent is Intent.PICK
    return decision


def _report(decision: Decision) -> dict[str, Any]:
    asked = decision.question if decision.status is Status.QUESTION else None
    return {
        "status": decision.status.value,
        "targets": list(decision.about),
        "destination": decision.chosen.get("destination_id"),
        "candidates": sorted(asked.candidates) if asked else [],
        "reply": decision.reply,
        "chain": [{k: v for k, v in asdict(s).items() if k != "task_id"} for s in decision.chain],
        "steps": decision.goal.outline if decision.goal else [],
    }


def _read_cases(path: Path) -> Iterator[tuple[Path, list[str]]]:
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


@cache
def _meaning(model: str) -> Meaning:
    def embed_text(texts: Sequence[str]) -> Array:
        return _siglip(model).embed_text(texts)

    return Meaning(embed_text)


@cache
def _siglip(model: str) -> "Siglip":
    from graphcot_ros.perception.siglip import Siglip  # only words from no list need torch

    return Siglip(model)
