"""Finds the surface that things stand on, among floors and walls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.perception.view import View
from graphcot_ros.scene.box import Box

THINNEST_OBJECT_M = 0.006
TALLEST_OBJECT_M = 0.55
OVERHANG_M = 0.15
WALL_LENGTH_M = 0.7
NOISE_SPREADS = 3.5
_SAMPLE = np.s_[::3, ::3]
_MOST_PLANES = 6
_CELL_M = 0.03


@dataclass(frozen=True, eq=False)
class Surface:
    base_from_surface: Array  # z is the surface's normal, and 0 on it
    outline: Array  # (N, 2) float32 convex hull of the part that was seen, in its own frame
    noise: float  # of its height at a depth of 1 m; it grows with the square of the depth
    walls: tuple[Array, ...] = ()  # (4,) planes in the surface's frame, positive on its side

    @cached_property
    def extent(self) -> Box:
        corners = np.column_stack([self.outline, np.zeros(len(self.outline))])
        corners = transform_points(self.base_from_surface, corners)
        center, size, degrees = cv2.minAreaRect(corners[:, :2].astype(np.float32))
        level = self.base_from_surface[2, 3]
        return Box(np.array([*center, level]), np.array([*size, 0.0]), float(np.radians(degrees)))

    def level_at(self, point: Array) -> float:
        """The surface's z in the base frame, under a point."""
        normal, origin = self.base_from_surface[:3, 2], self.base_from_surface[:3, 3]
        return float(origin[2] - (point[:2] - origin[:2]) @ normal[:2] / normal[2])

    def moved(self, motion: Array) -> "Surface":
        return replace(self, base_from_surface=motion @ self.base_from_surface)

    def joined(self, other: "Surface") -> "Surface":
        """This one, grown by a later sighting of it; the later one if that is another surface."""
        corners = np.column_stack([other.outline, np.zeros(len(other.outline))])
        seen = transform_points(invert(self.base_from_surface) @ other.base_from_surface, corners)
        if np.abs(seen[:, 2]).max() > THINNEST_OBJECT_M / 2:
            return other
        outline = _outline(np.concatenate([self.outline, seen[:, :2]]))
        grown = cv2.contourArea(outline) > 1.05 * cv2.contourArea(self.outline)
        return replace(self, outline=outline, walls=other.walls) if grown else self

    def tolerance(self, depth: Array) -> Array:
        return np.asarray(np.maximum(NOISE_SPREADS * self.noise * depth**2, THINNEST_OBJECT_M))

    def heights(self, cloud: Array) -> Array:
        return cv2.transform(cloud, invert(self.base_from_surface)[2:3])

    def distance_outside(self, points: Array) -> Array:
        """How far each point is beyond the outline; negative within."""
        local = transform_points(invert(self.base_from_surface), points)[:, :2]
        edges = np.roll(self.outline, -1, axis=0) - self.outline
        outward = edges[:, ::-1] * (1, -1) / np.linalg.norm(edges, axis=1, keepdims=True)
        outward = outward.astype(points.dtype)
        return np.asarray((outward @ local.T - np.sum(outward * self.outline, 1)[:, None]).max(0))

    def bare(self, view: View) -> Array:
        """(h, w) where the surface itself is seen."""
        level = np.abs(self.heights(view.cloud)) <= self.tolerance(view.depth)
        return np.asarray(level & (view.depth > 0))

    def standing(self, view: View) -> tuple[Array, float]:
        """The pixels of what is on the surface, and the share of pixels that show it bare."""
        heights, tolerance = self.heights(view.cloud), self.tolerance(view.depth)
        known = view.depth > 0
        bare = np.count_nonzero(known & (np.abs(heights) <= tolerance)) / known.size
        pixels = np.flatnonzero(known & (heights > tolerance) & (heights < TALLEST_OBJECT_M))
        if not len(pixels):
            return pixels, bare
        points = view.points(pixels)
        keep = self.distance_outside(points) < OVERHANG_M
        for wall in self.walls:
            plane = wall @ invert(self.base_from_surface)
            keep &= points @ plane[:3] + plane[3] > 2 * tolerance.take(pixels)
        return pixels[keep], bare


def find_surface(view: View, may_be_up: Callable[[Array], bool], in_reach: Array) -> Surface | None:
    """Of the planes whose normal may be up, the one that most things stand on.

    `in_reach` is an (h, w) mask of the pixels to consider.
    """
    cloud, depth = view.cloud[_SAMPLE], view.depth[_SAMPLE]
    normals, smooth = _normals(cloud, depth, view.eye)
    seen = (depth > 0) & in_reach[_SAMPLE]
    points, depths, normals, smooth = cloud[seen], depth[seen], normals[seen], smooth[seen]
    planes = list(_planes(points, depths, normals, smooth))
    # Near things and things in the middle of the picture are what the camera was set up to see.
    rows, columns = np.nonzero(seen)
    offset = np.hypot(rows / seen.shape[0] - 0.5, columns / seen.shape[1] - 0.5)
    interest = np.exp(-((offset / 0.45) ** 2)) / depths
    best, best_score = None, 0.0
    for plane, members in planes:
        for patch in _patches(points, members, plane) if may_be_up(plane[:3]) else ():
            surface = _fit_surface(points[patch], depths[patch], plane[:3])
            heights = surface.heights(points[None])[0]
            within = surface.distance_outside(points) < 0.02
            on_it = within & (heights > surface.tolerance(depths)) & (heights < 0.3)
            score = interest[on_it].sum() + 0.1 * interest[patch].sum()
            if score > best_score:
                best, best_score = surface, score
    if best is None:
        return None
    walls = (_as_wall(best, plane, points[members]) for plane, members in planes)
    return replace(best, walls=tuple(wall for wall in walls if wall is not None))


