"""Whether the arm may move."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CalibrationStatus:
    valid: bool
    message: str
    parent_frame: str = ""
    camera_frame: str = ""


@dataclass(frozen=True)
class ControllerStatus:
    stop_epoch: int = 0  # raised by every stop; work from an earlier epoch is dropped
    stop_reason: str = ""  # set from a stop until it is resumed
    waiting_for: str = ""
