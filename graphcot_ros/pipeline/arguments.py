"""The arguments of `bringup.launch.py` and `graphcot up`, and the node parameters they become.

`ros2 launch` imports this with the system's Python, so it may need only NumPy and PyYAML.
"""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from graphcot_ros.calibration.file import Calibration, read_calibration, write_calibration
from graphcot_ros.core.checkpoint import find_checkpoint
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.obstacles import keep_out_solids
from graphcot_ros.core.parameters import (
    GAZEBO_SCENES,
    POLICIES,
    SCENES,
    SEED_BOUNDS,
    SIGLIP_MODEL,
    SIMULATION_DOMAIN,
    CameraParameters,
    GraphParameters,
    SimulatorParameters,
)
from graphcot_ros.core.resources import (
    cache_directory,
    profile_path,
    read_profile_entries,
    read_yaml,
)
from graphcot_ros.core.settings import build_settings, require_known, setting
from graphcot_ros.sim.mount import CAMERA_BODY_FRAME, calibrated_mount

NODES: dict[str, Any] = {f.name: f.type for f in dataclasses.fields(GraphParameters)}
NODES["simulator"] = SimulatorParameters
del NODES["backend"]
# What changes where a real driver, or its stand-in, is behind the topics.
_CAUTIOUS = {
    "output": "trajectory",
    "speed": 0.3,
    "confirm": True,
    "require_check": True,
    "strict": True,
}
# Gazebo has no force sensor here, and on a busy machine its clock and its camera are slow.
_GAZEBO: dict[str, Any] = {
    "output": "trajectory",
    "wrench_topic": "",
    "camera_hz": 5.0,
    "steady_clock": False,
    "obstacle_timeout_s": 1.0,
    "watchdog_s": 2.0,
    "graph_timeout_s": 8.0,
}
_BAG: dict[str, Any] = {"dry_run": True, "arm_optional": True}


@dataclass(frozen=True)
class LaunchArguments:
    backend: str = setting(
        "mujoco",
        "What drives the arm; `stand_in` is the simulator posing as the real driver.",
        choices=("mujoco", "gazebo", "stand_in", "real", "bag"),
    )
    bag: str = setting("", "With `backend:=bag`: a rosbag2 folder, or its .mcap or .db3 file.")
    record: str = setting("false", "true for a bag in the working folder, or a new folder's name.")
    robot: str = setting("fr3", "fr3, panda, gen3, or a profile file of your own.")
    camera: str = setting(
        "realsense", "With a real driver: realsense, or a profile file of your own."
    )
    speed: str = setting(
        "", "Share of full speed, from 0.2 to 1; by default 0.3 with a real driver."
    )
    confirm: str = setting(
        "", "Wait for a yes before each task and grasp; true with a real driver."
    )
    output: str = setting("", "trajectory or stream; by default trajectory with a real driver.")
    keep_out: str = setting(
        "", "Boxes, each as x y z x y z of two corners, with semicolons between."
    )
    policy: str = setting("geometric", "What turns a sub-goal into chunks.", choices=POLICIES)
    checkpoint: str = setting("", "A trained policy's folder; by default the one that is shipped.")
    lerobot_python: str = setting("", "The Python that has LeRobot, for `policy:=lerobot`.")
    adapter: str = setting("", "A folder that `graphcot train perception` wrote.")
    scene: str = setting("demo", "The kind of simulated scene.", choices=SCENES)
    seed: int = setting(0, "Decides the simulated objects, light and camera pose.", SEED_BOUNDS)
    viewer: bool = setting(False, "Open the simulator's window.")
    rviz: bool = setting(False, "Open RViz on the robot, the scene graph and the task.")
    model: str = setting(SIGLIP_MODEL, "SigLIP 2 model: a Hugging Face name or a folder.")
    language_model: str = setting(
        "", "A chat model to interpret with, in place of the built-in one."
    )
    language_url: str = setting("", "An OpenAI-compatible server that runs `language_model`.")
    skill_files: str = setting("", "Python files with skills of your own, with commas between.")
    calibration: str = setting(
        "", "An easy_handeye2 file; in simulation, by default the camera's own."
    )
    params_file: str = setting("", "A ROS 2 parameter file; its values win over these arguments.")
    domain_id: int = setting(SIMULATION_DOMAIN, "The simulation's ROS domain.", (1, 101))

    @property
    def isolated_domain(self) -> int | None:
        """None with a real arm, which is reached on the user's own ROS network."""
        return None if self.backend == "real" else self.domain_id


