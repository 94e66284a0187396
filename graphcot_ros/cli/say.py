"""`graphcot say`"""

import argparse
import contextlib
import sys
from dataclasses import asdict

from graphcot_ros.cli.common import Console, chosen_domain, require_instruction
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.standalone.environment import enter_ros, join_domain

DISCOVERY_S = 5.0
START_UP_S = 40.0


def run(options: argparse.Namespace) -> int:
    domain_id = chosen_domain(options)
    if options.text is not None:
        require_instruction(options.text)
    enter_ros()
    join_domain(domain_id)
    from graphcot_ros.nodes.client import Client  # its interfaces may only just have been built

    console, status = Console(options.json), 0
    with contextlib.closing(Client(domain_id, Listener(console.step), lambda: None)) as client:
        found = client.wait_for_planner(DISCOVERY_S)
        if not (found or (client.complaints and client.wait_for_planner(START_UP_S))):
            raise GraphCotError(
                f"No planner answers on ROS domain {client.node.context.get_domain_id()}: "
                "start one with `graphcot up`, and add --real here if it drives a real arm."
            )
        if options.text is None and sys.stdin.isatty():
            console.say("Type an instruction, or Ctrl-D to leave.")
        for text in sys.stdin if options.text is None else [options.text]:
            if text.strip():
                outcome = client.execute(text.strip())
                console.result(asdict(outcome))
                failed = outcome.status in ("planned", "refused") and not outcome.success
                status = max(status, int(failed))
    return status
