"""Builds the MuJoCo model of a scene: arm, room, objects and camera."""

import mujoco
import numpy as np

from graphcot_ros.core.geometry import Array, make_pose, quaternion_of
from graphcot_ros.robot.description import MARKER, TOOL, arm_spec, finger_joints, joint_limits
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.sim.arm_visuals import arm_parts
from graphcot_ros.sim.beads import BEAD_KG, BEAD_RADIUS_M, bead_positions
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.intruders import INTRUDER
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.room import AMBIENT, HEADLIGHT, Room, make_room
from graphcot_ros.sim.shapes import Collider, Part

TIMESTEP_S = 0.002
SERVO_LAG_S = 0.03
FRICTION = 0.7
CAMERA = "camera"
GRIPPER = "gripper"
UNDECLARED, UNDECLARED_KG = "undeclared_load", 0.5
MARKER_COLOR = (1.0, 0.48, 0.05, 1)
FINGER_STIFFNESS = 20000.0  # N/m: enough that the force limit, not the spring, sets the grip
_SEEN, _HIDDEN = 2, 3  # geom groups; MuJoCo draws 0 to 2
_STIFF_CONTACT = (0.004, 1.0)


def object_body(index: int) -> str:
    return f"object_{index}"


def finger_bodies(model: mujoco.MjModel, profile: ArmProfile) -> list[int]:
    moved = [model.joint(name).bodyid[0] for name in finger_joints(profile)]
    return [body for body in range(model.nbody) if model.body_weldid[body] in moved]


def build_model(profile: ArmProfile, scene: Scene, strict: bool) -> mujoco.MjModel:
    spec = arm_spec(profile)
    spec.compiler.discardvisual = False
    spec.option.timestep = TIMESTEP_S
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # Without these, objects creep out of a friction grasp.
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio = 20
    _equip_arm(spec, profile, strict)
    _equip_gripper(spec, profile)
    _add_room(spec, make_room(scene.seed))
    for index, thing in enumerate(scene.objects):
        body = spec.worldbody.add_body(name=object_body(index), **_placement(thing.pose))
        body.add_freejoint()
        for part in thing.model.parts:
            _add_part(spec, body, part)
        volumes = np.array([_volume(collider) for collider in thing.model.colliders])
        for collider, share in zip(thing.model.colliders, volumes / volumes.sum(), strict=True):
            _add_collider(body, collider).mass = thing.model.mass * share
    for index, position in enumerate(bead_positions(scene)):
        body = spec.worldbody.add_body(name=f"bead_{index}", pos=position)
        body.add_freejoint()
        body.add_geom(
            size=(BEAD_RADIUS_M, 0, 0),
            mass=BEAD_KG,
            rgba=(0.55, 0.75, 0.95, 1),
            group=_SEEN,
            friction=(0.1, 0.005, 0.0001),
            priority=1,
            solref=(0.006, 2.0),
        )
    if scene.intruder:
        body = spec.worldbody.add_body(name=INTRUDER, mocap=True, **_placement(scene.intruder.pose))
        for part in scene.intruder.model.parts:
            _add_part(spec, body, part)
        for collider in scene.intruder.model.colliders:
            _add_collider(body, collider)
    # MuJoCo's cameras look along -z with y up.
    camera = base_from_optical(scene.seed) @ make_pose((0, 0, 0), np.diag([1, -1, -1]))
    fovy = np.degrees(2 * np.arctan(PINHOLE.height / 2 / PINHOLE.fy))
    spec.worldbody.add_camera(name=CAMERA, fovy=fovy, **_placement(camera))
    spec.stat.extent, spec.stat.center = 1.0, (0.4, 0, 0.2)
    spec.visual.map.znear, spec.visual.map.zfar = 0.1, 10
    spec.visual.quality.offsamples = 0
    spec.visual.global_.azimuth, spec.visual.global_.elevation = 150, -25
    return spec.compile()


def _equip_arm(spec: mujoco.MjSpec, profile: ArmProfile, strict: bool) -> None:
    for geom in spec.geoms:
        # Arm shapes meet the world, but not each other.
        geom.group, geom.contype, geom.conaffinity = _HIDDEN, 2, 1
        geom.condim, geom.friction, geom.solref = 6, (1.0, 0.01, 0.003), _STIFF_CONTACT
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for link, parts in arm_parts(profile).items():
        for part in parts:
            _add_part(spec, spec.body(link), part)
    marker = spec.geom(MARKER)
    marker.group, marker.rgba = _SEEN, MARKER_COLOR
    servos, efforts = profile.servos, joint_limits(profile).effort
    real_gains = strict and servos.driver_p
    stiffness = servos.driver_p if real_gains else servos.stiffness
    damping = servos.driver_d if real_gains else SERVO_LAG_S * np.array(stiffness)
    for index, name in enumerate(profile.joints):
        spec.joint(name).armature = 0.1
        if strict and servos.driver_friction:
            spec.joint(name).frictionloss = servos.driver_friction[index]
            spec.joint(name).solimp_friction[:2] = 0.999  # or it would creep to its command
        servo = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness[index], kv=damping[index])
        servo.forcerange = (-efforts[index], efforts[index])
    if strict:  # of which the arm's gravity compensation knows nothing
        load = spec.body(TOOL).add_body(name=UNDECLARED, explicitinertial=True)
        load.mass, load.ipos, load.inertia = UNDECLARED_KG, (0, 0, -0.05), [5e-4] * 3


