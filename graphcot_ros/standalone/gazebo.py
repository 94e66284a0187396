"""Finds Gazebo or installs it, and starts it with its bridge."""

import fcntl
import os
import shutil
import subprocess
import sys
from pathlib import Path

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.parameters import GraphParameters, SimulatorParameters
from graphcot_ros.core.resources import cache_directory
from graphcot_ros.pipeline.node_graph import (
    bridge_file,
    gazebo_arguments,
    node_specs,
    ros_gz_bridge,
)
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.gazebo.world import write_world
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.supervisor import Supervisor

# Harmonic. Its own transport has no Python build there, but the next one speaks the same protocol.
_PACKAGES = (
    *("gz-sim8", "gz-tools2", "gz-transport14-python", "gz-msgs11-python"),
    "sqlite>=3.45",
)
_INSTALLERS = ("micromamba", "mamba", "conda")


def own_prefix() -> Path:
    return cache_directory() / "gazebo_harmonic"


def has_gazebo() -> bool:
    return bool(ros_gz_bridge()) or (own_prefix() / "complete").exists()


def ensure_gazebo() -> None:
    """A second caller waits for the first."""
    if has_gazebo():
        return
    installer = next(filter(None, map(shutil.which, _INSTALLERS)), os.environ.get("MAMBA_EXE"))
    if not installer:
        raise BadInputError(
            "Gazebo with ros_gz is not installed. Install micromamba, so that Gazebo can be "
            "fetched from conda-forge; or install ros-jazzy-ros-gz, and source ROS 2."
        )
    prefix = own_prefix()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / "gazebo.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if has_gazebo():
            return
        print(
            f"Installing Gazebo Harmonic from conda-forge into {prefix} (3 GB, once)…",
            file=sys.stderr,
        )
        shutil.rmtree(prefix, ignore_errors=True)  # of an attempt that was cut off
        channel = ("--override-channels", "--channel", "conda-forge")
        command = [installer, "create", "--yes", "--quiet", "--prefix", str(prefix), *channel]
        if status := subprocess.run([*command, *_PACKAGES], stdout=sys.stderr).returncode:
            raise GraphCotError(
                f"{installer} could not install Gazebo (status {status}): see above."
            )
        # Both versions' libraries would load both sets, and print hundreds of errors about it.
        (prefix / "share" / "gz" / "protos" / "gz-msgs11.gz_desc").unlink(missing_ok=True)
        (prefix / "complete").touch()


def export_world(parameters: SimulatorParameters, folder: Path) -> Path:
    scene = make_scene(parameters.scene, parameters.seed)
    return write_world(load_profile(parameters.robot), scene, parameters.camera_hz, folder)


def gazebo_path() -> dict[str, str]:
    """Lets a process find `gz`."""
    return {} if ros_gz_bridge() else {"PATH": f"{own_prefix()}/bin:{os.environ['PATH']}"}


def start_gazebo(supervisor: Supervisor, parameters: SimulatorParameters) -> None:
    (folder := supervisor.folder / "world").mkdir()
    # Short of CPU, Gazebo only slows its clock, and the nodes would miss deadlines.
    server = ["nice", "-n", "5", "gz", "sim", *gazebo_arguments(export_world(parameters, folder))]
    prefix, own = own_prefix(), dict[str, str]()
    if program := ros_gz_bridge():
        supervisor.start(
            "bridge", [str(program), "--ros-args", "-p", f"config_file:={bridge_file()}"]
        )
    else:
        module = [sys.executable, "-P", "-m", "graphcot_ros.standalone.bridge", str(bridge_file())]
        supervisor.start("bridge", [*module, str(prefix)])
        own = gazebo_path() | {
            "LD_LIBRARY_PATH": "",  # of the ROS wheels
            "GZ_CONFIG_PATH": f"{prefix}/share/gz",
            "OGRE2_RESOURCE_PATH": f"{prefix}/lib/OGRE-Next",
        }
    supervisor.start("gazebo", server, own)
    if parameters.viewer:
        supervisor.start("window", ["gz", "sim", "-g"], own, essential=False)


def start_graph(parameters: GraphParameters, domain_id: int | None, quiet: bool) -> Supervisor:
    """The nodes and, if it is their backend, Gazebo."""
    if parameters.backend != "gazebo":
        return Supervisor(node_specs(parameters), domain_id, quiet)
    ensure_gazebo()
    supervisor = Supervisor(node_specs(parameters), domain_id, quiet, gazebo_path())
    try:
        start_gazebo(supervisor, parameters.simulated)
    except BaseException:
        supervisor.close()
        raise
    return supervisor
