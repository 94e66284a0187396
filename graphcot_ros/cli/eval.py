"""`graphcot eval`"""

import argparse
import contextlib
import json
import os
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from graphcot_ros.cli.common import Console, launch_arguments, seed_range, with_interval
from graphcot_ros.cli.sessions import Take, open_session
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.resources import data_directory, package_version, write_atomically
from graphcot_ros.core.settings import build_settings, require_known
from graphcot_ros.evaluation.episode import Episode, run_episode, summarize
from graphcot_ros.evaluation.results import FORMAT_VERSION, Row, figures
from graphcot_ros.evaluation.suites import SUITES, suite_task
from graphcot_ros.learning.workers import each_seed
from graphcot_ros.pipeline.arguments import resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.environment import enter_ros

_SETTINGS = (
    "backend",
    "robot",
    "policy",
    "checkpoint",
    "speed",
    "policy_delay",
    "params_file",
    "ros",
)


def run(options: argparse.Namespace) -> int:
    require_known(options.suite, SUITES, "suite")
    seeds = seed_range(options.seeds)
    out = _destination(options)
    options.ros |= options.backend == "gazebo"
    if options.ros and (options.cluster or options.workers > 1):
        raise BadInputError("The ROS nodes run once, and here: leave out --cluster and --workers.")
    if options.ros:
        enter_ros()
    console, episodes, rows = Console(options.json), [], []
    for episode, row in each_seed(
        partial(_run_seed, options), seeds, options.workers, options.cluster
    ):
        episodes.append(episode)
        rows.append(row)
        verdict = "ok    " if episode.score.success else "FAILED"
        console.say(
            f"seed {episode.seed:<6} {verdict} {episode.instruction}  →  {episode.outcome.reply}"
        )
        if not episode.score.success:
            console.say(f"  {row['stage'] or 'no stage'}: {row['evidence'] or ''}")
        if row["recording"]:
            console.say(f"  kept in {row['recording']}")
        summary = summarize(episodes) | figures(msgspec.convert(rows, list[Row]))
        results = {
            "version": FORMAT_VERSION,
            "graphcot_ros": package_version(),
            "suite": options.suite,
            "settings": {name: getattr(options, name) for name in _SETTINGS},
            **summary,
            "results": rows,
        }
        _save(out, results)  # each time, so that an interrupted run keeps what it has
    for name, value in summary.items():
        if name != "intervals":
            console.say(f"{name:<24} {with_interval(value, summary['intervals'].get(name))}")
    console.say(f"Results: {out}")
    console.result(results | {"file": str(out)})
    return 0


def _run_seed(options: argparse.Namespace, seed: int) -> tuple[Episode, dict[str, Any]]:
    parameters = resolve_parameters(launch_arguments(options, scene=options.suite, seed=seed))
    if options.policy_delay:
        slowed = vars(parameters.policy) | {"delay_s": options.policy_delay}
        parameters = replace(parameters, policy=build_settings(PolicyParameters, slowed, "option"))
    scene = make_scene(parameters.simulated.scene, parameters.simulated.seed)
    profile = load_profile(parameters.simulated.robot)
    with contextlib.closing(
        Take(replace(parameters, recorder=replace(parameters.recorder, record_dir="")))
    ) as take:
        with contextlib.closing(
            open_session(take.parameters, scene, Listener(), options.ros)
        ) as session:
            episode = run_episode(session, profile, scene, suite_task(options.suite, scene))
        return episode, take.judge(episode, scene)


def _destination(options: argparse.Namespace) -> Path:
    name = f"{options.suite}_{datetime.now():%Y_%m_%d-%H_%M_%S}_{os.getpid()}.json"
    out = Path(options.out or data_directory() / "evaluations" / name).expanduser().absolute()
    if os.path.lexists(out):
        raise BadInputError(f"{out} exists, and is not overwritten: give another --out.")
    if not os.access(next(each for each in out.parents if each.exists()), os.W_OK):
        raise BadInputError(f"The results cannot be written to {out}: give another --out.")
    return out


def _save(out: Path, results: dict[str, Any]) -> None:
    try:
        write_atomically(out, json.dumps(results, ensure_ascii=False, indent=1).encode(), False)
    except OSError as error:
        raise BadInputError(f"Cannot write {out} ({error.strerror}): give another --out.") from None
