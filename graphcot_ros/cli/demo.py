"""`graphcot demo`"""

import argparse
import contextlib
import sys
from pathlib import Path

from graphcot_ros.cli.common import Console, launch_arguments, require_instruction
from graphcot_ros.cli.sessions import open_session
from graphcot_ros.core.geometry import invert
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import Task
from graphcot_ros.evaluation.video import Video
from graphcot_ros.perception.model_files import fetch_models
from graphcot_ros.pipeline.arguments import resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.viewer import has_display
from graphcot_ros.standalone.environment import enter_ros
from graphcot_ros.standalone.interfaces import has_ros


def run(options: argparse.Namespace) -> int:
    require_instruction(options.text)
    viewer = has_display() and not options.no_viewer
    parameters = resolve_parameters(
        launch_arguments(options, scene=options.scene, seed=options.seed, viewer=viewer)
    )
    camera_from_base = invert(base_from_optical(parameters.simulated.seed))
    video = Video(Path(options.video), options.text, PINHOLE, camera_from_base)
    console = Console(options.json)
    fetch_models(parameters.scene_graph)
    on_ros = has_ros() and not options.no_ros
    if on_ros:
        enter_ros()
        console.say("Starting six ROS 2 nodes on this machine…")
    else:
        cause = "" if options.no_ros else "ROS 2 is not available here. "
        console.say(f"{cause}Running the same stages in one process…")

    def on_step(step: ReasoningStep) -> None:
        console.step(step)
        video.add_step(step)

    scene = make_scene(parameters.simulated.scene, parameters.simulated.seed)
    profile, listener = load_profile(parameters.simulated.robot), Listener(on_step, video.add_frame)
    with contextlib.closing(open_session(parameters, scene, listener, on_ros)) as session:
        graph = session.wait_until_ready()
        console.say(f"I see {', '.join(node.caption for node in graph.nodes.values())}.")
        text = options.text
        while True:
            console.say(f"> {text}")
            episode = run_episode(session, profile, scene, Task(text))
            if episode.outcome.status != "question" or options.json or not sys.stdin.isatty():
                break
            text = sys.stdin.readline().strip()
    video.save()
    if episode.outcome.goals:
        met = "holds" if episode.score.success else "does not hold"
        console.say(f"In the simulator's own state, the goal {met}.")
    console.say(f"Video: {video.path}")
    console.result({**episode.as_dict(), "ros": on_ros, "video": str(video.path)})
    return 0 if episode.score.success or episode.outcome.status == "answer" else 1
