"""A point cloud, such as a lidar's, as the depth image that the colour camera would have taken."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole

WIDEST_GAP_SHARE = 0.025  # of the image's width, that is filled between returns
JUMP_M = 0.04


def depth_from_cloud(points: Array, camera: Pinhole) -> Array:
    """`points` are (N, 3) in the camera's optical frame."""
    points = points[np.isfinite(points).all(axis=1) & (points[:, 2] > 0.05)]
    spots = np.rint(camera.project(points))
    inside = ((spots >= 0) & (spots < (camera.width, camera.height))).all(axis=1)
    column, row = spots[inside].astype(int).T
    nearness = np.zeros((camera.height, camera.width), np.float32)  # linear across a plane
    np.maximum.at(nearness, (row, column), (1 / points[inside, 2]).astype(np.float32))
    if not nearness.any():
        return nearness
    widest = WIDEST_GAP_SHARE * camera.width
    gaps = cv2.distanceTransform((nearness == 0).astype(np.uint8), cv2.DIST_L2, 3)
    reach = int(np.percentile(gaps[gaps < widest / 2], 90) + 0.5)
    if reach:
        # The sensor stands apart from the camera, and sees things that are hidden from it.
        window = np.ones((2 * reach + 1,) * 2, np.uint8)
        closed = cv2.morphologyEx(nearness, cv2.MORPH_CLOSE, window)
        nearness[closed - nearness > JUMP_M * closed * nearness] = 0
        known = (nearness > 0).astype(np.float32)
        total, weight = (cv2.GaussianBlur(each, (0, 0), reach * 0.8) for each in (nearness, known))
        smooth = total / np.maximum(weight, 1e-6)
        # Blending across an edge would put points in mid-air, so there the nearest return counts.
        gaps, index = cv2.distanceTransformWithLabels(
            (nearness == 0).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        nearest = nearness[nearness > 0][np.asarray(index, np.int32) - 1]
        blended = np.abs(smooth - nearest) < 0.15 * JUMP_M * nearest**2
        nearness = np.where(blended, smooth, nearest) * (gaps <= 1.5 * reach)
    return np.asarray(np.divide(1, nearness, out=np.zeros_like(nearness), where=nearness > 0))
