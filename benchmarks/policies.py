"""Trained policies: `python -m benchmarks.policies table A:B WORKERS DIR | speed DATASET PYTHON`.

DIR has the checkpoints that are not shipped, under the names in `ROWS`. PYTHON has LeRobot, as
`LEROBOT_PYTHON` has for the table.
"""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from graphcot_ros.cli.common import seed_range
from graphcot_ros.cli.sessions import loaded_models
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.learning.dataset import Dataset
from graphcot_ros.learning.workers import each_seed
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.lockstep import Lockstep
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.policy.stage import PolicyStage
from graphcot_ros.sim.scenes import make_scene

_SUITE = {"action_query": "basic", "diffusion": "basic", "ghost": "basic", "rt2": "pick"}
_CHANGES: dict[str, dict[str, bool]] = {
    "": {},
    "no_ensembling": {"ensembling": False},
    "blind": {"blind": True},
}
# By name: the suite, the policy, its checkpoint in DIR, and other parameters.
ROWS: dict[str, tuple[str, str, str, dict[str, Any]]] = {
    **{
        f"{policy} {name}".strip(): (suite, policy, "", changes)
        for name, changes in _CHANGES.items()
        for policy, suite in _SUITE.items()
    },
    **{f"{it} imitated": (suite, it, f"{it}/imitated", {}) for it, suite in _SUITE.items()},
    "rt2 untrained": ("pick", "rt2", "rt2_untrained/imitated", {}),
    "rt2 without_questions": ("pick", "rt2", "rt2_without_questions", {}),
    "rt2 symbols": ("symbols", "rt2", "", {}),
    "rt2 without_questions symbols": ("symbols", "rt2", "rt2_without_questions", {}),
    "lerobot act": ("basic", "lerobot", "act", {}),
    **{
        f"{name} {suite}": (suite, *row)
        for suite in ("new_pair", "new_instance", "new_category")
        for name, row in {
            "ghost": ("ghost", "", dict[str, Any]()),
            "ghost without_hands": ("ghost", "ghost_without_hands", {}),
            "ghost oracle": ("ghost", "", {"oracle": True}),
            "flat": ("diffusion", "flat", {}),
        }.items()
    },
}
_COUNTED = ("success", "collisions", "wrong_object", "limit_violations")


def episode(name: str, folder: Path, seed: int) -> dict[str, Any]:
    """As in `graphcot eval`, but not recorded."""
    suite, policy, checkpoint, changes = ROWS[name]
    arguments = LaunchArguments(
        scene=suite,
        seed=seed,
        policy=policy,
        checkpoint=checkpoint and str(folder / checkpoint),
        lerobot_python=os.environ.get("LEROBOT_PYTHON", "python3"),
    )
    parameters, scene = resolve_parameters(arguments), make_scene(suite, seed)
    parameters = replace(parameters, policy=replace(parameters.policy, **changes))
    models = loaded_models(parameters.scene_graph)
    with contextlib.closing(Lockstep(parameters, scene, models, Listener())) as session:
        return run_episode(
            session, session.world.profile, scene, suite_task(suite, scene)
        ).as_dict()


def summary(episodes: Sequence[dict[str, Any]]) -> dict[str, Any]:
    durations = [each["duration_s"] for each in episodes if each["success"]]
    counts = {name: sum(each[name] for each in episodes) for name in _COUNTED}
    median = round(float(np.median(durations)), 1) if durations else None
    return {"episodes": len(episodes), **counts, "median_s": median}


def table(seeds: str, workers: str, folder: str, *names: str) -> dict[str, Any]:
    def row(name: str) -> dict[str, Any]:
        job = partial(episode, name, Path(folder))
        return summary(list(each_seed(job, seed_range(seeds), int(workers))))

    return {name: row(name) for name in names or ROWS}


def speed(dataset: str, python: str) -> dict[str, Any]:
    """Seconds for a chunk on one thread. Ours goes from a new frame to the ensembled horizon."""
    torch.set_num_threads(1)
    shown, times = next(iter(Dataset(Path(dataset)))), {}
    sights = [shown.films[0].sight(*each) for each in enumerate(shown.films[0].colors())]
    for policy in ("action_query", "diffusion"):
        stage, taken = PolicyStage(PolicyParameters(policy=policy)), []
        for step, frames in shown.spans():
            stage.on_subgoal(step.subgoal)
            for frame in frames:
                stage.arm, began = shown.arm(frame), time.perf_counter()
                stage.on_sight(0, sights[frame])
                if (output := stage.step()) and output[0]:
                    taken.append(time.perf_counter() - began)
        times[policy] = float(np.median(taken))
    command = [
        "env",
        "OMP_NUM_THREADS=1",
        python,
        "-P",
        str(Path(__file__).with_name("lerobot_peer.py")),
    ]
    printed = subprocess.run([*command, "time", dataset], stdout=subprocess.PIPE, check=True).stdout
    peers = json.loads(printed.splitlines()[-1])
    ratios = {
        name: peer / times["action_query" if name == "act" else "diffusion"]
        for name, peer in peers.items()
    }
    return {"ours": times, "lerobot": peers, "ratio": ratios}


if __name__ == "__main__":
    jobs: dict[str, Any] = {"table": table, "speed": speed}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:]), indent=1))
