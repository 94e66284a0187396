"""Parts a stack of flush blocks, which has no crease and which SAM takes for one thing."""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.color import color_shares, other_colors
from graphcot_ros.perception.view import View

STOREY_SHAPE = (0.7, 1.35)  # height over width: about a cube, which a cap or a label is not
NARROWEST_M, WIDEST_M = 0.02, 0.08
PLAIN_SHARE = 0.6
_STEP_M = 0.003
_FEWEST_PIXELS = 25


def storeys(view: View, pixels: Array) -> list[Array]:
    """From the bottom up; the pixels as they are unless plain colours change at a level."""
    points, colors = view.points(pixels), view.colors(pixels)
    heights = points[:, 2]
    low, high = np.percentile(heights, (1, 99))
    width = max(cv2.minAreaRect(points[:, :2].astype(np.float32))[1]) - _STEP_M
    least, most = np.multiply(STOREY_SHAPE, width) - 2 * _STEP_M
    cuts = []
    for cut in (
        np.arange(low + least, min(low + most, high - least), _STEP_M)
        if NARROWEST_M < width < WIDEST_M
        else ()
    ):
        below, above = (
            colors[heights < cut],
            colors[(heights >= cut) & (heights < cut + 0.7 * width)],
        )
        if min(len(below), len(above)) >= _FEWEST_PIXELS and other_colors(below, above):
            shares = [max(color_shares(part).values()) for part in (below, above)]
            cuts += [(sum(shares), cut)] if min(shares) > PLAIN_SHARE else []
    if not cuts:
        return [pixels]
    cut = max(cuts)[1]
    upper = storeys(view, pixels[heights >= cut])
    whole = len(upper) > 1 or high - cut < most + 2 * _STEP_M
    return [pixels[heights < cut], *upper] if whole else [pixels]
