"""Plays a recorded stream of joint positions through the ensembler and the interpolator."""

import csv
from pathlib import Path

import numpy as np

from graphcot_ros.control.drive import Drive, Proposal
from graphcot_ros.control.interpolator import Interpolator, reference_of
from graphcot_ros.control.motion import TICK_S
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.policy.ensembling import TemporalEnsembler
from graphcot_ros.robot.description import joint_limits
from graphcot_ros.robot.profile import ArmProfile

LONGEST_STREAM_S = 1800
LONGEST_TAIL_S = 10  # after the stream, to come to rest


def read_stream(path: Path, profile: ArmProfile) -> tuple[Array, Array]:
    """(N,) times and (N, joints) positions. Columns go by their names, in any order."""
    try:
        lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip(" \t,;")]
        delimiter = max(",;\t", key=(lines or [""])[0].count)
        header, *rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True)) or [[]]
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise BadInputError(
            f"Cannot read the stream {path} ({error}): give a UTF-8 CSV file."
        ) from None
    names, wanted = [name.strip().lower() for name in header], ("t", *profile.joints)
    if wrong := [name for name in wanted if names.count(name.lower()) != 1]:
        raise BadInputError(f"{path} needs one column each for {', '.join(wrong)}: check --robot.")
    values = np.full((len(rows), len(wanted)), np.nan)
    for index, row in enumerate(rows):
        try:
            cells = dict(zip(names, row, strict=True))
            values[index] = [float(cells[name.lower()].replace(",", ".")) for name in wanted]
        except ValueError:
            break
    times, positions, limits = values[:, 0], values[:, 1:], joint_limits(profile)
    faults = {
        "is not one number for each column": ~np.isfinite(values).all(axis=1),
        "goes back in time, or repeats one": np.diff(times, prepend=-np.inf) <= 0,
        "is beyond the joint limits, which are in radians": (
            (positions < limits.lower) | (positions > limits.upper)
        ).any(axis=1),
    }
    for fault, where in faults.items():
        if where.any():
            raise BadInputError(f"In {path}, row {where.argmax() + 1} after the header {fault}.")
    if len(times) < 2 or np.ptp(times) > LONGEST_STREAM_S:
        raise BadInputError(
            f"{path} needs two or more rows within {LONGEST_STREAM_S} s, with t in seconds."
        )
    return times, positions


def smooth(times: Array, positions: Array, profile: ArmProfile) -> Array:
    """(ticks, joints) commands from the first time on, until the arm rests at the last position.

    It sees one default chunk ahead, as the controller does.
    """
    defaults, times, clock = PolicyParameters(), times - times[0], ArmClock()
    period = 1 / defaults.rate_hz
    ensembler, interpolator = (
        TemporalEnsembler(defaults.ensemble_decay),
        Interpolator(joint_limits(profile)),
    )
    drive, commands, steps = (
        Drive(clock, True, positions[0], 0.0),
        [positions[0]],
        round(period / TICK_S),
    )
    for stamp in np.arange(0, times[-1] + LONGEST_TAIL_S, period):
        due = stamp + period * np.arange(defaults.chunk_steps)
        actions = np.column_stack([*(np.interp(due, times, each) for each in positions.T), 0 * due])
        horizon = ensembler.add(ActionChunk(stamp, period, actions, 1, 0), stamp)
        splice = drive.next_splice(stamp)
        if motion := interpolator.following(
            drive.motion, splice, drive.time_of(splice), reference_of(horizon)
        ):
            drive.commit(Proposal(motion, splice), stamp)
        if stamp >= times[-1] and not drive.is_moving(stamp):
            break
        commands += [drive.tick(stamp + TICK_S * step) for step in range(1, steps + 1)]
    return np.array(commands)