def _equip_gripper(spec: mujoco.MjSpec, profile: ArmProfile) -> None:
    """One tendon, as long as the fingers are apart, pulls evenly on all their joints."""
    joints, rate = finger_joints(profile), width_rate(profile)
    width = spec.add_tendon(name=GRIPPER)
    for name, multiplier in joints.items():
        width.wrap_joint(name, rate / multiplier / len(joints))
        # The drive's gearing, which sets how fast the fingers close.
        share = (rate / multiplier) ** 2 / len(joints)
        spec.joint(name).armature, spec.joint(name).damping[0] = share, 225.0 * share
        if name != profile.gripper.joint:
            linkage = spec.add_equality(
                type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=profile.gripper.joint
            )
            linkage.data[:5], linkage.solref = (0, multiplier, 0, 0, 0), _STIFF_CONTACT
    drive = spec.add_actuator(name=GRIPPER, target=GRIPPER, trntype=mujoco.mjtTrn.mjTRN_TENDON)
    drive.set_to_position(kp=FINGER_STIFFNESS)
    drive.forcerange = (-30, 30)


def width_rate(profile: ArmProfile) -> float:
    """Metres between the fingers, per unit of the gripper's joint."""
    gripper = profile.gripper
    return gripper.widths[-1] / (gripper.positions[-1] - gripper.positions[0])


def _add_room(spec: mujoco.MjSpec, room: Room) -> None:
    world = spec.worldbody
    for part in room.parts:
        _add_part(spec, world, part)
    for collider in room.colliders:
        _add_collider(world, collider)
    for light in room.lights:
        world.add_light(
            type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
            dir=light.direction,
            diffuse=light.color,
            specular=[light.strength] * 3,
            castshadow=False,  # shadows would take most of a core
        )
    lamp = spec.visual.headlight
    lamp.ambient, lamp.diffuse, lamp.specular = [AMBIENT] * 3, [HEADLIGHT] * 3, [0.1] * 3


def _add_part(spec: mujoco.MjSpec, body: mujoco.MjsBody, part: Part) -> None:
    name = f"part_{len(spec.meshes)}"
    mesh = spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    mesh.uservert, mesh.userface = part.mesh.vertices.ravel(), part.mesh.faces.ravel()
    material = spec.add_material(name=name, specular=part.gloss, shininess=0.2 + part.gloss / 2)
    if part.paint.ndim == 1 or part.mesh.uv is None:
        material.rgba = (*np.minimum(part.paint / 255, 1), part.opacity)
    else:
        height, width = part.paint.shape[:2]
        texture = spec.add_texture(
            name=name, type=mujoco.mjtTexture.mjTEXTURE_2D, width=width, height=height, nchannel=3
        )
        texture.data = part.paint.tobytes()
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        mesh.usertexcoord = part.mesh.uv.ravel()
    body.add_geom(
        type=mujoco.mjtGeom.mjGEOM_MESH,
        meshname=name,
        material=name,
        group=_SEEN,
        contype=0,
        conaffinity=0,
        density=0,
    )


def _add_collider(body: mujoco.MjsBody, collider: Collider) -> mujoco.MjsGeom:
    return body.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{collider.shape.upper()}"),
        size=(*collider.size, 0)[:3],
        group=_HIDDEN,
        condim=6 if collider.shape in ("cylinder", "ellipsoid") else 3,  # or it would roll for ever
        friction=(FRICTION, 0.005, 0.0005),
        solref=_STIFF_CONTACT,
        **_placement(collider.pose),
    )


def _volume(collider: Collider) -> float:
    if len(collider.size) == 2:
        return float(2 * np.pi * collider.size[0] ** 2 * collider.size[1])
    return float(np.prod(collider.size)) * (8 if collider.shape == "box" else 4 * np.pi / 3)


def _placement(pose: Array) -> dict[str, Array]:
    return {"pos": pose[:3, 3], "quat": np.roll(quaternion_of(pose), 1)}
