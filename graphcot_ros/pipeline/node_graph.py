"""The one description of the node graph, for `ros2 launch` and `graphcot up` alike."""

import dataclasses
import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.core.resources import read_profile_entries, share_directory

NAMESPACE = "/graphcot"
# For processes that share the cores: idle thread pools would spin on them.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LP_NUM_THREADS"), "1")
_STAGES = ("calibration", "scene_graph", "planner", "policy", "controller", "recorder")
_WITH_A_BAG = ("scene_graph", "planner", "player")  # nothing that could command an arm


@dataclass(frozen=True)
class NodeSpec:
    name: str
    executable: str  # also its module in graphcot_ros.nodes
    parameters: dict[str, Any]


def node_specs(parameters: GraphParameters) -> list[NodeSpec]:
    values = dataclasses.asdict(parameters)
    names = _WITH_A_BAG if parameters.backend == "bag" else (*_STAGES, "simulator")
    executables = {"simulator": "gazebo"} if parameters.backend == "gazebo" else {}
    return [NodeSpec(n, executables.get(n, n), values[n]) for n in names if values[n]]


def rviz_arguments(parameters: GraphParameters) -> list[str]:
    """Raises BadInputError if there is no RViz."""
    if not shutil.which("rviz2"):
        raise BadInputError("rviz:=true needs rviz2: install ros-jazzy-rviz2, and source ROS 2.")
    camera, configuration = parameters.scene_graph, share_directory() / "config" / "graphcot.rviz"
    base_frame = str(read_profile_entries("robot", camera.robot)["base_frame"])
    color = topics.camera_topic(camera.color_topic, camera.cameras.split(",")[0].strip())
    remapping = f"{topics.camera_topic(topics.COLOR)}:={color.removesuffix('/compressed')}"
    clock = f"use_sim_time:={str(parameters.backend != 'real').lower()}"
    return ["-d", str(configuration), "-f", base_frame, "--ros-args", "-r", remapping, "-p", clock]


def ros_gz_bridge() -> Path | None:
    """Its program, where a ROS installation has it and Gazebo."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    programs = (Path(prefix, "lib", "ros_gz_bridge", "parameter_bridge") for prefix in prefixes)
    return next((each for each in programs if each.exists() and shutil.which("gz")), None)


def bridge_file() -> Path:
    return share_directory() / "config" / "gazebo_bridge.yaml"


def gazebo_arguments(world: Path) -> list[str]:
    """Of the server. A window is a process of its own."""
    return ["-s", "-r", "--headless-rendering", "-v", "1", str(world)]


def simulation_environment(domain_id: int) -> dict[str, str]:
    """Keeps a simulation from any real arm: a domain of its own, and loopback only."""
    return {
        "ROS_DOMAIN_ID": str(domain_id),
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": f"graphcot_{domain_id}",
        "RMW_IMPLEMENTATION": "rmw_fastrtps_cpp",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(share_directory() / "config" / "loopback_dds.xml"),
        # Any other range would replace the profile's transport with one that binds 0.0.0.0.
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
        **{
            name: ""
            for name in (
                "ROS_STATIC_PEERS",
                "ROS_DISCOVERY_SERVER",
                "ROS_LOCALHOST_ONLY",
                "GZ_RELAY",
            )
            if name in os.environ
        },
    }


def node_environment(domain_id: int | None) -> dict[str, str]:
    return {
        **({} if domain_id is None else simulation_environment(domain_id)),
        **ONE_THREAD,
        "PYTHONUNBUFFERED": "1",
    }


def joining_hint(domain_id: int | None) -> str:
    if domain_id is None:
        return f"This drives a real arm. No task runs until {topics.CHECK_CALIBRATION} has passed."
    return (
        f"This simulation runs on ROS domain {domain_id}, on this machine only. "
        f"In other terminals: export ROS_DOMAIN_ID={domain_id}"
    )
