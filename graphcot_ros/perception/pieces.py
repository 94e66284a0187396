"""Cuts what stands on the surface at jumps in depth and at inward creases.

Where two objects meet there is nearly always one or the other, so a piece seldom spans two. A
container or a half-hidden object does fall into several.
"""

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array

# Reach in metres, and the inward bend over that reach that makes a crease.
CREASES = ((0.007, np.radians(42)), (0.016, np.radians(34)))
FAINT = 0.55  # of those bends, for a seam that only raises a doubt or backs up what SAM sees
JUMP_M = 0.02
SMALLEST_CORE_M2 = 0.012**2
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def find_creases(
    depth: Array, mask: Array, focal: float, noise: float, share: float = 1.0
) -> Array:
    """Where the masked surface bends inward or lies just behind a nearer one.

    A `share` below 1 lowers the thresholds.
    """
    typical = float(np.median(depth[mask]))
    pixel, spread = typical / focal, max(noise * typical**2, 0.001)
    smooth = cv2.bilateralFilter(depth, 5, 4 * spread, 1.5)
    smooth[~mask] = np.nan
    creases = np.zeros(depth.shape, bool)
    for reach, limit in ((pixel, None), *CREASES):
        steps = max(1, round(reach / pixel))
        padded = np.pad(smooth, steps, constant_values=np.nan)
        for down, right in _DIRECTIONS:
            count = steps if not (down and right) else max(1, round(steps * 0.7))
            before, after = (
                padded[steps + rows :, steps + columns :][: len(depth), : depth.shape[1]]
                for rows, columns in (
                    (-down * count, -right * count),
                    (down * count, right * count),
                )
            )
            rise, fall = smooth - before, after - smooth
            if limit is None:
                creases |= (rise > JUMP_M + 3 * spread) | (fall < -JUMP_M - 3 * spread)
                continue
            run = np.float32(count * np.hypot(down, right) * pixel)
            bend = np.arctan(rise / run) - np.arctan(fall / run)
            creases |= (bend > limit * share) & (rise - fall > 3 * spread)
    return creases


def cut_pieces(depth: Array, mask: Array, creases: Array, focal: float) -> Array:
    """An image of piece numbers from 1; 0 is outside the mask, or a crumb attached to nothing."""
    square = np.ones((2, 2), np.uint8)
    # An even kernel has no centre, so the two passes must be anchored at opposite corners.
    core = cv2.erode((mask & ~creases).astype(np.uint8), square, anchor=(0, 0), borderValue=(0,))
    core = cv2.dilate(core, square, anchor=(1, 1))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(core, connectivity=4)
    pixel = float(np.median(depth[mask])) / focal
    large = stats[:, cv2.CC_STAT_AREA] * pixel**2 >= SMALLEST_CORE_M2
    large[0] = False
    return spread_labels(
        (np.cumsum(large) * large).take(np.asarray(labels, int)), depth, mask, pixel
    )


def spread_labels(labels: Array, depth: Array, mask: Array, pixel: float) -> Array:
    """Grow the labels over the rest of the mask, along the surface and never across a jump."""
    labels, depth = np.pad(labels, 1), np.pad(depth, 1)
    width = labels.shape[1]
    around = np.array([-1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1])
    open_pixels = np.flatnonzero(np.pad(mask, 1) & (labels == 0))
    for step_limit in (2.5 * pixel,) * 8 + (JUMP_M,) * 8:
        neighbours = open_pixels + around[:, None]
        steps = np.abs(depth.take(neighbours) - depth.take(open_pixels))
        steps[labels.take(neighbours) == 0] = np.inf
        reached = steps.min(axis=0, initial=np.inf) < step_limit
        if reached.any():
            donors = open_pixels[reached] + around[steps[:, reached].argmin(axis=0)]
            labels.flat[open_pixels[reached]] = labels.take(donors)
            open_pixels = open_pixels[~reached]
        elif step_limit == JUMP_M:
            break
    return labels[1:-1, 1:-1]
