"""The topics of a recording that are its own.

Whatever would set an arm in motion is under `RECORDED`, so that playing a bag commands none.
"""

import json
import re
from dataclasses import asdict
from typing import Any

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import ArmParameters
from graphcot_ros.core.resources import package_version
from graphcot_ros.messages.cdr import Entry, text_entry

FORMAT_VERSION = 1
RECORDED = "/graphcot/recorded"
CONFIGURATION = f"{RECORDED}/configuration"
PERCEPTION_CALLS = f"{RECORDED}/perception_calls"
PLANNER_CALLS = f"{RECORDED}/planner_calls"
INSTRUCTION = f"{RECORDED}/instruction"
OUTCOME = f"{RECORDED}/outcome"
SUBGOAL = f"{RECORDED}/subgoal"
HORIZON = f"{RECORDED}/horizon"
CONTROLLER = f"{RECORDED}/controller_status"
CALIBRATION = f"{RECORDED}/calibration_status"
LESSONS = f"{RECORDED}/taught_objects"
MEMORY = f"{RECORDED}/memory"
LOAD = f"{RECORDED}/load"
THINNED = f"{RECORDED}/thinned"
EARLIER_GRAPH = f"{RECORDED}/earlier/scene_graph"
EARLIER_INSTRUCTION = f"{RECORDED}/earlier/instruction"
# Of these, the last one from before a recording began still holds.
LASTING = (topics.ROBOT_DESCRIPTION, CONTROLLER, CALIBRATION, LESSONS, MEMORY)
LATCHED = (topics.TF_STATIC, topics.ROBOT_DESCRIPTION, CONFIGURATION)


def configuration_entry(node: str, parameters: Any) -> Entry:
    values = asdict(parameters)
    if "language_url" in values:  # which may hold a password or a key
        values["language_url"] = re.sub(r"(?<=//).*@|\?.*", "", values["language_url"])
    version = package_version()
    content = {"format": FORMAT_VERSION, "version": version, "node": node, "parameters": values}
    return text_entry(CONFIGURATION, json.dumps(content, ensure_ascii=False))


def configuration_of(entry: Entry) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(entry.message.data)
        if (found := content["format"]) != FORMAT_VERSION:
            raise BadInputError(f"The recording has format {found}: upgrade graphcot_ros.")
        return content | {"node": str(content["node"]), "parameters": dict(content["parameters"])}
    except (ValueError, KeyError, TypeError) as error:
        raise BadInputError(f"The configuration on {entry.topic} is damaged ({error!r}).") from None


def robot_of(recorded: dict[str, Any], given: str) -> str:
    """A profile file has to be named by the user, since its xacro can run code."""
    robot = str(recorded.get("robot", ArmParameters.robot))
    if robot.lower().endswith((".yaml", ".yml")) and not given:
        raise BadInputError(f"The bag was recorded with the profile {robot}: give it as --robot.")
    return given or robot
