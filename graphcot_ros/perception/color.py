"""Names colours by the basic colour words."""

from collections import Counter

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array

# Each word holds up to this hue, in degrees.
_HUES = (("red", 14), ("orange", 41), ("yellow", 70), ("green", 175), ("blue", 255))
_HUES_TO_RED = (("purple", 310), ("pink", 340), ("red", 361))
_IN_SHADE = {"grey": "white", "brown": "orange"}
_MOST_PIXELS = 600


def color_shares(pixels: Array) -> dict[str, float]:
    """The share of (N, 3) RGB pixels that each word describes."""
    pixels = pixels[:: len(pixels) // _MOST_PIXELS + 1]
    hsv = cv2.cvtColor(pixels[None].astype(np.float32) / 255, cv2.COLOR_RGB2HSV)[0]
    hue, saturation, value = hsv.T
    words, limits = zip(*_HUES, *_HUES_TO_RED, strict=True)
    names = np.array(words, "U6")[np.searchsorted(limits, hue)]
    # Shade darkens a colour without changing its name, so lightness is judged where light falls.
    lit = np.maximum(value, np.percentile(value, 88))
    names[(names == "orange") & ((saturation < 0.68) | (lit < 0.45))] = "brown"
    names[(names == "red") & (saturation < 0.45) & (lit > 0.6)] = "pink"
    neutral = saturation < 0.22
    names[neutral] = np.where(lit[neutral] > 0.58, "white", "grey")
    names[(lit < 0.2) | ((value < 0.2) & (saturation * value < 0.09))] = "black"
    found, counts = np.unique(names, return_counts=True)
    return {str(name): count / len(names) for name, count in zip(found, counts, strict=True)}


def other_colors(first: Array, second: Array) -> bool:
    """Whether two sets of RGB pixels differ by more than shade would make them."""
    lit: list[Counter[str]] = [Counter(), Counter()]
    for shares, pixels in zip(lit, (first, second), strict=True):
        for name, share in color_shares(pixels).items():
            shares[_IN_SHADE.get(name, name)] += round(100 * share)
    return (lit[0] & lit[1]).total() < 40
