"""`graphcot report`"""

import argparse
from dataclasses import asdict
from pathlib import Path

from graphcot_ros.cli.common import Console
from graphcot_ros.recording.report import check_destination, write_report


def run(options: argparse.Namespace) -> int:
    bag = Path(options.bag).expanduser()
    out = Path(options.out or f"{bag.resolve().name}.html").expanduser().absolute()
    check_destination(out)
    console, findings = Console(options.json), write_report(bag, out, options.robot)
    for finding in findings:
        turn, blame = finding.turn, finding.blame
        console.say(f"> {turn.text}\n  {turn.outcome.reply if turn.outcome else ''}")
        if blame:
            console.say(f"  Stage to blame: {blame.stage or 'none'} ({blame.evidence})")
    console.say(f"Report: {out}")
    stages = [each.blame.stage for each in findings if each.blame and each.blame.stage]
    turns = [{"text": f.turn.text, "blame": f.blame and asdict(f.blame)} for f in findings]
    console.result({"report": str(out), "stage": next(iter(stages), None), "instructions": turns})
    return 0
