"""The calibration's status, with the samples of its latest check."""

from dataclasses import asdict
from typing import Any

from graphcot_ros.calibration.samples import Sample
from graphcot_ros.calibration.stage import Calibrator
from graphcot_ros.messages.cdr import new
from graphcot_ros.messages.geometry import pose_message, pose_of


def calibration_message(calibrator: Calibrator) -> Any:
    samples = [
        new(
            "CalibrationSample",
            effector=pose_message(each.base_from_effector),
            marker=pose_message(each.camera_from_marker),
            oriented=each.oriented,
        )
        for each in calibrator.samples
    ]
    residuals = calibrator.verdict.residuals_m.tolist() if calibrator.verdict else []
    return new(
        "CalibrationStatus", samples=samples, residuals=residuals, **asdict(calibrator.status)
    )


def samples_of(message: Any) -> list[Sample]:
    return [Sample(pose_of(s.effector), pose_of(s.marker), s.oriented) for s in message.samples]
