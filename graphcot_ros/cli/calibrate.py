"""`graphcot calibrate`"""

import argparse
import contextlib
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphcot_ros.calibration.file import Calibration, read_calibration, write_calibration
from graphcot_ros.calibration.markers import print_board
from graphcot_ros.calibration.samples import Sample, matrix_of, read_samples, write_samples
from graphcot_ros.calibration.solving import FEWEST_SAMPLES, Pairs, solve
from graphcot_ros.calibration.verdict import judge
from graphcot_ros.cli.common import Console
from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.geometry import Array, pose_from_quaternion, quaternion_of
from graphcot_ros.core.parameters import CalibrationParameters
from graphcot_ros.core.resources import read_yaml
from graphcot_ros.core.settings import build_settings
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.robot.profile import load_profile

# The keys under which a JSON file may hold the matrix, and the mount that each implies.
_MATRIX_KEYS = {"effector_from_camera": "wrist", "base_from_camera": "fixed", "transform": ""}


def run(options: argparse.Namespace) -> int:
    try:
        return {"solve": _solve, "check": _check, "live": _live, "board": _board}[options.action](
            options
        )
    except OSError as error:
        raise BadInputError(f"Cannot write {options.out} ({error.strerror}).") from None


def _solve(options: argparse.Namespace) -> int:
    samples = read_samples(Path(options.samples))
    return _solved(options, samples, options.robot, options.camera_frame)


def _solved(
    options: argparse.Namespace, samples: Sequence[Sample], robot: str, camera_frame: str
) -> int:
    wrist, console = options.mount == "wrist", Console(options.json)
    solution = solve(pairs := Pairs.of(samples, wrist))
    verdict, pose = judge(pairs, solution.camera), solution.camera
    position, xyzw = tuple(pose[:3, 3].tolist()), tuple(quaternion_of(pose).tolist())
    sigma_mm, sigma_deg = solution.sigma_m * 1000, float(np.degrees(solution.sigma_rad))
    place, turn = (" ".join(f"{each:.4f}" for each in values) for values in (position, xyzw))
    console.say(f"The camera is at {place} m, xyzw {turn},")
    console.say(f"± {sigma_mm:.1f} mm and {sigma_deg:.2f}°. It leaves {verdict.rms_mm:.2f} mm RMS.")
    console.say(f"On its own samples, {verdict.words}.")
    if options.out:
        profile, path = load_profile(robot), Path(options.out)
        if path.is_file() and verdict.cause:
            raise GraphCotError(f"{path} was kept, as the new result fails: give another --out.")
        if path.is_file():
            shutil.copy2(path, backup := _unused(path.with_name(f"{path.name}.old")))
            console.say(f"The earlier calibration is now {backup}.")
        kind, parent = (
            ("eye_in_hand", profile.tool_link) if wrist else ("eye_on_base", profile.base_frame)
        )
        parent = getattr(options, "parent_frame", "") or parent
        write_calibration(
            path,
            Calibration(kind, parent, camera_frame, position, xyzw),
            profile.base_frame,
            profile.tool_link,
        )
        console.say(f"Wrote {path}: {camera_frame} in {parent}.")
    sigmas = {"sigma_mm": round(sigma_mm, 3), "sigma_deg": round(sigma_deg, 4)}
    console.result(
        {"transform": pose.tolist(), "mount": options.mount, **sigmas, **verdict.as_dict()}
    )
    return 0


def _check(options: argparse.Namespace) -> int:
    samples, console = read_samples(Path(options.samples)), Console(options.json)
    pose, mount = _read_pose(Path(options.calibration), options.mount)
    verdict = judge(Pairs.of(samples, mount == "wrist"), pose)
    console.say(f"With {verdict.rms_mm:.2f} mm RMS, {verdict.words}.")
    console.result({"transform": pose.tolist(), "mount": mount, **verdict.as_dict()})
    return int(bool(verdict.cause))


def _read_pose(path: Path, given: str) -> tuple[Array, str]:
    content = read_yaml(path, "calibration file", "give a .calib file, or the JSON of `solve`")
    key = next((key for key in _MATRIX_KEYS if isinstance(content.get(key), list)), None)
    if key:
        pose, mount = (
            matrix_of(content[key], f"{key} in {path}"),
            _MATRIX_KEYS[key] or content.get("mount", given),
        )
    else:
        calibration = read_calibration(path)
        pose = pose_from_quaternion(calibration.translation, calibration.rotation)
        mount = "wrist" if calibration.kind == "eye_in_hand" else "fixed"
    if mount not in ("wrist", "fixed"):
        raise BadInputError(f"{path} does not say where the camera is: add --mount wrist or fixed.")
    if given not in (None, mount):
        raise BadInputError(f"{path} is for a {mount} camera: leave out --mount {given}.")
    return pose, mount


def _live(options: argparse.Namespace) -> int:
    from graphcot_ros.standalone.environment import enter_ros, join_domain

    if options.count < FEWEST_SAMPLES:
        raise BadInputError(f"{options.count} samples are too few: take {FEWEST_SAMPLES} or more.")
    arguments, console = parse_arguments(options.arguments), Console(options.json)
    parameters = resolve_parameters(arguments, calibrated=False).calibration
    enter_ros()
    join_domain(arguments.isolated_domain)
    from graphcot_ros.nodes.client import Client  # its interfaces may only just have been built
    from graphcot_ros.nodes.sampling import LiveSamples

    with contextlib.closing(Client(arguments.isolated_domain, Listener(), lambda: None)) as client:
        live = LiveSamples(client, parameters)
        try:
            if options.guided:
                console.say("Guide the arm to a pose that shows the marker, and let it rest.")
                live.guided(options.count, console.say)
            else:
                live.toured(console.say)
        finally:
            if live.samples:
                write_samples(
                    path := _unused(Path(options.out).with_suffix(".samples.yaml")), live.samples
                )
                console.say(f"The samples are in {path}.")
    return _solved(options, live.samples, parameters.robot, live.optical_frame)


def _board(options: argparse.Namespace) -> int:
    square_m = build_settings(
        CalibrationParameters, {"square_m": options.square_m}, "option"
    ).square_m
    if Path(options.out).suffix.lower() not in (".pdf", ".png"):
        raise BadInputError(
            f"The board cannot be written as {options.out}: name a .pdf or .png file."
        )
    print_board(Path(options.out), square_m)
    print(
        f"Print {options.out} at 100%, measure a square, and set square_m if it is not {square_m}."
    )
    return 0


def _unused(path: Path) -> Path:
    return _unused(path.with_name(f"{path.stem}_{path.suffix}")) if path.exists() else path
