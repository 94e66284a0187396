"""The calibration stage: a file, frames and TF in; the camera's transform and the gate out."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from graphcot_ros.calibration import tour
from graphcot_ros.calibration.file import read_calibration
from graphcot_ros.calibration.mounting import Mounting
from graphcot_ros.calibration.samples import Sample
from graphcot_ros.calibration.sampling import Sampler
from graphcot_ros.calibration.solving import FEWEST_SAMPLES, Pairs
from graphcot_ros.calibration.verdict import Verdict, judge
from graphcot_ros.calibration.watch import BumpWatch, find_table, table_mismatch
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.geometry import (
    Array,
    invert,
    pose_error,
    pose_from_quaternion,
    transform_points,
)
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.core.status import CalibrationStatus
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import load_profile

WANTED_SAMPLES = 14
FRAMES_PER_POSE = 9
SURE_AFTER = 3  # frames in a row, before the camera is blamed
_UNCHECKED = f"it has not been checked: call {topics.CHECK_CALIBRATION}, which moves the arm"
_LOST = f"the camera is covered or was bumped: uncover it, or call {topics.CHECK_CALIBRATION}"


@dataclass
class Visit:
    """A request to the planner. Whoever runs the stage sends it, and fills in the rest."""

    pose: Array
    sent: bool = False
    done: bool = False
    skipped: bool = False  # the arm has no way there, and has not moved
    failure: str = ""


@dataclass(frozen=True, eq=False)
class _Shot:
    frame: RgbdFrame
    camera: Array  # the optical frame in the base frame or, on a wrist, in the effector's
    effector: Array
    base_from_camera: Array


class Calibrator:
    def __init__(self, parameters: CalibrationParameters) -> None:
        if not parameters.file:
            raise BadInputError("No calibration file was given: set the parameter 'file'.")
        self.profile = load_profile(parameters.robot)
        self.calibration = read_calibration(Path(parameters.file))
        self.mounting = Mounting(self.profile.base_frame)
        self.visit: Visit | None = None
        self.samples: list[Sample] = []  # of the latest check
        self.verdict: Verdict | None = None
        self.outcome = ""  # of the latest check, in words
        self.alarm = False
        self._parameters, self._objection = parameters, "the camera has yet to see the table"
        self._started = self._vetted = False  # any file, and the present one, has fitted the table
        self._doubts = self._frames_lost = 0
        self._check: Generator[None, _Shot, None] | None = None
        self._watch = BumpWatch(self._on_wrist, parameters.table_height_m)
        self._last: _Shot | None = None

    @property
    def status(self) -> CalibrationStatus:
        objection = self._objection or _LOST * (self._frames_lost >= SURE_AFTER)
        message = objection or self.outcome or f"loaded from {self._parameters.file}"
        frames = self.calibration.parent_frame, self.calibration.camera_frame
        return CalibrationStatus(not objection, message, *frames, self._check is not None)

    def reload(self) -> None:
        """A calibration that has changed on disk is used at once, and trusted after a check."""
        try:
            calibration = read_calibration(Path(self._parameters.file))
        except BadInputError:
            return  # it is being written, or was moved; the one in use is still what it was
        if calibration != self.calibration:
            self.abandon_check("the calibration file changed")
            self.calibration, self.outcome, self.alarm = calibration, "", False
            self._objection, self._vetted = "the file has changed", False

    def start_check(self) -> str:
        """Returns why it cannot, or nothing."""
        if self._check or not self._vetted:
            return "a check is running" if self._check else self._objection
        self._check, self.samples, self.verdict = self._checking(), [], None
        next(self._check)
        return ""

    def abandon_check(self, cause: str) -> None:
        if self._check:
            self._check, self.visit, self.outcome = None, None, f"the check did not finish: {cause}"

    def on_frame(self, frame: RgbdFrame) -> None:
        """Raises TransformError while TF is behind, and BadInputError to refuse to start."""
        try:
            shot = self._shot(frame)
            if not self._vetted:
                self._vet(shot)
        except BadInputError as error:
            if not self._started:
                raise
            self.abandon_check(str(error))
            self._objection, self.alarm = str(error).rstrip("."), True
            return
        last, self._last = self._last, shot
        if self._check:
            try:
                self._check.send(shot)
            except StopIteration:
                self._check = self.visit = None
            except GraphCotError as error:
                self.abandon_check(str(error).rstrip("."))
        elif not (self._objection or self._may_drive) and last:
            resting = pose_error(last.base_from_camera, shot.base_from_camera)[0] < 0.001
            sign = self._watch.sign(frame, shot.base_from_camera) if resting else ""
            self._frames_lost = self._frames_lost + 1 if self._watch.lost else 0
            if self._is_sure(sign):
                self._objection = f"the camera was bumped ({sign}): call {topics.CHECK_CALIBRATION}"
                self.alarm = True

    @property
    def _on_wrist(self) -> bool:
        return self.calibration.kind == "eye_in_hand"

    @property
    def _may_drive(self) -> bool:
        """Then neither the table nor the picture stays put."""
        above = self.mounting.others.ancestors(self.profile.base_frame)
        return self._parameters.odometry_frame in above

    def _is_sure(self, sign: str) -> bool:
        self._doubts = self._doubts + 1 if sign else 0
        return self._doubts >= SURE_AFTER

    def _shot(self, frame: RgbdFrame) -> _Shot:
        camera = self.mounting.hang(self.calibration, frame.frame_id, frame.stamp)
        parent, link = self.calibration.parent_frame, self.profile.tool_link
        poses = self.mounting.others.lookup(self.profile.base_frame, [parent, link], frame.stamp)
        in_base = poses[parent] @ camera
        return _Shot(
            frame,
            invert(poses[link]) @ in_base if self._on_wrist else in_base,
            poses[link],
            in_base,
        )

    def _vet(self, shot: _Shot) -> None:
        height, frame = self._parameters.table_height_m, shot.frame
        if not frame.depth.any():
            return
        mismatch = (
            ""
            if self._may_drive
            else table_mismatch(find_table(frame, shot.base_from_camera, height), height)
        )
        if self._is_sure(mismatch):
            raise BadInputError(
                f"By the calibration {self._parameters.file}, {mismatch}: {self._advice(shot)}."
            )
        if not mismatch:
            self._objection = _UNCHECKED * (self._parameters.require_check or self._started)
            self._started, self._vetted, self.alarm = True, True, False

    def _advice(self, shot: _Shot) -> str:
        calibration, height = self.calibration, self._parameters.table_height_m
        given = pose_from_quaternion(calibration.translation, calibration.rotation)
        parent = self.mounting.others.lookup(
            self.profile.base_frame, [calibration.parent_frame], shot.frame.stamp
        )[calibration.parent_frame]
        inverted = parent @ invert(given) @ invert(parent @ given) @ shot.base_from_camera
        if not table_mismatch(find_table(shot.frame, inverted, height), height):
            return "its transform is inverted, and has to be the camera's pose in the parent frame"
        return (
            "check its frames, the depth scale and table_height_m, point the camera at the table, "
            "or run `graphcot calibrate live --guided`"
        )

    def _checking(self) -> Generator[None, _Shot, None]:
        profile, sampler, shot = self.profile, Sampler(self._parameters), (yield)
        marker = transform_points(profile.link_from_tool, profile.marker)
        if self._on_wrist:
            if (sighting := sampler.sight(shot.frame)) is None:
                raise GraphCotError(f"{sampler.trouble}: point the camera at the marker first")
            marker = (shot.base_from_camera @ sighting)[:3, 3]
            on_tool = invert(profile.link_from_tool) @ shot.camera
            poses = tour.looking_at_marker(shot.base_from_camera, on_tool, marker)
        else:
            table = self._parameters.table_height_m
            poses = tour.showing_marker(shot.camera, shot.frame.camera, profile.marker, table)
        trouble = "no preset pose is both in view and within reach"
        for pose in poses:
            if len(self.samples) == WANTED_SAMPLES or not (yield from self._visiting(pose)):
                continue
            for _ in range(FRAMES_PER_POSE):
                shot = yield
                in_base = marker if self._on_wrist else transform_points(shot.effector, marker)
                expected = transform_points(invert(shot.base_from_camera), in_base)
                if sample := sampler.add(shot.frame, shot.effector, expected):
                    self.samples.append(sample)
                    break
            else:
                trouble = sampler.trouble
        yield from self._visiting(Kinematics(profile).forward(profile.home))
        if len(self.samples) < FEWEST_SAMPLES:
            self._objection = f"the marker was seen at {len(self.samples)} poses ({trouble})"
            self.alarm = True
            raise GraphCotError(self._objection)
        known = not self._on_wrist and self._parameters.marker == "ball"
        self.verdict = judge(
            Pairs.of(self.samples, self._on_wrist), shot.camera, marker if known else None
        )
        self.outcome, self.alarm, self._doubts = self.verdict.words, bool(self.verdict.cause), 0
        self._objection, self._frames_lost = self.outcome * self.alarm, 0
        self._watch = BumpWatch(self._on_wrist, self._parameters.table_height_m)

    def _visiting(self, pose: Array) -> Generator[None, _Shot, bool]:
        self.visit = visit = Visit(pose)
        while not visit.done:
            yield
        if visit.failure and not visit.skipped:
            raise GraphCotError(visit.failure)
        return not visit.skipped
