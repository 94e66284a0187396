"""Starts the whole node graph. `graphcot up` starts the same one where `ros2 launch` is absent."""

import atexit
import dataclasses
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
)
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.settings import explanation
from graphcot_ros.pipeline.arguments import LaunchArguments, parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import (
    NAMESPACE,
    bridge_file,
    gazebo_arguments,
    joining_hint,
    node_environment,
    node_specs,
    ros_gz_bridge,
    rviz_arguments,
)

FIELDS = dataclasses.fields(LaunchArguments)
_OF_THE_WORLD = ("robot", "scene", "seed", "viewer", "params_file", "domain_id")


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(
            field.name,
            default_value=str(field.default),
            description=explanation(field),
        )
        for field in FIELDS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=_start_nodes)])


def _start_nodes(context: LaunchContext) -> list[Action]:
    words = [f"{field.name}:={context.launch_configurations[field.name]}" for field in FIELDS]
    # The command line is ours to check only when this file is not included from another.
    if any(Path(word).name == Path(__file__).name for word in sys.argv):
        words += context.argv
    arguments = parse_arguments(words)
    parameters, environment = (
        resolve_parameters(arguments),
        node_environment(arguments.isolated_domain),
    )
    nodes = [
        Node(
            package="graphcot_ros",
            executable=spec.executable,
            name=spec.name,
            namespace=NAMESPACE,
            parameters=[
                {
                    name: ParameterValue(value, value_type=type(value))
                    for name, value in spec.parameters.items()
                }
            ],
            additional_env=environment,
            output="screen",
            on_exit=_end_on_bad_input,
        )
        for spec in node_specs(parameters)
    ]
    if arguments.rviz:
        nodes.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=rviz_arguments(parameters),
                additional_env=environment,
            )
        )
    if arguments.backend == "gazebo":
        nodes += _start_gazebo(arguments, environment)
    return [LogInfo(msg=joining_hint(arguments.isolated_domain)), *nodes]


def _start_gazebo(arguments: LaunchArguments, environment: dict[str, str]) -> list[Action]:
    """The world is made by `graphcot`, since this file's Python may lack the packages for it."""
    program = str(Path(get_package_prefix("graphcot_ros"), "lib", "graphcot_ros", "graphcot"))
    words = (f"{name}:={getattr(arguments, name)}" for name in _OF_THE_WORLD)
    command = [program, "gazebo", *words]
    if not ros_gz_bridge():
        return [ExecuteProcess(cmd=command, output="screen", on_exit=_end_on_bad_input)]
    folder = Path(tempfile.mkdtemp(prefix="graphcot_world_"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    file = str(Path(get_package_share_directory("ros_gz_sim"), "launch", "gz_sim.launch.py"))
    runs = [gazebo_arguments(folder / "world.sdf"), *[["-g"]] * arguments.viewer]

    def start(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if event.returncode and not context.is_shutdown:
            raise GraphCotError("Gazebo's world could not be made: see the message above.")
        settings = [SetEnvironmentVariable(*each) for each in environment.items()]
        servers = (
            IncludeLaunchDescription(file, launch_arguments=[("gz_args", shlex.join(run))])
            for run in runs
        )
        return [GroupAction([*settings, *servers])]

    bridge = Node(
        package="ros_gz_bridge",
        executable="parameter_bridge",
        parameters=[{"config_file": str(bridge_file())}],
        additional_env=environment,
        output="screen",
    )
    export = ExecuteProcess(cmd=[*command, "--export", str(folder)], output="screen", on_exit=start)
    return [export, bridge]


def _end_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    """After any other exit the remaining nodes stay up, and bring the arm to rest."""
    if event.returncode == BadInputError.exit_status and not context.is_shutdown:
        raise GraphCotError(f"{event.process_name} refused to start: see its message above.")
