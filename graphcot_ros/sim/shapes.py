"""Meshes and collision primitives that objects are made of. They know no simulator."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import Array, make_pose, transform_points, yaw_rotation


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array  # (N, 3)
    faces: Array  # (M, 3)
    uv: Array | None = None  # (N, 2); v = 0 is the texture's top row

    def moved(self, pose: Array) -> "Mesh":
        return replace(self, vertices=transform_points(pose, self.vertices))


@dataclass(frozen=True, eq=False)
class Part:
    """Something seen."""

    mesh: Mesh
    paint: Array  # an RGB colour (3,) in 0-255, or a texture (H, W, 3) uint8
    gloss: float = 0.3
    opacity: float = 1.0


@dataclass(frozen=True, eq=False)
class Collider:
    """Something touched. Sizes are half extents, or radius and half length along z."""

    shape: str  # box, cylinder, capsule or ellipsoid
    size: tuple[float, ...]
    pose: Array = field(default_factory=lambda: np.eye(4))


def upright(shape: str, size: tuple[float, ...], z: float) -> Collider:
    return Collider(shape, size, make_pose((0, 0, z)))


def capsule(start: Array, end: Array, radius: float) -> Collider:
    turn = Rotation.align_vectors([end - start], [[0, 0, 1]])[0].as_matrix()
    length = float(np.linalg.norm(end - start))
    return Collider("capsule", (radius, length / 2), make_pose((start + end) / 2, turn))


def ring(
    lower: tuple[float, float], upper: tuple[float, float], wall: float, count: int = 16
) -> list[Collider]:
    """Staves that form a wall between two (radius, height) circles."""
    spread, rise = upper[0] - lower[0], upper[1] - lower[1]
    lean = Rotation.from_euler("y", np.arctan2(spread, rise)).as_matrix()
    stave = make_pose(((lower[0] + upper[0]) / 2, 0, (lower[1] + upper[1]) / 2), lean)
    size = (wall / 2, upper[0] * np.tan(np.pi / count), float(np.hypot(spread, rise)) / 2)
    return [
        Collider("box", size, make_pose((0, 0, 0), yaw_rotation(angle)) @ stave)
        for angle in np.linspace(0, 2 * np.pi, count, endpoint=False)
    ]


def sheet(grid: Array) -> Mesh:
    """A surface through a (rows, columns, 3) grid; the texture's top is the last row."""
    rows, columns = grid.shape[:2]
    index = np.arange(rows * columns).reshape(rows, columns)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(1, 0, rows)), axis=-1)
    return Mesh(grid.reshape(-1, 3), faces, uv.reshape(-1, 2))


def lathe(profile: ArrayLike, sides: int = 28) -> Mesh:
    """Turn (radius, height) points about z. Going up, the outside is on the right."""
    radius, height = np.asarray(profile, float).T[:, :, None]
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    radius = np.maximum(radius, 1e-4)
    coordinates = np.broadcast_arrays(radius * np.cos(angle), radius * np.sin(angle), height)
    return sheet(np.stack(coordinates, axis=-1))


def tube(path: Array, radii: ArrayLike, normal: ArrayLike, sides: int = 10) -> Mesh:
    """A tube along an (N, 3) path that lies in the plane with the given normal."""
    across = np.cross(np.gradient(path, axis=0), np.asarray(normal, float))
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    angle = np.linspace(0, 2 * np.pi, sides + 1)[None, :, None]
    circle = np.cos(angle) * np.asarray(normal, float) + np.sin(angle) * across[:, None]
    return sheet(path[:, None] + np.reshape(radii, (-1, 1, 1)) * circle)


def panel(center: ArrayLike, right: ArrayLike, up: ArrayLike) -> Mesh:
    """A rectangle with half edges `right` and `up`, seen from the side of right x up."""
    ends = np.array([-1.0, 1.0])
    grid = ends[:, None, None] * np.asarray(up) + ends[None, :, None] * np.asarray(right)
    return sheet(grid + np.asarray(center))


def cuboid_faces(half: ArrayLike, center: ArrayLike) -> list[Mesh]:
    """The faces +x, +y, -x, -y and top."""
    x, y, z = np.diag(np.asarray(half, float))
    return [
        panel(np.asarray(center) + out, right, up)
        for out, right, up in ((x, y, z), (y, -x, z), (-x, -y, z), (-y, x, z), (z, x, y))
    ]


def rounded_cuboid(half: ArrayLike, center: ArrayLike, corner: float, edge: float) -> Mesh:
    """A cuboid with upright corners of radius `corner` and level edges of radius `edge`."""
    half = np.asarray(half, float)
    quarter = np.linspace(0, np.pi / 2, 5)
    angle = np.concatenate([quarter + turn * np.pi / 2 for turn in range(4)] + [quarter[:1]])
    signs = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1), (1, 1)], [5, 5, 5, 5, 1], axis=0)
    outward = np.stack([np.cos(angle), np.sin(angle)], axis=-1)
    rows: list[Array] = []
    for latitude in np.concatenate([quarter - np.pi / 2, quarter]):
        side = 1 if len(rows) >= len(quarter) else -1
        xy = signs * (half[:2] - corner) + outward * (corner - edge + edge * np.cos(latitude))
        z = side * (half[2] - edge) + edge * np.sin(latitude)
        rows.append(np.column_stack([xy, np.full(len(xy), z)]))
    # Rows shrunk toward the axis close the ends; the nearly full ones keep the faces flat.
    first, last = ([rows[end] * (s, s, 1) for s in (1e-3, 0.98)] for end in (0, -1))
    return sheet(np.array([*first, *rows, *last[::-1]]) + np.asarray(center))
