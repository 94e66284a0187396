"""`graphcot setup`"""

import argparse
import sys

from graphcot_ros.perception.naming import Namer
from graphcot_ros.standalone.interfaces import ensure_interfaces, has_ros


def run(options: argparse.Namespace) -> int:
    if has_ros():
        ensure_interfaces()
    print(f"Preparing the model {options.model}…", file=sys.stderr)
    Namer(options.model)
    return 0
