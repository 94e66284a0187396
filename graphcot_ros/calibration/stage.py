"""The calibration stage: a file in, the camera's transform and a status out."""

from pathlib import Path

from graphcot_ros.calibration.file import read_calibration
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import pose_from_quaternion
from graphcot_ros.core.observation import Transform
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.core.status import CalibrationStatus


def load_camera_transform(parameters: CalibrationParameters) -> tuple[Transform, CalibrationStatus]:
    if not parameters.file:
        raise BadInputError("No calibration file was given: set the parameter 'file'.")
    calibration = read_calibration(Path(parameters.file))
    parent, camera = calibration.parent_frame, calibration.camera_frame
    pose = pose_from_quaternion(calibration.translation, calibration.rotation)
    status = CalibrationStatus(True, f"loaded from {parameters.file}", parent, camera)
    return Transform(None, parent, camera, pose), status
