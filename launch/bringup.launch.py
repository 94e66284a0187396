"""Starts the whole node graph. `graphcot up` starts the same one where `ros2 launch` is absent."""

import dataclasses
import sys
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.settings import explanation
from graphcot_ros.pipeline.arguments import LaunchArguments, parse_arguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import (
    NAMESPACE,
    joining_hint,
    node_environment,
    node_specs,
    rviz_arguments,
)

FIELDS = dataclasses.fields(LaunchArguments)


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
            executable=spec.name,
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
    return [LogInfo(msg=joining_hint(arguments.isolated_domain)), *nodes]


def _end_on_bad_input(event: ProcessExited, context: LaunchContext) -> None:
    """After any other exit the remaining nodes stay up, and bring the arm to rest."""
    if event.returncode == BadInputError.exit_status and not context.is_shutdown:
        raise GraphCotError(f"{event.process_name} refused to start: see its message above.")
