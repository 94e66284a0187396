"""`graphcot gazebo`"""

import argparse
import contextlib
import time
from pathlib import Path

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.standalone.environment import enter_ros
from graphcot_ros.standalone.gazebo import ensure_gazebo, export_world, start_gazebo
from graphcot_ros.standalone.supervisor import Supervisor


def run(options: argparse.Namespace) -> int:
    arguments = parse_arguments(["backend:=gazebo", *options.arguments])
    parameters = resolve_parameters(arguments).simulated
    if options.export:
        folder = Path(options.export).expanduser().absolute()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if any(folder.iterdir()):
                raise BadInputError(f"{folder} is not empty: export to a new folder.")
            print(export_world(parameters, folder))
        except OSError as error:
            raise BadInputError(f"Cannot write to {folder} ({error.strerror}).") from None
        return 0
    enter_ros()
    ensure_gazebo()
    supervisor = Supervisor([], arguments.domain_id, quiet=False)
    with contextlib.closing(supervisor), contextlib.suppress(KeyboardInterrupt):
        start_gazebo(supervisor, parameters)
        while not (ended := supervisor.ended()):
            time.sleep(0.2)
        raise GraphCotError(f"The {' and the '.join(ended)} process ended: see above.")
    return 0
