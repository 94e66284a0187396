"""The URDF's visual meshes, which MuJoCo cannot read, thinned so that a CPU renders them fast."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import trimesh

from graphcot_ros.robot.description import FILE_SCHEME, urdf_text
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.shapes import Mesh, Part

FEW_FACES = 1200
KEPT_SHARE = 0.2


@cache
def arm_parts(profile: ArmProfile) -> dict[str, list[Part]]:
    parts: dict[str, list[Part]] = {}
    for link in ElementTree.fromstring(urdf_text(profile)).findall("link"):
        for element in link.findall("visual/geometry/mesh"):
            scene = trimesh.load_scene(element.attrib["filename"].removeprefix(FILE_SCHEME))
            for piece in scene.dump():
                color = np.array(piece.visual.material.baseColorFactor[:3], float)
                shape = trimesh.Trimesh(piece.vertices, piece.faces)
                if len(shape.faces) > FEW_FACES:
                    kept = max(FEW_FACES, int(len(shape.faces) * KEPT_SHARE))
                    shape = shape.simplify_quadric_decimation(face_count=kept, aggression=3)
                mesh = Mesh(np.asarray(shape.vertices), np.asarray(shape.faces))
                parts.setdefault(link.attrib["name"], []).append(Part(mesh, color * 0.92, 0.4))
    return parts
