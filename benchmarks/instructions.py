"""Scores `graphcot plan --batch`: `python -m benchmarks.instructions CASES.jsonl… [--clear]`.

A case is right if the result has every field of its `expect`. It is a wrong action if it is not
right and the arm would move. `--clear` keeps the cases that 80% or more of people got right.
"""

import json
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

CLEAR = 0.8


def verdict(expected: dict[str, Any], result: dict[str, Any]) -> str:
    def same(wanted: Any, got: Any) -> bool:
        return bool(sorted(wanted) == sorted(got) if isinstance(wanted, list) else wanted == got)

    if all(same(wanted, result[name]) for name, wanted in expected.items()):
        return "right"
    return {"planned": "wrong_action", "question": "asked"}.get(result["status"], "other")


def score(path: Path, clear: bool = False) -> dict[str, Counter[str]]:
    """The verdicts of each scene, and of all."""
    command = [sys.executable, "-P", "-m", "graphcot_ros.cli", "plan", "--batch", str(path)]
    results = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    cases = map(json.loads, filter(bytes.strip, path.read_bytes().splitlines()))
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case, result in zip(cases, map(json.loads, results), strict=True):
        if not clear or case["human_accuracy"] >= CLEAR:
            for group in ("all", case["scene"]):
                counts[group][verdict(case["expect"], result)] += 1
    return dict(sorted(counts.items()))


if __name__ == "__main__":
    paths = [each for each in sys.argv[1:] if each != "--clear"]
    print(json.dumps({path: score(Path(path), "--clear" in sys.argv) for path in paths}, indent=1))
