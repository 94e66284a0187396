"""Signs in ordinary frames that the camera is not where its calibration says."""

from dataclasses import dataclass

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.core.observation import RgbdFrame

TABLE_SHARE = 0.06  # of the image
START_TILT_RAD, START_HEIGHT_M = np.radians(3), 0.025
# Changes since the calibration was last good. An arm's own errors add to a wrist camera's.
FIXED_CHANGE, WRIST_CHANGE = (np.radians(0.4), 0.004), (np.radians(1.5), 0.012)
SHIFT_RAD = 0.003  # of the picture as a whole
FEWEST_CELLS = 8
LOST_SHARE, WORN_SHARE = 0.12, 0.6  # of the landmarks' cells, that still stand where they did
ALIKE = 0.9  # the correlation of a corner's two patches
_STRIDE, _WIDTH, _PATCH = 12, 320, (15, 15)


@dataclass(frozen=True, eq=False)
class Table:
    """As the camera sees it, in the base frame."""

    normal: Array
    point: Array

    @property
    def tilt(self) -> float:
        return float(np.arccos(self.normal[2]))


def find_table(frame: RgbdFrame, base_from_camera: Array, height: float) -> Table | None:
    """The plane that lies nearest to where the table should be."""
    camera, depth = frame.camera.every(_STRIDE), frame.depth[::_STRIDE, ::_STRIDE]
    rows, columns = np.nonzero(depth > 0)
    rays = np.column_stack(
        [(columns - camera.cx) / camera.fx, (rows - camera.cy) / camera.fy, np.ones(len(rows))]
    )
    points = transform_points(base_from_camera, rays * depth[rows, columns, None])
    points = points[np.hypot(*points[:, :2].T) < 1.3]
    table = Table(np.array([0.0, 0, 1]), np.array([0.0, 0, height]))
    for band in (0.1, 0.04, 0.015, 0.007, 0.005):
        near = points[np.abs((points - table.point) @ table.normal) < band]
        if len(near) < TABLE_SHARE * depth.size:
            return None
        normal = np.linalg.eigh(np.cov(near.T))[1][:, 0]
        table = Table(normal * np.copysign(1, normal[2]), near.mean(axis=0))
    return table


def table_mismatch(table: Table | None, height: float) -> str:
    if table is None:
        return f"no table is seen near {height:g} m above the base"
    if table.tilt > START_TILT_RAD:
        return f"the table is seen tilted by {np.degrees(table.tilt):.1f}°"
    off = table.point[2] - height
    return f"the table is seen {off * 1000:+.0f} mm from table_height_m" * bool(
        abs(off) > START_HEIGHT_M
    )


class BumpWatch:
    def __init__(self, wrist: bool, height: float) -> None:
        self.lost = False  # the last frame had nothing in common with the first
        self._wrist, self._height = wrist, height
        self._table: Table | None = None
        self._known = _Landmarks(np.empty(0), np.empty((0, 1, 2), np.float32))
        self._untried: _Landmarks | None = None
        self._most_cells = 0

    def sign(self, frame: RgbdFrame, base_from_camera: Array) -> str:
        """What has changed since the first frame, or nothing. A wrist camera has to be at rest."""
        table = find_table(frame, base_from_camera, self._height)
        self._table = first = self._table or table
        if first and table:
            tilt = np.arccos(np.minimum(first.normal @ table.normal, 1))
            rise = abs((table.point - first.point) @ first.normal)
            if np.greater((tilt, rise), WRIST_CHANGE if self._wrist else FIXED_CHANGE).any():
                return f"the table has moved by {rise * 1000:.0f} mm and {np.degrees(tilt):.1f}°"
        self.lost = not (self._wrist or table)
        return "" if self._wrist or self.lost else self._shift(frame)

    def _shift(self, frame: RgbdFrame) -> str:
        """A slide or a turn about the vertical leaves the table's plane as it was."""
        scale = _WIDTH / frame.camera.width
        picture, least = _contrasts(frame.color, scale), SHIFT_RAD * scale * frame.camera.fx
        shifts, known = self._known.shifts(picture), self._known.cells()
        still = self._known.cells(shifts <= least)
        self._most_cells = max(self._most_cells, known)
        if known >= FEWEST_CELLS and still < max(2, LOST_SHARE * known):
            self.lost = self._known.cells(shifts > least) < FEWEST_CELLS
            degrees = np.degrees(
                SHIFT_RAD * np.median(np.append(shifts[shifts > least], [least])) / least
            )
            return f"the picture has shifted by {degrees:.1f}°" * (not self.lost)
        if untried := self._untried:  # noise and what moves make corners too
            steady = _Landmarks(untried.picture, untried.corners[untried.shifts(picture) <= least])
            self._known, self._untried = steady if steady.cells() > still else self._known, None
        elif still < max(FEWEST_CELLS, WORN_SHARE * self._most_cells):
            self._untried = _Landmarks.found_in(picture)
        return ""


@dataclass(frozen=True, eq=False)
class _Landmarks:
    picture: Array
    corners: Array  # (N, 1, 2)

    @staticmethod
    def found_in(picture: Array) -> "_Landmarks":
        """Without those on an edge or on the grain, which look the same after a slide along it."""

        def is_distinct(corner: list[float]) -> bool:
            around = cv2.getRectSubPix(picture, (_PATCH[0] + 12, _PATCH[1] + 12), corner)
            likeness = cv2.matchTemplate(around, around[6:-6, 6:-6], cv2.TM_CCOEFF_NORMED)
            likeness[2:-2, 2:-2] = 0
            return bool(likeness.max() < ALIKE - 0.05)

        found = cv2.goodFeaturesToTrack(picture, 150, 0.001, 14, blockSize=7)
        corners = filter(is_distinct, [] if found is None else found[:, 0].tolist())
        return _Landmarks(picture, np.array(list(corners), np.float32).reshape(-1, 1, 2))

    def cells(self, which: Array | slice = slice(None)) -> int:
        """Each part of the picture counts once, so that the arm or a busy object cannot decide."""
        return len(np.unique(self.corners[which, 0] // 40, axis=0))

    def shifts(self, picture: Array) -> Array:
        """In pixels; NaN for a corner that is not found again."""
        if not len(self.corners):
            return np.empty(0)
        # Close by first: at a coarse scale, a moving arm drags its surroundings along.
        near, far = (self._flow(picture, levels) for levels in (0, 3))
        return np.where(np.isnan(near), far, near)

    def _flow(self, picture: Array, levels: int) -> Array:
        corners = self.corners
        there = cv2.calcOpticalFlowPyrLK(
            self.picture, picture, corners, corners.copy(), winSize=_PATCH, maxLevel=levels
        )[0]
        likeness = [
            cv2.matchTemplate(
                cv2.getRectSubPix(self.picture, _PATCH, before),
                cv2.getRectSubPix(picture, _PATCH, after),
                cv2.TM_CCOEFF_NORMED,
            ).item()
            for before, after in zip(
                corners[:, 0].tolist(), there[:, 0].clip(0, _WIDTH).tolist(), strict=True
            )
        ]
        shifts = np.linalg.norm(there - corners, axis=(1, 2))
        return np.asarray(np.where(np.greater(likeness, ALIKE), shifts, np.nan))


def _contrasts(color: Array, scale: float) -> Array:
    """Brightness relative to its surroundings, which a change of light leaves as it is."""
    grey = cv2.cvtColor(color, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.divide(small, cv2.blur(small, (31, 31)), scale=128)
