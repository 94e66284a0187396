"""Hangs the camera into TF as a calibration says, without giving any frame a second parent."""

from collections.abc import Iterable

import numpy as np

from graphcot_ros.calibration.file import Calibration
from graphcot_ros.core.errors import BadInputError, TransformError
from graphcot_ros.core.geometry import Array, invert, pose_error, pose_from_quaternion
from graphcot_ros.core.observation import Transform
from graphcot_ros.robot.frames import TransformBuffer

SAME = (0.001, 0.002)  # m and rad


class Mounting:
    def __init__(self, base_frame: str) -> None:
        self.others = TransformBuffer()  # all of TF but what was published from here
        self.published: list[Transform] = []
        self._base_frame = base_frame

    def hear(self, transforms: Iterable[Transform]) -> None:
        self.others.add(each for each in transforms if not self._is_ours(each))

    def hang(self, calibration: Calibration, optical: str, stamp: float) -> Array:
        """The optical frame's pose in the calibration's parent. `published` is brought up to date.

        Raises BadInputError if TF contradicts the calibration, TransformError while it is silent.
        """
        others, parent, camera = self.others, calibration.parent_frame, calibration.camera_frame
        pose = pose_from_quaternion(calibration.translation, calibration.rotation)
        if others.ancestors(optical)[-1] != (root := others.ancestors(camera)[-1]):
            raise TransformError(
                f"the transform from {camera}, which is calibrated, to the images' {optical}"
            )
        on_arm = self._base_frame in others.ancestors(parent)[1:]
        others.lookup(self._base_frame, [parent], stamp)
        if calibration.kind == "eye_in_hand" and not on_arm:
            raise BadInputError(
                f"The calibration is for a wrist camera, but its parent {parent} is not on the arm."
            )
        if root == others.ancestors(parent)[-1]:
            distance, angle = pose_error(others.lookup(parent, [camera], stamp)[camera], pose)
            if np.greater((distance, angle), SAME).any():
                raise BadInputError(
                    f"Another node already publishes {camera}'s pose, {distance * 1000:.0f} mm and "
                    f"{np.degrees(angle):.1f}° from the calibration file: stop that publisher, or "
                    "take the camera out of the URDF."
                )
        else:
            wanted = Transform(
                None, parent, root, pose @ invert(others.lookup(root, [camera], stamp)[camera])
            )
            self.published += (
                [] if self.published and _is_same(self.published[-1], wanted) else [wanted]
            )
        return np.asarray(pose @ others.lookup(camera, [optical], stamp)[optical])

    def _is_ours(self, transform: Transform) -> bool:
        return any(_is_same(transform, each) for each in self.published)


def _is_same(first: Transform, second: Transform) -> bool:
    return (first.parent, first.child) == (second.parent, second.child) and np.allclose(
        first.parent_from_child, second.parent_from_child, atol=1e-6
    )
