"""`graphcot replay`"""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any

from graphcot_ros.cli.common import Console, require_instruction
from graphcot_ros.pipeline.arguments import NODES, give, override_from_file, split_words
from graphcot_ros.recording.replay.differences import NEAR_M, SAME_M
from graphcot_ros.recording.replay.running import Replay, Replayer
from graphcot_ros.scene.files import graph_to_json


def run(options: argparse.Namespace) -> int:
    if options.instruction is not None:
        require_instruction(options.instruction)
    words = ({"robot": options.robot} if options.robot else {}) | split_words(options.arguments)
    calibration = words.pop("calibration", options.calibration)
    changes: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    if file := words.pop("params_file", options.params_file):
        override_from_file(changes, Path(file).expanduser())
    if calibration := calibration or changes["calibration"].get("file"):
        changes["player"]["file"] = calibration
    give(changes, ("scene_graph", "planner", "player"), words, "parameter")
    path = Path(options.bag).expanduser()
    replay, console = Replayer(changes, options.instruction or "").run(path), Console(options.json)
    _tell(replay, console)
    differences = [asdict(each) for each in replay.differences]
    console.result(
        {
            "identical": replay.identical,
            "first_difference": differences[0] if differences else None,
            "differences": differences,
            "exact": replay.exact,
            "frames": replay.frames,
            "instructions": [asdict(each) for each in replay.exchanges],
            "graph": replay.graph and graph_to_json(replay.graph, path.name),
            "notes": replay.notes,
        }
    )
    return int(replay.identical is False and options.instruction is None)


def _tell(replay: Replay, console: Console) -> None:
    for note in replay.notes:
        console.say(note)
    seen = ", ".join(node.caption for node in replay.graph.nodes.values()) if replay.graph else ""
    console.say(f"After {replay.frames} frames I see {seen or 'nothing'}.")
    for exchange in replay.exchanges:
        console.say(f"> {exchange.instruction}")
        for name, outcome in (("recorded", exchange.recorded), ("now", exchange.now)):
            if outcome:
                console.say(f"  {name:<9} {outcome['reply']}")
    if replay.compared and not replay.exact:
        console.say(
            "The bag begins after perception did, so only objects in plain view are compared, "
            f"to {NEAR_M * 1000:.0f} mm."
        )
    for opening, each in zip(("First difference", "Then"), replay.differences, strict=False):
        console.say(f"{opening}: {each.stage}, at {each.time_s:.2f} s: {each.text}.")
    if replay.identical:
        poses = f"; poses within {SAME_M * 1000:.0f} mm" * replay.exact
        plans = " and plans" * bool(replay.exchanges)
        console.say(f"identical: ids, labels, edges{plans}{poses}")
    elif not replay.compared:
        console.say("The bag holds no results of its own to compare with.")
