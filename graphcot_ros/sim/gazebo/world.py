"""Writes a seeded scene as a Gazebo world."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import mujoco
import numpy as np
from PIL import Image

from graphcot_ros.core.geometry import OPTICAL_TURN, Array, invert, make_pose
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.camera import MAX_RANGE_M, PINHOLE, base_from_optical
from graphcot_ros.sim.gazebo.arm import arm_urdf
from graphcot_ros.sim.gazebo.xml import add, add_plugin, add_pose, write_mesh
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import FRICTION, TIMESTEP_S, build_model, object_body
from graphcot_ros.sim.mount import CAMERA_OPTICAL_FRAME
from graphcot_ros.sim.room import AMBIENT, HEADLIGHT, make_room
from graphcot_ros.sim.shapes import Collider, Part

WORLD_FILE = "world.sdf"
POSES_TOPIC = "/world/graphcot/dynamic_pose/info"
POSES_HZ = 30
GAMMA = 2.2  # Gazebo's colours are linear


def write_world(profile: ArmProfile, scene: Scene, camera_hz: float, folder: Path) -> Path:
    sdf = Element("sdf", version="1.10")
    world = add(sdf, "world", name="graphcot")
    add(
        world,
        "physics",
        {"max_step_size": TIMESTEP_S, "real_time_factor": 1},
        name="steady",
        type="dart",
    )
    add_plugin(world, "physics")
    add_plugin(world, "sensors", {"render_engine": "ogre2"})
    add_plugin(world, "scene-broadcaster", {"dynamic_pose_hertz": POSES_HZ})
    add_plugin(world, "user-commands")
    room, camera = make_room(scene.seed), base_from_optical(scene.seed)
    add(world, "scene", {"ambient": [AMBIENT] * 3, "background": [0.1] * 3, "shadows": False})
    lights = [(each.direction, each.color) for each in room.lights]
    for index, (direction, color) in enumerate([*lights, (camera[:3, 2], [HEADLIGHT] * 3)]):
        shine = {"direction": direction, "diffuse": color, "specular": color, "cast_shadows": False}
        add(world, "light", shine, name=f"light_{index}", type="directional")
    fixed = _add_model(world, "room", np.eye(4), static=True)
    _add_shapes(fixed, room.parts, room.colliders, folder / "room")
    _add_camera(fixed, camera, camera_hz)
    masses = build_model(profile, scene, strict=False)
    for index, thing in enumerate(scene.objects):
        link = _add_model(world, name := object_body(index), thing.pose, static=False)
        _add_shapes(link, thing.model.parts, thing.model.colliders, folder / name)
        _add_mass(link, masses, name)
    (folder / "arm.urdf").write_text(arm_urdf(profile, folder), "utf-8")
    add(world, "include", {"uri": f"file://{folder / 'arm.urdf'}", "name": "arm"})
    ElementTree.indent(sdf)
    ElementTree.ElementTree(sdf).write(folder / WORLD_FILE, "utf-8")
    return folder / WORLD_FILE


def _add_model(world: Element, name: str, pose: Array, static: bool) -> Element:
    model = add(world, "model", {"static": static}, name=name)
    add_pose(model, pose)
    return add(model, "link", name="body")


def _add_camera(link: Element, base_from_camera: Array, rate_hz: float) -> None:
    lens = {
        "horizontal_fov": 2 * np.arctan(PINHOLE.width / 2 / PINHOLE.fx),
        "image": {"width": PINHOLE.width, "height": PINHOLE.height, "anti_aliasing": 0},
        "clip": {"near": 0.1, "far": MAX_RANGE_M},
        "optical_frame_id": CAMERA_OPTICAL_FRAME,
    }
    settings = {"topic": "camera", "update_rate": rate_hz, "always_on": True, "camera": lens}
    sensor = add(link, "sensor", settings, name="camera", type="rgbd_camera")
    add_pose(sensor, base_from_camera @ invert(make_pose((0, 0, 0), OPTICAL_TURN)))


def _add_shapes(
    link: Element, parts: Sequence[Part], colliders: Sequence[Collider], stem: Path
) -> None:
    for index, part in enumerate(parts):
        uri = write_mesh(part.mesh, file := Path(f"{stem}_{index}.obj"))
        textured = part.paint.ndim == 3 and part.mesh.uv is not None
        finish: dict[str, object] = {"metalness": 0, "roughness": 1 - 0.6 * part.gloss}
        if textured:
            Image.fromarray(part.paint).save(file.with_suffix(".png"), compress_level=1)
            finish["albedo_map"] = f"file://{file.with_suffix('.png')}"
        color = np.ones(3) if textured else np.minimum(part.paint / 255, 1) ** GAMMA
        material = {
            "diffuse": color,
            "ambient": color,
            "specular": [0.3] * 3,
            "pbr": {"metal": finish},
        }
        look = {"geometry": {"mesh": {"uri": uri}}, "material": material, "cast_shadows": False}
        add(link, "visual", look, name=f"part_{index}")
    for index, collider in enumerate(colliders):
        size = collider.size
        rod = {"radius": size[0], "length": 2 * size[1]}
        shape = {"box": {"size": np.multiply(size, 2)}, "ellipsoid": {"radii": size}}
        solid = {
            "geometry": {collider.shape: shape.get(collider.shape, rod)},
            "surface": {"friction": {"ode": {"mu": FRICTION, "mu2": FRICTION}}},
        }
        add_pose(add(link, "collision", solid, name=f"solid_{index}"), collider.pose)


def _add_mass(link: Element, model: mujoco.MjModel, name: str) -> None:
    body, turn = model.body(name), np.empty(9)
    mujoco.mju_quat2Mat(turn, body.iquat)
    moments = dict(zip(("ixx", "iyy", "izz"), body.inertia, strict=True))
    inertial = add(link, "inertial", {"mass": body.mass, "inertia": moments})
    add_pose(inertial, make_pose(body.ipos, turn.reshape(3, 3)))
