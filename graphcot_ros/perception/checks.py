"""Names the cause when a frame cannot be trusted."""

import cv2
import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.perception.view import View

PLAUSIBLE_M = (0.12, 2.2)  # for the nearer things in a picture of a table
LARGEST_IMAGE = 4096 * 3072
MISALIGNED_SHARE = 0.016  # of the image's width
_SEARCH_SHARE = 0.08


def check_depth(frame: RgbdFrame) -> None:
    color, depth = (f"{image.shape[1]}x{image.shape[0]}" for image in (frame.color, frame.depth))
    if color != depth:
        raise PerceptionError(
            f"the depth ({depth}) is not aligned to the colour ({color}): "
            "turn on the driver's alignment"
        )
    if color != (known_size := f"{frame.camera.width}x{frame.camera.height}"):
        raise PerceptionError(
            f"the images are {color} but the camera info is for {known_size}: "
            "use the colour camera's"
        )
    if frame.depth.size > LARGEST_IMAGE or min(frame.depth.shape) < 48:
        raise PerceptionError(f"the image is {depth}: use from 64x48 to 4096x3072")
    sample = frame.depth[::8, ::8]
    known = np.sort(sample[sample > 0])
    if len(known) < 0.02 * sample.size:
        raise PerceptionError("the depth image is empty: uncover the camera, or move it back")
    near, far = known[len(known) // 10], known[-1 - len(known) // 10]
    if near > PLAUSIBLE_M[1] or far < PLAUSIBLE_M[0]:
        raise PerceptionError(
            f"the scene is {known[len(known) // 2]:.3g} m away, so the depth scale looks wrong: "
            "set it to the metres per depth unit, such as 0.001, 0.00025 or 0.0001"
        )


def check_alignment(view: View) -> None:
    """Where depth jumps, colour should change too. If it does so only after a shift, say so."""
    depth = view.depth
    farthest = cv2.dilate(depth, np.ones((3, 3), np.uint8))
    jumps = ((depth > 0) & (farthest - depth > 0.03) & (depth < PLAUSIBLE_M[1])).astype(np.float32)
    if jumps.sum() < 150:
        return
    color = cv2.resize(view.frame.color, depth.shape[::-1], interpolation=cv2.INTER_AREA)
    edges = cv2.morphologyEx(cv2.medianBlur(color, 5), cv2.MORPH_GRADIENT, np.ones((3, 3))).max(
        axis=2
    )
    edges = cv2.GaussianBlur(np.minimum(edges, 50).astype(np.float32), (0, 0), 1.2)
    # Print and texture are edges too, so only a ridge that stands out from its surroundings counts.
    ridges = edges - cv2.blur(edges, (15, 15))
    reach = int(_SEARCH_SHARE * depth.shape[1])
    agreement = cv2.matchTemplate(np.pad(ridges, reach), jumps, cv2.TM_CCORR) / jumps.sum()
    offsets = np.hypot(*(np.indices(agreement.shape) - reach))
    aligned = agreement[offsets <= MISALIGNED_SHARE * depth.shape[1]].max()
    if agreement.max() > max(1.6 * aligned, aligned + 2.5):
        apart = offsets.flat[agreement.argmax()] * view.stride
        raise PerceptionError(
            f"the depth is not aligned to the colour (about {apart:.0f} pixels apart): "
            "turn on the driver's alignment, such as align_depth.enable:=true"
        )
