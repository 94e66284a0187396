"""`graphcot doctor`"""

import argparse
import contextlib

from graphcot_ros.cli.common import Console
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.standalone.environment import enter_ros, join_domain


def run(options: argparse.Namespace) -> int:
    arguments = parse_arguments(options.arguments)
    parameters = resolve_parameters(arguments, calibrated=False)
    enter_ros()
    join_domain(arguments.isolated_domain)
    from graphcot_ros.nodes.client import Client  # its interfaces may only just have been built
    from graphcot_ros.nodes.doctor import Doctor

    with contextlib.closing(Client(arguments.isolated_domain, Listener(), lambda: None)) as client:
        findings = Doctor(client, parameters).examine()
    console, healthy = Console(options.json), not any(each.fault for each in findings)
    for each in findings:
        console.say(
            f"FAULT {each.subject}: {each.fault}" if each.fault else f"ok    {each.subject}"
        )
    console.result({"passed": healthy, "findings": [vars(each) for each in findings]})
    return int(not healthy)
