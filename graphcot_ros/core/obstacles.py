"""What the arm must keep clear of, as upright boxes and cylinders in the base frame."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from graphcot_ros.core.errors import BadInputError

if TYPE_CHECKING:  # the launch file imports this, and has no SciPy or OpenCV
    from graphcot_ros.core.geometry import Array

# Owners of solids. A node owns its own, under its id.
TABLE, UNEXPLAINED, NO_DEPTH, KEEP_OUT, ARM_ITSELF, SCRAP = -1, -2, -3, -4, -5, -6
OWNER_NAMES = {
    TABLE: "table",
    UNEXPLAINED: "unexplained",
    SCRAP: "unexplained",  # and small
    NO_DEPTH: "no_depth",
    KEEP_OUT: "keep_out",
    ARM_ITSELF: "arm_itself",
}
MOST_SOLIDS = 400
# The columns of a solid's row.
OWNER, ROUND, CENTER, SIZE, YAW, COLUMNS = 0, 1, slice(2, 5), slice(5, 8), 8, 9


@dataclass(frozen=True, eq=False)
class Obstacles:
    stamp: float = 0.0
    solids: Array = field(default_factory=lambda: np.empty((0, COLUMNS)))


def solid(
    owner: int, center: Iterable[float], size: Iterable[float], yaw: float = 0, round: bool = False
) -> list[float]:
    return [owner, round, *center, *size, yaw]


def keep_out_solids(text: str) -> Array:
    """From opposite corners, as in "0.2 0.4 0 0.9 0.6 1", with semicolons between zones."""
    rows = []
    for zone in filter(str.strip, text.split(";")):
        try:
            corners = np.array(re.findall(r"[^\s,\[\]()]+", zone), float).reshape(2, 3)
        except ValueError:
            corners = np.zeros((2, 3))
        if not ((np.abs(corners) <= 10).all() and np.ptp(corners, axis=0).all()):
            raise BadInputError(
                f"The keep-out zone '{zone.strip()}' is no box: give two opposite corners, "
                "as x y z x y z in metres."
            )
        rows.append(solid(KEEP_OUT, corners.mean(axis=0), np.ptp(corners, axis=0)))
    if len(rows) > 20:
        raise BadInputError(f"There are {len(rows)} keep-out zones: give 20 or fewer.")
    return np.reshape(rows, (-1, COLUMNS))
