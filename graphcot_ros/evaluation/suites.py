"""What is asked in each scene of a suite."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.scene.vocabulary import load_vocabulary
from graphcot_ros.sim.scenes import Scene

SUITES = ("basic", "nested")  # each has the scene of its name, and the same task
_SENTENCES = {
    "en": (
        "put the {} in the box",
        "Please place the {} into the box.",
        "pick up the {} and put it in the box",
    ),
    "zh": ("把{}放进盒子", "请把{}放到盒子里。", "帮我把{}放进盒子里"),
}


@dataclass(frozen=True)
class TrueGoal:
    """Objects go by their index in the scene."""

    intent: str
    target: int | None = None
    relation: str = ""
    destination: int | None = None


def basic_task(scene: Scene) -> tuple[str, TrueGoal]:
    """Object 1 into the box, in English for even seeds and in Chinese for odd ones."""
    random, vocabulary = np.random.default_rng([scene.seed, 5]), load_vocabulary()
    language, target = ("en", "zh")[scene.seed % 2], scene.objects[1]
    name = vocabulary.noun(target.kind, language)
    has_twin = sum(thing.kind == target.kind for thing in scene.objects) > 1
    if (has_twin or random.random() < 0.5) and target.kind != target.color:
        name = vocabulary.color(target.color, language) + {"en": " ", "zh": "的"}[language] + name
    sentence = _SENTENCES[language][random.integers(3)].format(name)
    return sentence, TrueGoal("place", 1, "inside", 0)
