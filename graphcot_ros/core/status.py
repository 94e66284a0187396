"""Whether the arm may move."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class CalibrationStatus:
    valid: bool
    message: str
    parent_frame: str = ""
    camera_frame: str = ""
    checking: bool = False


@dataclass(frozen=True)
class Hold:
    """The controller has braked, and has given up one sub-goal. It takes the next."""

    subgoal_id: int = 0
    reason: str = ""
    obstacle: int = 0  # its owner, if something is in the way


@dataclass(frozen=True)
class ControllerStatus:
    stop_epoch: int = 0  # raised by every stop; work from an earlier epoch is dropped
    stop_reason: str = ""  # set from a stop until it is resumed
    waiting_for: str = ""
    uncalibrated: str = ""  # what is waited for, if that is the calibration
    checking: bool = False  # the calibration check has the arm
    hold: Hold = field(default_factory=Hold)