def _normals(cloud: Array, depth: Array, eye: Array) -> tuple[Array, Array]:
    """Unit normals toward the camera, and where they can be trusted."""
    across, down = cv2.Sobel(cloud, -1, 1, 0), cv2.Sobel(cloud, -1, 0, 1)
    normals = np.cross(down, across)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12
    bend = np.abs(cv2.blur(depth, (3, 3)) - depth)
    return normals, (depth > 0) & (bend < 0.004 * np.maximum(depth, 1) ** 2)


def _planes(
    points: Array, depths: Array, normals: Array, smooth: Array
) -> Iterator[tuple[Array, Array]]:
    """The largest planes, as (4,) coefficients and the indices of their points."""
    random = np.random.default_rng(0)  # the same frame must always give the same graph
    band = 0.003 + 0.003 * depths**2
    free = np.flatnonzero(smooth)
    fewest = max(40, len(points) // 100)
    for _ in range(_MOST_PLANES):
        if len(free) < fewest:
            return
        seeds, voters = random.choice(free, 40), free[:: len(free) // 1000 + 1]
        offsets = np.sum(normals[seeds] * points[seeds], axis=1)
        votes = np.abs(points[voters] @ normals[seeds].T - offsets) < 2 * band[voters, None]
        votes &= normals[voters] @ normals[seeds].T > 0.9
        winner = votes.sum(axis=0).argmax()
        members, plane = voters[votes[:, winner]], np.array([*normals[seeds[winner]], 0], float)
        for _ in range(4):
            if len(members) < 4:
                return
            plane = _fit_plane(points[members], plane[:3])
            close = np.abs(points[free] @ plane[:3] + plane[3]) < band[free]
            members = free[close & (normals[free] @ plane[:3] > 0.85)]
        if len(members) < fewest:
            return
        yield plane, members
        free = free[np.abs(points[free] @ plane[:3] + plane[3]) > 1.5 * band[free]]


def _fit_plane(points: Array, side: Array) -> Array:
    center = points.mean(axis=0, dtype=float)
    normal = np.linalg.eigh((points - center).T @ (points - center))[1][:, 0]
    normal *= np.copysign(1, normal @ side)
    return np.append(normal, [-normal @ center])


def frame_on(normal: Array, origin: Array, heading: Array) -> Array:
    """A pose with z along `normal`, and x as near to `heading` as that allows."""
    y = np.cross(normal, heading)
    if np.linalg.norm(y) < 1e-3:
        y = np.cross(normal, np.roll(heading, 1))
    y /= np.linalg.norm(y)
    return np.vstack([np.column_stack([np.cross(y, normal), y, normal, origin]), (0, 0, 0, 1)])


def _patches(points: Array, members: Array, plane: Array) -> Iterator[Array]:
    """Two tables of the same height are two surfaces, but clutter does not cut one in two."""
    heights = points @ plane[:3] + plane[3]
    covering = np.concatenate([members, np.flatnonzero((heights > 0.01) & (heights < 0.2))])
    flat = points[covering] @ frame_on(plane[:3], np.zeros(3), np.eye(3)[0])[:3, :2]
    low, high = flat[: len(members)].min(axis=0), flat[: len(members)].max(axis=0)
    flat = flat[((flat >= low) & (flat <= high)).all(axis=1)]
    column, row = ((flat - low) / max(_CELL_M, (high - low).max() / 200)).astype(int).T
    grid = np.zeros((row.max() + 1, column.max() + 1), np.uint8)
    grid[row, column] = 1
    count, regions = cv2.connectedComponents(cv2.dilate(grid, np.ones((4, 4), np.uint8)))
    row, column = row[: len(members)], column[: len(members)]
    grid[:] = 0
    grid[row, column] = 1
    islands = cv2.connectedComponents(grid)[1][row, column]
    # The top of something beyond the table may happen to be as high as it.
    solid = np.bincount(islands)[islands] > 0.02 * len(members)
    for region in range(1, count):
        patch = np.flatnonzero((regions[row, column] == region) & solid)
        if len(patch) >= 40 and np.linalg.eigvalsh(np.cov(flat[patch].T))[0] > 0.02**2:
            yield members[patch]


def _fit_surface(points: Array, depths: Array, side: Array) -> Surface:
    plane = _fit_plane(points, side)
    pose = frame_on(plane[:3], points.mean(axis=0, dtype=float), np.eye(3)[0])
    local = transform_points(invert(pose), points)
    spread = float(np.median(np.abs(local[:, 2]) / depths**2)) * 1.48
    return Surface(pose, _outline(local[:, :2]), spread)


def _outline(points: Array) -> Array:
    """Anticlockwise."""
    return cv2.approxPolyDP(cv2.convexHull(points.astype(np.float32)), 0.01, True)[:, 0]


def _as_wall(surface: Surface, plane: Array, points: Array) -> Array | None:
    """A long upright plane with the whole surface on one side of it."""
    wall = plane @ surface.base_from_surface
    if abs(wall[2]) > 0.2 or (surface.outline @ wall[:2] + wall[3]).min() < -0.05:
        return None
    along = transform_points(invert(surface.base_from_surface), points)[:, :2] @ (wall[1], -wall[0])
    return wall if len(np.unique(along // 0.05)) * 0.05 > WALL_LENGTH_M else None
