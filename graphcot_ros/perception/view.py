"""One frame at the resolution that geometry works at, with a point in the base frame per pixel."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.core.observation import Pinhole, RgbdFrame

WORKING_WIDTH = 320
NEAREST_M, FARTHEST_M = 0.05, 100.0


@dataclass(frozen=True, eq=False)
class View:
    """Pixels go by their flat index in `depth`."""

    frame: RgbdFrame
    base_from_camera: Array
    stride: int  # of the frame's pixels, per pixel here
    camera: Pinhole
    depth: Array  # (h, w), 0 where unknown
    cloud: Array  # (h, w, 3)

    @property
    def eye(self) -> Array:
        return self.base_from_camera[:3, 3]

    def points(self, pixels: Array) -> Array:
        return self.cloud.reshape(-1, 3).take(pixels, axis=0)

    def rays(self, rows: Array, columns: Array) -> Array:
        """(N, 3) directions of pixels, in the base frame."""
        x, y = (each[rows, columns] for each in _rays(self.camera))
        return np.asarray(
            np.column_stack([x, y, np.ones(len(x))]) @ self.base_from_camera[:3, :3].T
        )

    def colors(self, pixels: Array) -> Array:
        rows, columns = np.divmod(pixels, self.camera.width)
        flat = (rows * self.frame.camera.width + columns) * self.stride
        return np.asarray(self.frame.color.reshape(-1, 3).take(flat, axis=0))

    def color_in(self, window: tuple[slice, slice]) -> Array:
        """The frame's own pixels within a window of this view."""
        rows, columns = (
            slice(each.start * self.stride, each.stop * self.stride) for each in window
        )
        return self.frame.color[rows, columns]

    def area(self, pixels: Array) -> float:
        """Square metres that the pixels cover, facing the camera."""
        return float(np.sum(self.depth.take(pixels) ** 2) / (self.camera.fx * self.camera.fy))

    def mask(self, pixels: Array) -> Array:
        mask = np.zeros(self.depth.size, np.uint8)
        mask[pixels] = 1
        return mask.reshape(self.depth.shape)

    def full_size(self, image: Array) -> Array:
        """A mask or label image, at the frame's own resolution."""
        shrink = np.eye(2, 3) / self.stride
        size = (self.frame.camera.width, self.frame.camera.height)
        flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, shrink, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def sight(self, points: Array) -> tuple[Array, Array]:
        """Each point's pixel, and how far the camera sees past the point.

        That is negative where the point is hidden, and NaN where there is no reading. At an edge
        the nearer side counts, so that noise does not pass for seeing through something.
        """
        local = transform_points(invert(self.base_from_camera), points)
        spot = np.clip(np.rint(self.camera.project(local)), -1, 2**15).astype(np.int32)
        column, row, width = spot[:, 0], spot[:, 1], self.camera.width
        in_view = (column >= 0) & (column < width) & (row >= 0) & (row < self.camera.height)
        in_view &= local[:, 2] > NEAREST_M
        pixels = (row * width + column) * in_view
        known = in_view & (self.depth.take(pixels) > 0)
        return pixels, np.where(known, self.nearest.take(pixels) - local[:, 2], np.nan)

    @cached_property
    def nearest(self) -> Array:
        """(h, w) the least depth among each pixel and its neighbours."""
        known = np.where(self.depth > 0, self.depth, np.float32(FARTHEST_M))
        return cv2.erode(known, np.ones((3, 3), np.uint8))


def make_view(frame: RgbdFrame, base_from_camera: Array) -> View:
    stride = max(1, round(frame.camera.width / WORKING_WIDTH))
    camera = frame.camera.every(stride)
    depth = np.ascontiguousarray(cv2.medianBlur(frame.depth, 3)[::stride, ::stride])
    depth *= cv2.inRange(depth, np.array(NEAREST_M), np.array(FARTHEST_M)) > 0
    x, y = _rays(camera)
    cloud = cv2.transform(cv2.merge([x * depth, y * depth, depth]), base_from_camera[:3])
    return View(frame, base_from_camera, stride, camera, depth, cloud)


@lru_cache(maxsize=8)
def _rays(camera: Pinhole) -> tuple[Array, Array]:
    """(h, w) each: x and y of the point that a pixel sees at a depth of 1."""
    pixels = np.dstack(np.meshgrid(range(camera.width), range(camera.height))).astype(np.float32)
    lens = np.array(camera.distortion or (0.0,) * 4)
    rays = cv2.undistortPoints(pixels.reshape(-1, 1, 2), camera.matrix, lens).reshape(pixels.shape)
    return rays[..., 0].copy(), rays[..., 1].copy()
