"""`graphcot demo`"""

import argparse
import contextlib
import sys
from pathlib import Path

from graphcot_ros.cli.common import Console, launch_arguments, require_instruction
from graphcot_ros.cli.sessions import Take, open_session
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import invert
from graphcot_ros.core.model_files import fetch_models
from graphcot_ros.evaluation.episode import Episode, run_episode
from graphcot_ros.evaluation.suites import Task
from graphcot_ros.pipeline.arguments import resolve_parameters
from graphcot_ros.pipeline.session import Listener, Session
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.recording.report import check_destination, write_report
from graphcot_ros.recording.video import Video
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.viewer import has_display
from graphcot_ros.standalone.environment import enter_ros
from graphcot_ros.standalone.interfaces import has_ros


def run(options: argparse.Namespace) -> int:
    require_instruction(options.text)
    viewer = has_display() and not options.no_viewer
    parameters = resolve_parameters(
        launch_arguments(
            options,
            scene=options.scene,
            seed=options.seed,
            viewer=viewer,
            record=options.record and Path(options.record).expanduser().absolute(),
        )
    )
    camera_from_base = invert(base_from_optical(parameters.simulated.seed))
    video = Video(Path(options.video), options.text, PINHOLE, camera_from_base)
    report = Path(options.report).expanduser().absolute()
    check_destination(report)
    console = Console(options.json)
    fetch_models(parameters.scene_graph)
    on_ros = has_ros() and not options.no_ros
    if parameters.backend == "gazebo" and not on_ros:
        raise BadInputError("Gazebo is reached through ROS 2: it cannot run in one process.")
    if on_ros:
        enter_ros()
        console.say("Starting the ROS 2 nodes on this machine…")
    else:
        cause = "" if options.no_ros else "ROS 2 is not available here. "
        console.say(f"{cause}Running the same stages in one process…")

    def on_step(step: ReasoningStep) -> None:
        console.step(step)
        video.add_step(step)

    scene = make_scene(parameters.simulated.scene, parameters.simulated.seed)
    with contextlib.closing(Take(parameters)) as take:
        listener = Listener(on_step, video.add_frame)
        with contextlib.closing(open_session(take.parameters, scene, listener, on_ros)) as session:
            episode = _converse(session, parameters.simulated.robot, scene, options, console)
        results = take.judge(episode, scene)
        video.save()
        write_report(take.bag, report, parameters.simulated.robot)
    if episode.outcome.goals:
        met = "holds" if episode.score.success else "does not hold"
        console.say(f"In the simulator's own state, the goal {met}.")
    if results["recording"]:
        console.say(f"Recording: {results['recording']}")
    console.say(f"Video: {video.path}\nReport: {report}")
    console.result({**results, "ros": on_ros, "video": str(video.path), "report": str(report)})
    return 0 if episode.score.success or episode.outcome.status == "answer" else 1


def _converse(
    session: Session, robot: str, scene: Scene, options: argparse.Namespace, console: Console
) -> Episode:
    graph, text = session.wait_until_ready(), options.text
    console.say(f"I see {', '.join(node.caption for node in graph.nodes.values())}.")
    while True:
        console.say(f"> {text}")
        episode = run_episode(session, load_profile(robot), scene, Task(text))
        if episode.outcome.status != "question" or options.json or not sys.stdin.isatty():
            return episode
        text = sys.stdin.readline().strip()
