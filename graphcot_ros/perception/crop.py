"""The picture of one object that the namer is shown."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array

MARGIN = 1.35


def object_crop(image: Array, pixels: Array, others: Array) -> Array:
    """A square around the flat indices `pixels`, with the pixels of `others` painted out."""
    rows, columns = np.divmod(pixels, image.shape[1])
    side = int(MARGIN * max(np.ptp(rows), np.ptp(columns))) + 8
    left = int(columns.min() + columns.max() - side) // 2
    top = int(rows.min() + rows.max() - side) // 2

    def window(array: Array) -> Array:
        shift = np.array([[1, 0, -left], [0, 1, -top]], np.float32)
        return cv2.warpAffine(array, shift, (side, side), borderMode=cv2.BORDER_REPLICATE)

    def mask(indices: Array) -> Array:
        flags = np.zeros(image.shape[:2], np.uint8)
        flags.flat[indices] = 1
        return window(flags)

    own: Array = np.zeros((side, side), np.uint8)
    cv2.fillConvexPoly(own, cv2.convexHull(cv2.findNonZero(mask(pixels))), (1,))
    own = cv2.dilate(own, np.ones((3, 3), np.uint8))
    foreign = cv2.dilate(mask(others), np.ones((11, 11), np.uint8)) > own
    crop, backdrop = window(image), ~foreign & (own == 0)
    if backdrop.any():
        crop[foreign] = np.median(crop[backdrop], axis=0)
    return crop
