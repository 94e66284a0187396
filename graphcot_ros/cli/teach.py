"""`graphcot teach`"""

import argparse
import contextlib
import sys

from graphcot_ros.cli.common import chosen_domain
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.standalone.environment import enter_ros, join_domain

DISCOVERY_S = 30.0
SETTLE_S = 1.0


def run(options: argparse.Namespace) -> int:
    domain_id = chosen_domain(options)
    if not 1 <= options.views <= 20 or not 0 <= options.node < 2**32:
        raise BadInputError("Use from 1 to 20 --views, and a node's id as --node.")
    enter_ros()
    join_domain(domain_id)
    # Their interfaces may only just have been built.
    from graphcot_ros.nodes.client import Client
    from graphcot_ros.srv import Teach

    request = Teach.Request(
        name=options.name,
        node_id=options.node,
        grasp=options.grasp,
        grip_force_n=options.force,
        never_touch=options.never_touch,
        forget=options.forget,
    )
    with contextlib.closing(Client(domain_id, Listener(), lambda: None)) as client:
        for view in range(1 if options.forget else options.views):
            if view and sys.stdin.isatty():
                input("Turn the object where it stands, take your hand away, and press Enter. ")
            client.spin_until(lambda: False, SETTLE_S)
            if not client.spin_until(lambda: client.graph and client.graph.named, DISCOVERY_S):
                raise GraphCotError(
                    f"No scene graph is on ROS domain {domain_id}: start one with `graphcot up`."
                )
            response = client.call(Teach, topics.TEACH, request)
            if not response.success:
                raise BadInputError(response.message)
            print(response.message, flush=True)
            request.node_id = response.node_id
    return 0
