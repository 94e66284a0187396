"""The heavier way to tell objects apart: a detector's boxes, turned into masks by SAM."""

from typing import Protocol

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.jobs import SplitJob
from graphcot_ros.perception.proposals import MaskModel, square_window
from graphcot_ros.perception.segmentation import SMALLEST_OBJECT_M2, Group, segment
from graphcot_ros.perception.splitting import split_groups

MOST_BOXES = 48
ON_SURFACE_SHARE = 0.5


class BoxModel(Protocol):
    def boxes(self, image: Array) -> Array: ...


def split_by_detections(job: SplitJob, detector: BoxModel, model: MaskModel) -> list[Array]:
    """Depth still decides what is there: a box on nothing gives no object, and what no box
    claims is split as usual."""
    view = job.view
    free = view.mask(np.concatenate([group.pixels for group in job.groups])) > 0
    window = square_window(free)
    image, objects = view.color_in(window), []
    boxes = detector.boxes(image)[:MOST_BOXES]
    if len(boxes):
        masks, qualities = model.masks(image, boxes, free[window].shape)
        # Of SAM's three, a lid or a face may score best; the object is the one that fills the box.
        spans = np.array(
            [[cv2.boundingRect(m.astype(np.uint8))[2:] for m in three] for three in masks]
        )
        wanted = (boxes[:, None, 2:] - boxes[:, None, :2]) * masks.shape[:1:-1] + 1
        fill = np.prod(np.minimum(spans, wanted) / np.maximum(spans, wanted), axis=2)
        # Small ones first, so that an apple is not swallowed by its bowl.
        for mask in sorted(
            masks[np.arange(len(masks)), (qualities + fill).argmax(axis=1)], key=np.sum
        ):
            claimed = np.zeros_like(free)
            claimed[window] = mask & free[window]
            # Things that do not touch are two, whatever the mask says.
            pixels = max((_snapped(claimed, free, group) for group in job.groups), key=len)
            if (
                len(pixels) > ON_SURFACE_SHARE * mask.sum()
                and view.area(pixels) >= SMALLEST_OBJECT_M2
            ):
                objects.append(pixels)
                free.flat[pixels] = False
    rest = segment(view, job.surface, np.flatnonzero(free))
    sizeable = [group for group in rest if view.area(group.pixels) > 3 * SMALLEST_OBJECT_M2]
    found = [Group(pixels, np.ones(len(pixels), int), single=True) for pixels in objects]
    return split_groups(view, job.surface, found + sizeable, model)


def _snapped(claimed: Array, free: Array, group: Group) -> Array:
    """The group's claimed pixels, with a mask's ragged edge moved to the nearest crease."""
    hit, still_free = claimed.take(group.pixels), free.take(group.pixels)
    shares = np.bincount(group.pieces, hit) / np.maximum(np.bincount(group.pieces, still_free), 1)
    share = shares[group.pieces]
    return np.asarray(group.pixels[still_free & ((share > 0.9) | (hit & (share > 0.15)))])
