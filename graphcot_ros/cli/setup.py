"""`graphcot setup`"""

import argparse
import sys

from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.perception.models import Models
from graphcot_ros.standalone.gazebo import ensure_gazebo
from graphcot_ros.standalone.interfaces import ensure_interfaces, has_ros


def run(options: argparse.Namespace) -> int:
    if has_ros():
        ensure_interfaces()
    if options.gazebo:
        ensure_gazebo()
    print("Preparing the models…", file=sys.stderr)
    Models(SceneGraphParameters(model=options.model))
    return 0
