"""The URDF's visual meshes, which MuJoCo cannot read, thinned so that a CPU renders them fast."""

from functools import cache
from xml.etree import ElementTree

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from graphcot_ros.core.geometry import make_pose
from graphcot_ros.robot.description import FILE_SCHEME, urdf_text
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.shapes import Mesh, Part

FEW_FACES = 1200
KEPT_SHARE = 0.2
MOST_FACES = 3000
GREY = (190, 190, 190)


@cache
def arm_parts(profile: ArmProfile) -> dict[str, list[Part]]:
    parts: dict[str, list[Part]] = {}
    for link in ElementTree.fromstring(urdf_text(profile)).findall("link"):
        for visual in link.findall("visual/geometry/mesh/../.."):
            element, origin = visual.findall("geometry/mesh")[0], visual.findall("origin")
            xyz, rpy = (
                np.array((origin[0] if origin else visual).get(key, "0 0 0").split(), float)
                for key in ("xyz", "rpy")
            )
            scene = trimesh.load_scene(element.attrib["filename"].removeprefix(FILE_SCHEME))
            scene.apply_scale(np.array(element.get("scale", "1 1 1").split(), float))
            scene.apply_transform(make_pose(xyz, Rotation.from_euler("xyz", rpy).as_matrix()))
            for piece in scene.dump():
                paint = getattr(getattr(piece.visual, "material", None), "baseColorFactor", None)
                color = np.array(GREY if paint is None else paint[:3], float)
                shape = trimesh.Trimesh(piece.vertices, piece.faces)
                if len(shape.faces) > FEW_FACES:
                    kept = int(np.clip(len(shape.faces) * KEPT_SHARE, FEW_FACES, MOST_FACES))
                    shape = shape.simplify_quadric_decimation(face_count=kept, aggression=3)
                mesh = Mesh(np.asarray(shape.vertices), np.asarray(shape.faces))
                parts.setdefault(link.attrib["name"], []).append(Part(mesh, color * 0.92, 0.4))
    return parts
