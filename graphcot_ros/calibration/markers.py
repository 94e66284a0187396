"""Finds the marker in a frame: a coloured ball of known size, or a ChArUco board."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy.optimize import least_squares

from graphcot_ros.core.geometry import Array, make_pose
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.robot.profile import MARKER_RADIUS_M

HUE_WIDTH_DEG = 18
ROUNDNESS_M = 0.003  # the median distance of its depth from the sphere
SEEN_SHARE = (0.6, 1.25)  # of the disc that a ball would fill
BOARD_SQUARES = (7, 5)
FEWEST_CORNERS = 10
PRINT_DPI = 300


def find_balls(frame: RgbdFrame, hue_deg: float) -> list[Array]:
    """The (3,) centres, in the optical frame, of whatever has the ball's colour, size and shape."""
    hue, saturation, value = cv2.split(cv2.cvtColor(frame.color, cv2.COLOR_RGB2HSV))
    off = np.abs((2.0 * hue - hue_deg + 180) % 360 - 180)
    mask = ((off < HUE_WIDTH_DEG) & (saturation > 150) & (value > 40)).astype(np.uint8)
    # What has the same colour behind it is parted from it by the jump in depth.
    known = np.where(frame.depth > 0, frame.depth, np.float32(99))
    mask[frame.depth - cv2.erode(known, np.ones((5, 5), np.uint8)) > MARKER_RADIUS_M] = 0
    count, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=4)
    camera, found = frame.camera, []
    for label in (each for each in range(1, count) if stats[each, cv2.CC_STAT_AREA] >= 60):
        blob = (labels == label).astype(np.uint8)
        rows, columns = np.nonzero(
            (cv2.erode(blob, np.ones((3, 3), np.uint8)) > 0) & (frame.depth > 0)
        )
        depths = frame.depth[rows, columns].astype(float)
        if len(depths) < 30:
            continue
        disc = np.pi * MARKER_RADIUS_M**2 * camera.fx * camera.fy / np.median(depths) ** 2
        if not SEEN_SHARE[0] < stats[label, cv2.CC_STAT_AREA] / disc < SEEN_SHARE[1]:
            continue
        pixels = np.column_stack([columns, rows]).astype(float)[:, None]
        flat = cv2.undistortPoints(pixels, camera.matrix, np.array(camera.distortion or (0.0,) * 4))
        if (
            center := _sphere(np.column_stack([flat[:, 0], np.ones(len(flat))]), depths)
        ) is not None:
            found.append(center)
    return found


def _sphere(rays: Array, depths: Array) -> Array | None:
    points = rays * depths[:, None]
    front = np.median(points, axis=0)

    def off(center: Array) -> Array:
        return np.asarray(np.linalg.norm(points - center, axis=1) - MARKER_RADIUS_M)

    start = front * (1 + 0.75 * MARKER_RADIUS_M / np.linalg.norm(front))
    center = least_squares(off, start, loss="soft_l1", f_scale=0.002).x
    scatter, flatness = (
        np.median(np.abs(off(center))),
        np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[-1],
    )
    curved = scatter < 0.67 * flatness / np.sqrt(len(points))
    return center if curved and scatter < ROUNDNESS_M else None


def board(square_m: float) -> cv2.aruco.CharucoBoard:
    dictionary = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_50)
    return cv2.aruco.CharucoBoard(BOARD_SQUARES, square_m, 0.75 * square_m, dictionary)


def find_board(frame: RgbdFrame, square_m: float) -> Array | None:
    """The pose of the board's centre, in the optical frame."""
    pattern = board(square_m)
    grey = cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    corners, ids, _, _ = cv2.aruco.CharucoDetector(pattern).detectBoard(grey)
    if ids is None or len(ids) < FEWEST_CORNERS:
        return None
    points = (
        np.array(pattern.getChessboardCorners())[ids.ravel().astype(int)]
        - np.append(BOARD_SQUARES, 0) * square_m / 2
    )
    lens = np.array(frame.camera.distortion or (0.0,) * 4)
    found, turn, position = cv2.solvePnP(points, corners.reshape(-1, 2), frame.camera.matrix, lens)
    return make_pose(position.ravel(), cv2.Rodrigues(turn)[0]) if found else None


def print_board(path: Path, square_m: float) -> None:
    """At its true size when it is printed without scaling."""
    side = round(square_m / 0.0254 * PRINT_DPI)
    size = tuple(side * count + 2 * (side // 3) for count in BOARD_SQUARES)
    image = Image.fromarray(board(square_m).generateImage(size, marginSize=side // 3))
    dpi = side / square_m * 0.0254
    image.save(path, dpi=(dpi, dpi))
