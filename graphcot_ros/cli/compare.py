"""`graphcot compare`"""

import argparse
from pathlib import Path

from graphcot_ros.cli.common import Console, with_interval
from graphcot_ros.evaluation.results import compare, read_results

_FATES = {
    "fixed": "went away",
    "moved": "only moved to another stage",
    "unchanged": "stayed",
    "broken": "are new",
}


def run(options: argparse.Namespace) -> int:
    found = compare(*(read_results(Path(each).expanduser()) for each in (options.a, options.b)))
    console = Console(options.json)
    console.say(
        f"{found['suite']}: {found['paired']} seeds in both, {len(found['unpaired'])} in one only"
    )
    for name, (a, b) in found["other_settings"].items():
        console.say(f"A has {name} '{a}', and B '{b}'.")
    console.say(f"{'':<20} {'A':<26} {'B':<26} B − A")
    for name, change in found["change"].items():
        a, b = (with_interval(found[each][name], found[each]["intervals"][name]) for each in "ab")
        console.say(f"{name:<20} {a:<26} {b:<26} {with_interval(*change.values())}")
    for fate, words in _FATES.items():
        console.say(f"Failures that {words}: {len(found[fate])}")
        for each in found[fate]:
            console.say(f"  seed {each['seed']:<8} {each['a'] or 'ok'} → {each['b'] or 'ok'}")
    console.say(f"Chance alone gives such a change in success with p = {found['p_value']:.2g}.")
    console.result(found)
    return 0