def parse_arguments(words: Iterable[str]) -> LaunchArguments:
    return build_settings(LaunchArguments, split_words(words), "argument")


def split_words(words: Iterable[str]) -> dict[str, str]:
    """Each is `name:=value`."""
    pairs = [word.partition(":=") for word in words]
    values = {name: value for name, _, value in pairs}
    for name, separator, value in pairs:
        if not separator:
            raise BadInputError(f"The argument '{name}' has no value: write it as name:=value.")
        if value != values[name]:
            raise BadInputError(f"The argument '{name}' is given twice: give it once.")
    return values


def resolve_parameters(arguments: LaunchArguments, calibrated: bool = True) -> GraphParameters:
    """Every node's parameters. Bad input is refused here, before any node starts."""
    values: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    robot = arguments.robot
    robot = (
        str(profile_path("robot", robot)) if robot.lower().endswith((".yaml", ".yml")) else robot
    )
    give(values, NODES, _of_backend(arguments), "")
    if arguments.backend in ("stand_in", "real"):
        driver = read_profile_entries("robot", robot).get("driver")
        if not isinstance(driver, dict):
            raise BadInputError(f"The robot profile {robot} has no `driver` section.")
        give(values, NODES, _CAUTIOUS | {"wrench_topic": ""} | driver, f"driver entry of {robot},")
        camera = read_profile_entries("camera", arguments.camera)
        build_settings(CameraParameters, camera, what := f"entry of {arguments.camera},")
        give(values, NODES, camera, what)
        values["scene_graph"]["rate_hz"] = 10.0
    given = dataclasses.asdict(arguments) | {"robot": robot, "file": arguments.calibration}
    known = _takers(NODES)
    give(values, NODES, {k: v for k, v in given.items() if k in known and v != ""}, "argument")
    if arguments.params_file:
        override_from_file(values, Path(arguments.params_file).expanduser())
    if arguments.backend == "bag":  # the player reads the bag's topics, and sends the usual ones
        for name in vars(CameraParameters()).keys() - {"robot", "odometry_frame"}:
            values["scene_graph"].pop(name, None)
    built = {
        node: build_settings(kind, values[node], f"{node} parameter")
        for node, kind in NODES.items()
    }
    parameters = GraphParameters(**built, backend=arguments.backend)
    if arguments.backend in ("real", "bag"):
        parameters = dataclasses.replace(parameters, simulator=None)
    _check_backend(parameters)
    parameters = _with_checkpoint(parameters)
    read_profile_entries("robot", parameters.controller.robot)
    keep_out_solids(parameters.scene_graph.keep_out)
    needed = parameters.simulator or (calibrated and arguments.backend != "bag")
    if not (needed or parameters.calibration.file):
        return parameters
    file = Path(parameters.calibration.file or _own_calibration(parameters)).expanduser().absolute()
    read_calibration(file)
    calibration = dataclasses.replace(parameters.calibration, file=str(file))
    return dataclasses.replace(parameters, calibration=calibration)


def _of_backend(arguments: LaunchArguments) -> dict[str, Any]:
    if arguments.record.lower() in ("0", "1", "no", "yes", "off", "on", "none"):
        raise BadInputError(
            f"The argument 'record' cannot be '{arguments.record}': use true, false or a folder."
        )
    record = {"true": f"graphcot_{datetime.now():%Y_%m_%d-%H_%M_%S}", "false": ""}.get(
        arguments.record.lower(), arguments.record
    )
    return {"gazebo": _GAZEBO, "bag": _BAG}.get(arguments.backend, {}) | {
        "simulated": arguments.backend != "real",
        "record_dir": record and str(Path(record).expanduser().absolute()),
    }


