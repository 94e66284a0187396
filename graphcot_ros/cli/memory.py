"""`graphcot memory`"""

import argparse

from graphcot_ros.cli.common import Console
from graphcot_ros.core.settings import require_known
from graphcot_ros.reasoning.grounding.memory import Memory


def run(options: argparse.Namespace) -> int:
    memory, console = Memory.at(options.memory_file), Console(options.json)
    if options.action == "clear":
        names = {each.name for each in memory.keepsakes}
        if name := " ".join(options.name):
            require_known(name, names or ["(nothing is remembered)"], "name")
        memory.forget({name} if name else names)
    things = [
        {
            "name": each.name,
            "color": max(shares, key=shares.__getitem__, default=""),
            "size_m": round(each.look.longest_side, 3),
        }
        for each in memory.keepsakes
        for shares in [each.look.color_shares]
    ]
    lines = ["{name}: {color}, {size_m} m".format(**thing) for thing in things]
    console.say("\n".join(lines) or "Nothing is remembered.")
    console.result({"things": things})
    return 0
