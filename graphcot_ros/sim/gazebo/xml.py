"""Writing SDF and URDF, and the mesh files that they name."""

from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import Array
from graphcot_ros.sim.shapes import Mesh


def words(value: Any) -> str:
    return (
        " ".join(map(str, np.ravel(value).tolist())).lower()
        if not isinstance(value, str)
        else value
    )


def add(parent: Element, tag: str, content: Any = None, **attributes: Any) -> Element:
    """`content` is text, numbers, or a mapping of child elements to theirs."""
    element = SubElement(parent, tag, {name: words(value) for name, value in attributes.items()})
    if isinstance(content, dict):
        for name, value in content.items():
            add(element, name, value)
    elif content is not None:
        element.text = words(content)
    return element


def add_plugin(parent: Element, name: str, content: dict[str, Any] | None = None) -> Element:
    """`name` as in "scene-broadcaster"."""
    system = f"gz::sim::systems::{name.title().replace('-', '')}"
    return add(parent, "plugin", content, filename=f"gz-sim-{name}-system", name=system)


def pose_values(pose: Array) -> list[float]:
    """x, y, z, and the rotation as xyzw."""
    return [*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()]


def add_pose(parent: Element, pose: Array) -> None:
    add(parent, "pose", pose_values(pose), rotation_format="quat_xyzw")


def write_mesh(mesh: Mesh, path: Path) -> str:
    """Returns its URI. Gazebo draws nothing that lacks normals."""
    shape = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    if mesh.uv is not None:
        shape.visual = trimesh.visual.TextureVisuals(uv=mesh.uv * (1, -1) + (0, 1))
    text = trimesh.exchange.obj.export_obj(shape, include_normals=True, include_color=False)
    path.write_text("".join(line for line in text.splitlines(True) if line[0] in "vf"))
    return f"file://{path}"