def _with_checkpoint(parameters: GraphParameters) -> GraphParameters:
    """The planner asks of a trained policy only what that has learnt."""
    if (found := find_checkpoint(parameters.policy)) is None:
        return parameters
    planner = dataclasses.replace(
        parameters.planner,
        policy_leads=found.leads,
        policy_skills=parameters.planner.policy_skills or ",".join(found.skills),
        cruise=False,
    )
    policy = dataclasses.replace(parameters.policy, checkpoint=str(found.folder))
    return dataclasses.replace(parameters, planner=planner, policy=policy)


def _check_backend(parameters: GraphParameters) -> None:
    backend, bag, record = parameters.backend, parameters.player.bag, parameters.recorder.record_dir
    if (backend == "bag") != bool(bag):
        raise BadInputError("backend:=bag and bag:=PATH go together: give both, or neither.")
    if bag and not Path(bag).expanduser().exists():
        raise BadInputError(f"There is no bag at {bag}: give a rosbag2 folder or file.")
    if record and bag:
        raise BadInputError("A bag is not recorded again: leave out record:=.")
    if record and os.path.lexists(Path(record).expanduser()):
        raise BadInputError(f"{record} exists, and is not overwritten: record to a new folder.")
    if backend == "gazebo" and (scene := parameters.simulated.scene) not in GAZEBO_SCENES:
        raise BadInputError(
            f"The scene '{scene}' needs MuJoCo's person or water: with Gazebo, use one of "
            f"{', '.join(GAZEBO_SCENES)}."
        )


def _own_calibration(parameters: GraphParameters) -> Path:
    if parameters.simulator is None:
        raise BadInputError(
            "A real arm needs calibration:=FILE: make one with `graphcot calibrate live --guided`."
        )
    robot, seed = parameters.simulator.robot, parameters.simulator.seed
    base, mount = (
        str(read_profile_entries("robot", robot).get("base_frame")),
        calibrated_mount(seed),
    )
    path = cache_directory() / "simulated_calibrations" / f"{Path(base).name}_seed_{seed}.calib"
    found = Calibration("eye_on_base", base, CAMERA_BODY_FRAME, mount.position, mount.xyzw)
    write_calibration(path, found)
    return path


def _takers(nodes: Iterable[str]) -> dict[str, list[str]]:
    """For each parameter, which of the nodes have it."""
    takers: dict[str, list[str]] = {}
    for node in nodes:
        for field in dataclasses.fields(NODES[node]):
            takers.setdefault(field.name, []).append(node)
    return takers


def give(
    values: Mapping[str, dict[str, Any]],
    nodes: Iterable[str],
    entries: Mapping[str, Any],
    what: str,
) -> None:
    takers = _takers(nodes)
    for name, value in entries.items():
        require_known(name, takers, what)
        for node in takers[name]:
            values[node][name] = value


def override_from_file(values: Mapping[str, dict[str, Any]], path: Path) -> None:
    layout = "write `NODE:`, then `ros__parameters:`, then `name: value`"
    sections = read_yaml(path, "parameter file", layout)
    for key in sorted(sections, key=lambda key: key != "/**"):  # a node's own section wins
        entries = isinstance(sections[key], dict) and sections[key].get("ros__parameters")
        if not isinstance(entries, dict):
            raise BadInputError(f"In {path}, '{key}' has no parameters: {layout}.")
        node = str(key).removeprefix("/").removeprefix("graphcot/")
        require_known(node, [*NODES, "**"], f"node in {path},")
        give(values, NODES if node == "**" else [node], entries, f"parameter of {key} in {path},")
