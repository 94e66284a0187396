"""Puts this process in a state to talk ROS."""

import importlib
import os
import sys

from graphcot_ros.pipeline.node_graph import simulation_environment
from graphcot_ros.standalone.interfaces import GENERATED, PREFIX, ensure_interfaces


def enter_ros() -> None:
    """May start the command afresh, so call it before anything else has an effect."""
    ensure_interfaces()
    importlib.invalidate_caches()
    libraries, searched = str(PREFIX / "lib"), os.environ.get("LD_LIBRARY_PATH", "")
    # The ROS wheels see to this themselves; beside a sourced ROS 2 nothing does.
    if GENERATED.is_dir() and libraries not in searched.split(os.pathsep):
        os.environ["LD_LIBRARY_PATH"] = os.pathsep.join(filter(None, (searched, libraries)))
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])


def join_domain(domain_id: int | None) -> None:
    """A simulation's or, with None, the one that the shell is set up for."""
    os.environ.update({} if domain_id is None else simulation_environment(domain_id))
