"""Hand-eye calibration files, in easy_handeye2's `.calib` format."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.resources import read_yaml, write_atomically
from graphcot_ros.core.settings import require_known

_PARENT_KEYS = {"eye_on_base": "robot_base_frame", "eye_in_hand": "robot_effector_frame"}
_FIX = "give an easy_handeye2 .calib file as calibration:=FILE"
# Files written under NumPy 2 hold the text of a scalar's repr.
_NUMPY_SCALAR = re.compile(r"np\.float\d+\((.*)\)")


@dataclass(frozen=True)
class Calibration:
    """The pose of `camera_frame` in `parent_frame`."""

    kind: str  # a key of _PARENT_KEYS
    parent_frame: str
    camera_frame: str
    translation: tuple[float, ...]  # xyz, m
    rotation: tuple[float, ...]  # xyzw, unit length


def number_of(value: object) -> float:
    """NaN if it is none."""
    try:
        return float(_NUMPY_SCALAR.sub(r"\1", str(value)))
    except ValueError:
        return math.nan


def read_calibration(path: Path) -> Calibration:
    content = read_yaml(path, "calibration file", _FIX)

    def entry(*keys: str) -> str:
        value: Any = content
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        if value is None or not str(value).strip():
            raise BadInputError(f"The calibration file {path} lacks {'.'.join(keys)}: {_FIX}.")
        return str(value).strip()

    def number(*keys: str) -> float:
        value = number_of(entry(*keys))
        if not math.isfinite(value):
            raise BadInputError(
                f"In {path}, {'.'.join(keys)} is '{entry(*keys)}': write a number such as 0.25."
            )
        return value

    kind = entry("parameters", "calibration_type")
    require_known(kind, _PARENT_KEYS, f"calibration_type in {path},")
    translation = tuple(number("transform", "translation", axis) for axis in "xyz")
    rotation = tuple(number("transform", "rotation", axis) for axis in "xyzw")
    length, distance = math.hypot(*rotation), math.hypot(*translation)
    if abs(length - 1) > 0.02:
        raise BadInputError(f"The rotation in {path} has length {length:.3g}: give a unit xyzw.")
    if distance > 10:
        raise BadInputError(f"{path} puts the camera {distance:.0f} m away: give it in metres.")
    parent = entry("parameters", _PARENT_KEYS[kind]).lstrip("/")
    camera = entry("parameters", "tracking_base_frame").lstrip("/")
    return Calibration(kind, parent, camera, translation, tuple(x / length for x in rotation))


def write_calibration(
    path: Path, calibration: Calibration, base: str = "", effector: str = ""
) -> None:
    """easy_handeye2 wants every one of its parameters, also those that only it reads."""
    content = {
        "parameters": {
            "name": path.stem,
            "calibration_type": calibration.kind,
            "robot_base_frame": base,
            "robot_effector_frame": effector,
            "tracking_marker_frame": "marker",
            "freehand_robot_movement": True,
            "move_group_namespace": "/",
            "move_group": "manipulator",
            _PARENT_KEYS[calibration.kind]: calibration.parent_frame,
            "tracking_base_frame": calibration.camera_frame,
        },
        "transform": {
            "translation": dict(zip("xyz", calibration.translation, strict=True)),
            "rotation": dict(zip("xyzw", calibration.rotation, strict=True)),
        },
    }
    write_atomically(path, yaml.safe_dump(content, sort_keys=False).encode(), private=False)
