"""Scores what `graphcot perceive` wrote.

python -m benchmarks.real_frames masks OUT TRUTH [PREFIX]   recall and precision at IoU 0.5
python -m benchmarks.real_frames absent OUT NOUN...         which absent nouns are accepted
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np

from graphcot_ros.core.parameters import SIGLIP_MODEL
from graphcot_ros.perception.siglip import Siglip
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.reasoning.dialogue.decision import Status
from graphcot_ros.scene.files import read_graph
from graphcot_ros.scene.meaning import Meaning


def score_masks(out: Path, truth: Path, prefix: str = "") -> dict[str, float]:
    found = wanted = right = 0
    for path in sorted(truth.glob(f"{prefix}*-masks.png")):
        true, ours = (
            np.asarray(cv2.imread(str(p), cv2.IMREAD_UNCHANGED), int)
            for p in (path, out / path.name)
        )
        shared = np.zeros((true.max() + 1, ours.max() + 1))
        np.add.at(shared, (true, ours), 1)
        true_sizes, our_sizes = shared.sum(axis=1, keepdims=True), shared.sum(axis=0)
        overlap = shared / np.maximum(true_sizes + our_sizes - shared, 1)
        # Above one half, no mask can match two.
        right += int(np.sum(overlap[1:, 1:] > 0.5))
        found += int(np.count_nonzero(our_sizes[1:]))
        wanted += int(np.count_nonzero(true_sizes[1:]))
    return {
        "objects": wanted,
        "recall": round(right / wanted, 3),
        "precision": round(right / found, 3),
    }


def accepted_nouns(out: Path, nouns: list[str]) -> dict[str, list[str]]:
    """A question counts as accepting, as a plan does."""
    meaning, accepted = Meaning(Siglip(SIGLIP_MODEL).embed_text), {}
    for path in sorted(out.glob("*.json")):
        graph = read_graph(path)
        decisions = {
            noun: Conversation(meaning).say(f"pick up the {noun}", graph) for noun in nouns
        }
        accepted[path.stem] = [
            f"{noun} ({d.status.value})"
            for noun, d in decisions.items()
            if d.status is not Status.REFUSED
        ]
    return accepted


if __name__ == "__main__":
    what, out, *rest = sys.argv[1:]
    if what == "masks":
        print(json.dumps(score_masks(Path(out), Path(rest[0]), *rest[1:])))
    else:
        print(json.dumps(accepted_nouns(Path(out), rest), ensure_ascii=False))
