"""`graphcot up`"""

import argparse
import contextlib
import dataclasses
import sys
import time

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.model_files import fetch_models
from graphcot_ros.core.settings import explanation
from graphcot_ros.pipeline.arguments import LaunchArguments, parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import joining_hint, rviz_arguments
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.domains import claim_domain
from graphcot_ros.standalone.environment import enter_ros
from graphcot_ros.standalone.gazebo import start_graph
from graphcot_ros.standalone.supervisor import Supervisor


def run(options: argparse.Namespace) -> int:
    if options.show_args:
        for field in dataclasses.fields(LaunchArguments):
            print(f"{field.name}:={field.default}\n    {explanation(field)}")
        return 0
    arguments = parse_arguments(options.arguments)
    parameters = resolve_parameters(arguments)
    load_profile(parameters.controller.robot)
    viewer = ["rviz2", *rviz_arguments(parameters)] if arguments.rviz else []
    if arguments.isolated_domain:
        claim_domain(arguments.domain_id).close()
    enter_ros()
    fetch_models(parameters.scene_graph)
    print(joining_hint(arguments.isolated_domain), file=sys.stderr)
    supervisor = start_graph(parameters, arguments.isolated_domain, quiet=False)
    with contextlib.closing(supervisor), contextlib.suppress(KeyboardInterrupt):
        if viewer:
            supervisor.start("rviz", viewer, essential=False)
        return _watch(supervisor)
    return 0


def _watch(supervisor: Supervisor) -> int:
    """As under `ros2 launch`, the other nodes outlive one that dies, and bring the arm to rest."""
    known: dict[str, int] = {}
    while any(process.poll() is None for process in supervisor.processes.values()):
        time.sleep(0.2)
        for name, status in supervisor.ended().items() - known.items():
            if status == BadInputError.exit_status:
                return status
            print(f"The {name} node ended with status {status}.", file=sys.stderr)
            known[name] = status
    return 1
