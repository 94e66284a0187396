"""The arm and the cameras that a dataset or a checkpoint belongs to."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.robot.profile import ArmProfile

SAME_VIEW_DEG = 5.0  # two cameras of one make differ by less


class Rig(msgspec.Struct, frozen=True):
    robot: str
    joints: tuple[str, ...]
    cameras: tuple[Pinhole, ...]  # at the size of a `Sight`

    @staticmethod
    def of(robot: str, profile: ArmProfile, cameras: Sequence[Pinhole] = ()) -> "Rig":
        return Rig(Path(robot).stem, tuple(profile.joints), tuple(cameras))

    def require(self, other: "Rig", what: str) -> None:
        """Cameras are compared only if both have any."""
        if self.joints != other.joints:
            raise BadInputError(
                f"{what} is for the arm {self.robot} ({self.joints[0]}…), and not for "
                f"{other.robot} ({other.joints[0]}…): collect and train for this arm."
            )
        pairs = zip(self.cameras, other.cameras, strict=False)
        alike = len(self.cameras) == len(other.cameras) and all(_alike(*pair) for pair in pairs)
        if self.cameras and other.cameras and not alike:
            raise BadInputError(
                f"{what} is for {_named(self.cameras)}, and not for {_named(other.cameras)}: "
                "collect and train with these cameras."
            )


def _view_deg(camera: Pinhole) -> float:
    return float(np.degrees(2 * np.arctan(camera.width / 2 / camera.fx)))


def _alike(first: Pinhole, second: Pinhole) -> bool:
    sized = (first.width, first.height) == (second.width, second.height)
    return sized and abs(_view_deg(first) - _view_deg(second)) <= SAME_VIEW_DEG


def _named(cameras: Sequence[Pinhole]) -> str:
    return " and ".join(
        f"a camera of {each.width}×{each.height} once shrunk, {_view_deg(each):.0f}° wide"
        for each in cameras
    )
