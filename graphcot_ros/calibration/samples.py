"""Pairs of an arm pose and a sighting of the marker, in MoveIt Calibration's sample format."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from graphcot_ros.calibration.file import number_of
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.resources import read_yaml_value, write_atomically

MOST_SAMPLES = 2000
_EFFECTOR, _MARKER = "effector_wrt_world", "object_wrt_sensor"
_FIX = f"list `{_EFFECTOR}` and `{_MARKER}` for each sample, as MoveIt Calibration saves them"


@dataclass(frozen=True, eq=False)
class Sample:
    base_from_effector: Array
    camera_from_marker: Array
    oriented: bool = True  # a ball has only a position


def read_samples(path: Path) -> list[Sample]:
    entries = read_yaml_value(path, "sample file", _FIX)
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise BadInputError(f"The sample file {path} is no list of samples: {_FIX}.")
    if len(entries) > MOST_SAMPLES:
        raise BadInputError(f"{path} has {len(entries)} samples: keep {MOST_SAMPLES} or fewer.")
    samples = []
    for number, entry in enumerate(entries, 1):
        where, marker = f"sample {number} of {path}", entry.get(_MARKER)
        oriented = not (isinstance(marker, list) and len(marker) == 3)
        if not oriented:
            marker = make_pose([number_of(each) for each in entry[_MARKER]]).tolist()
        effector = matrix_of(entry.get(_EFFECTOR), f"{_EFFECTOR} in {where}")
        samples.append(Sample(effector, matrix_of(marker, f"{_MARKER} in {where}"), oriented))
    return samples


def write_samples(path: Path, samples: Sequence[Sample]) -> None:
    entries = [
        {
            _EFFECTOR: each.base_from_effector.ravel().tolist(),
            _MARKER: (
                each.camera_from_marker.ravel() if each.oriented else each.camera_from_marker[:3, 3]
            ).tolist(),
        }
        for each in samples
    ]
    write_atomically(path, yaml.safe_dump(entries, default_flow_style=None).encode(), private=False)


def matrix_of(values: Any, what: str) -> Array:
    """A pose from 16 numbers, row by row."""
    numbers = np.array([number_of(each) for each in np.array(values, object).flat])
    if len(numbers) != 16 or not np.isfinite(numbers).all():
        raise BadInputError(f"The {what} is not 16 numbers: give a 4x4 matrix, row by row.")
    pose, turn = numbers.reshape(4, 4), numbers.reshape(4, 4)[:3, :3]
    rigid = np.allclose(turn @ turn.T, np.eye(3), atol=0.01) and np.linalg.det(turn) > 0
    if not (rigid and np.allclose(pose[3], (0, 0, 0, 1), atol=1e-6)):
        raise BadInputError(f"The {what} is no rigid pose: give a 4x4 matrix, row by row.")
    if (distance := np.linalg.norm(pose[:3, 3])) > 10:
        raise BadInputError(f"The {what} is {distance:.0f} m away: give it in metres.")
    return make_pose(pose[:3, 3], Rotation.from_matrix(turn).as_matrix())
