"""`graphcot eval`"""

import argparse
import contextlib
import re
from dataclasses import replace

from graphcot_ros.cli.common import Console, launch_arguments
from graphcot_ros.cli.sessions import open_session
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.core.settings import build_settings, require_known
from graphcot_ros.evaluation.episode import run_episode, summarize
from graphcot_ros.evaluation.suites import SUITES, suite_task
from graphcot_ros.pipeline.arguments import resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.environment import enter_ros


def run(options: argparse.Namespace) -> int:
    require_known(options.suite, SUITES, "suite")
    bounds = re.fullmatch(r"(\d{1,9}):(\d{1,9})", options.seeds.strip())
    seeds = range(int(bounds[1]), int(bounds[2])) if bounds else range(0)
    if not seeds:
        raise BadInputError(f"The seeds '{options.seeds}' are no range: write A:B with A below B.")
    if options.ros:
        enter_ros()
    console, episodes = Console(options.json), []
    for seed in seeds:
        parameters = resolve_parameters(launch_arguments(options, scene=options.suite, seed=seed))
        if options.policy_delay:
            slowed = vars(parameters.policy) | {"delay_s": options.policy_delay}
            parameters = replace(
                parameters, policy=build_settings(PolicyParameters, slowed, "option")
            )
        scene = make_scene(parameters.simulated.scene, parameters.simulated.seed)
        profile = load_profile(parameters.simulated.robot)
        with contextlib.closing(
            open_session(parameters, scene, Listener(), options.ros)
        ) as session:
            episode = run_episode(session, profile, scene, suite_task(options.suite, scene))
        episodes.append(episode)
        verdict = "ok    " if episode.score.success else "FAILED"
        console.say(f"seed {seed:<6} {verdict} {episode.instruction}  →  {episode.outcome.reply}")
    summary = summarize(episodes)
    for name, value in summary.items():
        console.say(f"{name:<24} {value}")
    console.result({**summary, "results": [episode.as_dict() for episode in episodes]})
    return 0
