"""The interfaces of particular drivers, which only a ROS installation has."""

import importlib
from typing import Any

from rcl_interfaces.msg import Log

from graphcot_ros.core.errors import BadInputError

FRANKA_LOGGER = "FrankaHardwareInterface"
_FRANKA_MODES = {3: "hand guiding", 4: "a reflex", 5: "a user stop", 6: "error recovery"}


def gripper_action_type(kind: str) -> Any:
    name = "ParallelGripperCommand" if kind == "parallel" else "GripperCommand"
    return getattr(importlib.import_module("control_msgs.action"), name)


def move_action_name(gripper_action: str) -> str:
    return f"{gripper_action.rpartition('/')[0]}/move"


def franka_interface(kind: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(f"franka_msgs.{kind}"), name)
    except ImportError:
        raise BadInputError(
            "This robot needs franka_msgs: source franka_ros2, or run `graphcot setup`."
        ) from None


def franka_fault_of(state: Any) -> str:
    """In words; nothing while the arm may be commanded."""
    if state.robot_mode not in _FRANKA_MODES:
        return ""
    errors = (state.current_errors, state.last_motion_errors) if state.robot_mode == 4 else ()
    names = dict.fromkeys(
        n for each in errors for n in each.get_fields_and_field_types() if getattr(each, n)
    )
    return f"the arm reports {_FRANKA_MODES[state.robot_mode]}" + f" ({', '.join(names)})" * bool(
        names
    )


def franka_log_message(fault: str) -> Log:
    """`fault` is a reflex's name, or "user_stop"."""
    cause = (
        "User Stop pressed!" if fault == "user_stop" else f'motion aborted by reflex! ["{fault}"]'
    )
    return Log(name=FRANKA_LOGGER, msg=f"libfranka: Move command aborted: {cause}")
