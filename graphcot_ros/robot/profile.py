"""What the stack must know about an arm besides its URDF, from one YAML file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.resources import profile_path, read_profile_entries
from graphcot_ros.robot.hand import Hand

JOINTS = 7
MARKER_RADIUS_M = 0.02  # a table-tennis ball
_Triple = tuple[float, float, float]


class _Entries(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _Tool(_Entries, frozen=True):
    link: str
    xyz: _Triple = (0, 0, 0)
    rpy: _Triple = (0, 0, 0)


class Gripper(_Entries, frozen=True):
    """The gap between the fingers at some positions of the one joint that is commanded."""

    joint: str
    positions: list[float]
    widths: list[float]

    def position(self, width: float) -> float:
        return float(np.interp(width, self.widths, self.positions))

    def width(self, position: float) -> float:
        order = np.argsort(self.positions)
        return float(np.interp(position, *np.array([self.positions, self.widths])[:, order]))


class Servos(_Entries, frozen=True):
    """Per joint, in newton metres, radians and seconds. Only the simulator reads them."""

    stiffness: list[float] = msgspec.field(default_factory=lambda: [5000.0] * 4 + [1200.0] * 3)
    driver_p: list[float] = []
    driver_d: list[float] = []
    driver_friction: list[float] = []


class _File(_Entries, frozen=True):
    urdf: str
    base_frame: str
    joints: tuple[str, ...]
    home: list[float]
    max_acceleration: list[float]
    max_jerk: list[float]
    tool: _Tool
    marker: _Triple
    gripper: Gripper
    hand: dict[str, float]
    driver: dict[str, str | float | bool]
    urdf_arguments: dict[str, str] = {}
    end_deceleration: list[float] = []
    end_speed_offset: list[float] = []
    simulation: Servos = Servos()


@dataclass(frozen=True, eq=False)
class ArmProfile:
    path: Path
    urdf: str
    urdf_arguments: dict[str, str]
    base_frame: str
    tool_link: str
    link_from_tool: Array
    marker: Array  # (3,) the ball's centre in the tool frame
    joints: tuple[str, ...]
    home: Array
    max_acceleration: Array
    max_jerk: Array
    end_deceleration: Array  # infinite where the speed limit does not fall toward a joint's ends
    end_speed_offset: Array
    gripper: Gripper
    hand: Hand
    servos: Servos


@cache
def load_profile(name: str) -> ArmProfile:
    """`name` is that of a profile in `config/robots`, or a file."""
    path = profile_path("robot", name)
    try:
        file = msgspec.convert(read_profile_entries("robot", name), _File, strict=False)
        _check(file)
        hand = msgspec.convert({**file.hand, "max_width": file.gripper.widths[-1]}, Hand)
    except ValueError as error:
        raise BadInputError(f"The robot profile {path} is wrong: {error}.") from None
    return ArmProfile(
        path,
        file.urdf,
        file.urdf_arguments,
        file.base_frame,
        file.tool.link,
        make_pose(file.tool.xyz, Rotation.from_euler("xyz", file.tool.rpy).as_matrix()),
        np.array(file.marker),
        file.joints,
        np.array(file.home),
        np.array(file.max_acceleration),
        np.array(file.max_jerk),
        np.array(file.end_deceleration or [np.inf] * JOINTS),
        np.array(file.end_speed_offset or [0.0] * JOINTS),
        file.gripper,
        hand,
        file.simulation,
    )


def _check(file: _File) -> None:
    columns = msgspec.structs.asdict(file) | msgspec.structs.asdict(file.simulation)
    for key, values in columns.items():
        required = key in ("joints", "home", "max_acceleration", "max_jerk", "stiffness")
        if required or (isinstance(values, list) and values):
            if len(values) != JOINTS:
                raise ValueError(f"`{key}` has {len(values)} values, not {JOINTS}")
            least = -1e-12 * (key in ("end_speed_offset", "driver_friction"))
            if key not in ("joints", "home") and not all(least < each < np.inf for each in values):
                raise ValueError(f"`{key}` has a value that is not positive")
    widths = file.gripper.widths
    ordered = len(widths) > 1 and widths[0] == 0 and (np.diff(widths) > 0).all()
    if not (ordered and widths[-1] < 0.5 and len(widths) == len(file.gripper.positions)):
        raise ValueError("the gripper's `widths` rise from 0, in metres, one for each position")
    steps, lengths = np.diff(file.gripper.positions), (*file.tool.xyz, *file.marker)
    faults = {
        "the gripper's `positions` have to rise or to fall": (steps > 0).all() or (steps < 0).all(),
        "`joints` names one twice": len(set(file.joints)) == JOINTS,
        "`home` and `rpy` are in radians": (np.abs([*file.home, *file.tool.rpy]) < 7).all(),
        "`tool` and `marker` are in metres": (np.abs(lengths) < 0.6).all(),
        "`hand` has sizes in metres": all(0 <= each < 0.6 for each in file.hand.values()),
    }
    for fault, sound in faults.items():
        if not sound:
            raise ValueError(fault)
