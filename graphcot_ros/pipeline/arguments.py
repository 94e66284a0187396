"""The arguments of `bringup.launch.py` and `graphcot up`, and the node parameters they become.

`ros2 launch` imports this with the system's Python, so it may need only NumPy and PyYAML.
"""

import dataclasses
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graphcot_ros.calibration.file import Calibration, read_calibration, write_calibration
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import (
    POLICIES,
    ROBOTS,
    SCENES,
    SEED_BOUNDS,
    SIGLIP_MODEL,
    SIMULATION_DOMAIN,
    GraphParameters,
)
from graphcot_ros.core.resources import cache_directory, read_profile_entries, read_yaml
from graphcot_ros.core.settings import build_settings, require_known, setting
from graphcot_ros.sim.mount import CAMERA_BODY_FRAME, calibrated_mount

_NODES: dict[str, Any] = {f.name: f.type for f in dataclasses.fields(GraphParameters)}


@dataclass(frozen=True)
class LaunchArguments:
    backend: str = setting("mujoco", "What drives the arm.", choices=("mujoco",))
    robot: str = setting("fr3", "The arm's profile.", choices=ROBOTS)
    policy: str = setting("geometric", "What turns a sub-goal into chunks.", choices=POLICIES)
    scene: str = setting("demo", "The kind of simulated scene.", choices=SCENES)
    seed: int = setting(0, "Decides the simulated objects, light and camera pose.", SEED_BOUNDS)
    viewer: bool = setting(False, "Open the MuJoCo viewer.")
    model: str = setting(SIGLIP_MODEL, "SigLIP 2 model: a Hugging Face name or a folder.")
    language_model: str = setting(
        "", "A chat model to interpret with, in place of the built-in one."
    )
    language_url: str = setting("", "An OpenAI-compatible server that runs `language_model`.")
    skill_files: str = setting("", "Python files with skills of your own, with commas between.")
    calibration: str = setting("", "An easy_handeye2 file; by default the simulated camera's own.")
    params_file: str = setting("", "A ROS 2 parameter file; its values win over these arguments.")
    domain_id: int = setting(SIMULATION_DOMAIN, "The simulation's ROS domain.", (1, 101))


def parse_arguments(words: Iterable[str]) -> LaunchArguments:
    """From `name:=value` words."""
    pairs = [word.partition(":=") for word in words]
    for name, separator, _ in pairs:
        if not separator:
            raise BadInputError(f"The argument '{name}' has no value: write it as name:=value.")
    return build_settings(LaunchArguments, {name: value for name, _, value in pairs}, "argument")


def resolve_parameters(arguments: LaunchArguments) -> GraphParameters:
    """Every node's parameters. Bad input is refused here, before any node starts."""
    values: dict[str, dict[str, Any]] = {
        node: {"robot": arguments.robot} for node in _NODES if node != "calibration"
    }
    values["calibration"] = {"file": arguments.calibration}
    values["scene_graph"]["model"] = arguments.model
    for name in ("language_model", "language_url", "skill_files"):
        values["planner"][name] = getattr(arguments, name)
    values["policy"]["policy"] = arguments.policy
    values["simulator"].update(scene=arguments.scene, seed=arguments.seed, viewer=arguments.viewer)
    if arguments.params_file:
        _override(values, Path(arguments.params_file).expanduser())
    built = {
        node: build_settings(kind, values[node], f"{node} parameter")
        for node, kind in _NODES.items()
    }
    parameters = GraphParameters(**built)
    file = Path(parameters.calibration.file or _own_calibration(parameters)).expanduser().absolute()
    read_calibration(file)
    calibration = dataclasses.replace(parameters.calibration, file=str(file))
    return dataclasses.replace(parameters, calibration=calibration)


def _own_calibration(parameters: GraphParameters) -> Path:
    robot, seed = parameters.simulator.robot, parameters.simulator.seed
    path = cache_directory() / "simulated_calibrations" / f"{robot}_seed_{seed}.calib"
    base, mount = read_profile_entries(robot)["base_frame"], calibrated_mount(seed)
    found = Calibration("eye_on_base", base, CAMERA_BODY_FRAME, mount.position, mount.xyzw)
    write_calibration(path, found)
    return path


def _override(values: Mapping[str, dict[str, Any]], path: Path) -> None:
    layout = "write `NODE:`, then `ros__parameters:`, then `name: value`"
    sections = read_yaml(path, "parameter file", layout)
    for key in sorted(sections, key=lambda key: key != "/**"):  # a node's own section wins
        entries = isinstance(sections[key], dict) and sections[key].get("ros__parameters")
        if not isinstance(entries, dict):
            raise BadInputError(f"In {path}, '{key}' has no parameters: {layout}.")
        node = str(key).removeprefix("/").removeprefix("graphcot/")
        require_known(node, [*_NODES, "**"], f"node in {path},")
        takers: dict[str, list[str]] = {}
        for each in _NODES if node == "**" else [node]:
            for field in dataclasses.fields(_NODES[each]):
                takers.setdefault(field.name, []).append(each)
        for name, value in entries.items():
            require_known(name, takers, f"parameter of {key} in {path},")
            for each in takers[name]:
                values[each][name] = value
