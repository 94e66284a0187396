"""The picture of one object that the namer is shown."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array

MARGIN = 1.3


def object_crop(image: Array, own: Array, others: Array) -> Array:
    """A square around the mask `own`, with the mask `others` painted out."""
    left, top, width, height = cv2.boundingRect(own)
    side = int(MARGIN * max(width, height)) + 8
    shift = np.array(
        [[1, 0, (side - width) // 2 - left], [0, 1, (side - height) // 2 - top]], float
    )
    crop = cv2.warpAffine(image, shift, (side, side))
    own = cv2.warpAffine(own.astype(np.uint8), shift, (side, side))
    others = cv2.warpAffine(others.astype(np.uint8), shift, (side, side), borderValue=(1,))
    # Depth has holes on shiny parts, so all within the outline that is no other's is kept.
    outline = cv2.fillConvexPoly(np.zeros_like(own), cv2.convexHull(cv2.findNonZero(own)), (1,))
    kept = cv2.dilate((outline > others).astype(np.uint8), np.ones((3, 3), np.uint8))
    foreign = cv2.dilate(others, np.ones((11, 11), np.uint8)) > kept
    backdrop = ~foreign & (outline == 0)
    crop[foreign] = np.median(crop[backdrop][::7], axis=0) if backdrop.any() else 160
    # What covers the object is given the object's own colours, so that its shape stays whole.
    covered = foreign & (outline > 0)
    if covered.any():
        weight: Array = own.astype(np.float32)
        total, weight = (
            cv2.GaussianBlur(a, (0, 0), side / 14) for a in (crop * weight[..., None], weight)
        )
        crop[covered] = total[covered] / np.maximum(weight[covered, None], 1e-9)
    return crop
