"""The planner beside its peers: `python -m benchmarks.reasoning speed|designs|asynchronous`."""

import contextlib
import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks.instructions import verdict
from graphcot_ros.cli.plan import converse
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.perception.models import Models
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.lockstep import Lockstep
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.reasoning.dialogue.conversation import Conversation
from graphcot_ros.scene.files import read_graph
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.scene.meaning import Meaning
from graphcot_ros.scene.relations import compute_edges
from graphcot_ros.sim.scenes import make_scene

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
CASES = Path(__file__).parent / "cases"
SEEDS = range(3000, 3020)
DELAY_S = 2.0
NEW_NOUNS = ("harmonica", "telescope", "sandal", "trumpet", "thimble", "abacus", "口琴", "望远镜")

Case = tuple[SceneGraph, list[str], dict[str, Any]]


class MiniLm:
    def __init__(self) -> None:
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(MINILM)
        self._model: Any = transformers.AutoModel.from_pretrained(MINILM)

    def __call__(self, text: str) -> Array:
        with torch.inference_mode():
            mean = (
                self._model(**self._tokenizer(text, return_tensors="pt"))
                .last_hidden_state[0]
                .mean(0)
            )
        return np.asarray(mean / mean.norm())


def read_cases(pattern: str) -> list[Case]:
    found = []
    for path in sorted(CASES.glob(f"{pattern}/cases.jsonl")):
        cases = list(map(json.loads, path.read_bytes().splitlines()))
        graphs = {
            name: read_graph(path.parent / name) for name in {case["scene"] for case in cases}
        }
        found += [
            (
                graphs[c["scene"]],
                [c["text"]] if isinstance(c["text"], str) else c["text"],
                c["expect"],
            )
            for c in cases
        ]
    return found


def grown(graph: SceneGraph, count: int) -> SceneGraph:
    """Copies of the scene side by side, until it has `count` objects."""
    originals, nodes = list(graph.nodes.values()), []
    for index in range(count):
        copy, node = divmod(index, len(originals))
        shift = np.eye(4)
        shift[:2, 3] = 0.7 * (copy % 4), 0.9 * (copy // 4)
        nodes.append(replace(originals[node].moved(shift), id=index + 1))
    return replace(
        graph, nodes={n.id: n for n in nodes}, edges=compute_edges(nodes, graph.user_position)
    )


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def speed() -> dict[str, Any]:
    """Each sentence meets a graph that was never indexed, as on a live camera."""
    encode, cases, models = MiniLm(), read_cases("unseen_[12]"), Models(SceneGraphParameters())
    scenes = {
        size: {id(graph): grown(graph, size) for graph in {case[0] for case in cases}}
        for size in (15, 150)
    }
    times: dict[str, list[float]] = {}
    for _ in ("cold", "warm"):
        times = {"two_minilm_encodings": [], "15_objects": [], "150_objects": []}
        for graph, (text, *_), _ in cases:
            times["two_minilm_encodings"].append(
                sum(_milliseconds(partial(encode, text)) for _ in range(2))
            )
            for size, grown_from in scenes.items():
                say, fresh = Conversation(models.meaning).say, replace(grown_from[id(graph)])
                times[f"{size}_objects"].append(_milliseconds(partial(say, text, fresh)))
    with _session(models, SEEDS[0]) as session:
        say, graph = Conversation(models.meaning).say, session.wait_until_ready()
        say("pick up the zither", graph)  # the text model's weights are read once
        for name in ("new_noun_first_use", "new_noun_again"):
            times[name] = [
                _milliseconds(partial(say, f"pick up the {noun}", graph)) for noun in NEW_NOUNS
            ]
    return {
        name: {
            "median_ms": round(float(np.median(each)), 1),
            "p95_ms": round(float(np.percentile(each, 95)), 1),
        }
        for name, each in times.items()
    }


def designs() -> dict[str, Counter[str]]:
    """The grammar against embeddings, a trained head and a blend, on the unseen cases.

    The rivals learn the status from the tuned cases, and take the objects whose captions are
    nearest to the sentence. They are told how many targets there are, and whether a destination.
    """
    encode, training = cache(MiniLm()), read_cases("tuned_*")
    known = np.array([encode(" ".join(turns)) for _, turns, _ in training])
    statuses, answers = np.unique(
        [expect["status"] for *_, expect in training], return_inverse=True
    )
    head = np.linalg.solve(
        known.T @ known + 0.3 * np.eye(known.shape[1]), known.T @ np.eye(len(statuses))[answers]
    )
    counts: dict[str, Counter[str]] = {
        name: Counter() for name in ("grammar", "nearest_neighbours", "trained_head", "blend")
    }
    for graph, turns, expect in read_cases("unseen_*"):
        decision = converse(Conversation(Meaning(lambda texts: np.empty(0))), graph, turns)
        ours, said = (
            decision.outcome | {"destination": decision.destination},
            encode(" ".join(turns)),
        )
        ranked = sorted(
            graph.nodes, key=lambda i: -encode(graph.nodes[i].caption.split(" ", 1)[1]) @ said
        )
        wanted = len(expect.get("targets") or expect.get("candidates") or ())
        named = ranked[: wanted + ("destination" in expect)]
        destination = (
            max(named, key=lambda i: graph.nodes[i].box.size[:2].prod())
            if "destination" in expect
            else None
        )
        objects = [node for node in named if node != destination]
        guess = {"targets": objects, "candidates": objects, "destination": destination}
        voted = statuses[np.bincount(answers[np.argsort(-known @ said)[:7]]).argmax()]
        learnt = guess | {"status": statuses[(said @ head).argmax()]}
        lost = not decision.chain or any(
            step.text.startswith("unsupported") for step in decision.chain
        )
        for name, result in zip(
            counts, (ours, guess | {"status": voted}, learnt, learnt if lost else ours), strict=True
        ):
            counts[name][verdict(expect, result)] += 1
    return counts


def asynchronous() -> dict[str, Any]:
    """Simulated seconds from instruction to "done", with slow reasoning."""
    models, report = Models(SceneGraphParameters()), {}
    for name, cruise in (("cruising", True), ("waiting", False)):
        episodes = []
        for seed in SEEDS:
            with _session(models, seed, cruise) as session:
                session.reasoning_delay_s, scene = DELAY_S, session.world.scene
                episodes.append(
                    run_episode(session, session.world.profile, scene, suite_task("basic", scene))
                )
        report[name] = {
            "success": sum(each.score.success for each in episodes),
            "collisions": sum(each.score.collisions for each in episodes),
            "durations_s": [round(each.duration_s, 2) for each in episodes],
        }
    savings = np.subtract(report["waiting"]["durations_s"], report["cruising"]["durations_s"])  # type: ignore[call-overload]
    return report | {
        "mean_saving_s": round(float(savings.mean()), 2),
        "sooner_in": int(np.sum(savings > 0)),
    }


def _session(models: Models, seed: int, cruise: bool = True) -> contextlib.closing[Lockstep]:
    parameters = resolve_parameters(LaunchArguments(scene="basic", seed=seed))
    parameters = replace(parameters, planner=replace(parameters.planner, cruise=cruise))
    return contextlib.closing(Lockstep(parameters, make_scene("basic", seed), models, Listener()))


if __name__ == "__main__":
    print(
        json.dumps(
            {"speed": speed, "designs": designs, "asynchronous": asynchronous}[sys.argv[1]]()
        )
    )
