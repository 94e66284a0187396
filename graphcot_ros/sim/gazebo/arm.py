"""The profile's URDF, with what Gazebo needs to drive it."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.geometry import transform_points
from graphcot_ros.robot.description import finger_joints, urdf_text
from graphcot_ros.robot.profile import MARKER_RADIUS_M, ArmProfile
from graphcot_ros.sim.arm_visuals import arm_parts
from graphcot_ros.sim.gazebo.xml import add, add_plugin, write_mesh
from graphcot_ros.sim.model import MARKER_COLOR, SERVO_LAG_S, width_rate

# Of one finger. Light fingers on such springs would shake at the world's time step.
FINGER_N_M, FINGER_N_S_M, FINGER_KG = 6000.0, 50.0, 0.2
FINGER_FRICTION = 1.5
ROTOR_KG_M2 = 0.05


def arm_urdf(profile: ArmProfile, folder: Path) -> str:
    robot = ElementTree.fromstring(urdf_text(profile))
    for parent in robot.iter():
        for tag in ("visual", "mimic", "dynamics", "gazebo", "ros2_control", "safety_controller"):
            for child in parent.findall(tag):
                parent.remove(child)
    _dress(robot, profile, folder)
    children = {child.get("link") for child in robot.iter("child")}
    root = next(
        name for link in robot.findall("link") if (name := link.get("name")) not in children
    )
    if root != "world":
        add(robot, "link", name="world")
        anchor = add(robot, "joint", name="anchor", type="fixed")
        add(anchor, "parent", link="world")
        add(anchor, "child", link=root)
    systems = add(robot, "gazebo")
    add_plugin(systems, "joint-state-publisher", {"topic": topics.GAZEBO_JOINTS})
    _drive_arm(
        robot,
        profile,
        add_plugin(systems, "joint-trajectory-controller", {"topic": topics.GAZEBO_ARM}),
    )
    _drive_fingers(
        robot,
        profile,
        add_plugin(systems, "joint-trajectory-controller", {"topic": topics.GAZEBO_FINGERS}),
    )
    return ElementTree.tostring(robot, encoding="unicode")


def _dress(robot: Element, profile: ArmProfile, folder: Path) -> None:
    def visual(link: str, color: object) -> Element:
        element = add(robot.findall(f"link[@name='{link}']")[0], "visual")
        add(add(element, "material", name=f"paint_{id(element)}"), "color", rgba=color)
        return element

    for link, parts in arm_parts(profile).items():
        for index, part in enumerate(parts):
            file = write_mesh(part.mesh, folder / f"{link}_{index}.obj")
            shape = add(visual(link, (*(part.paint / 255) ** 2.2, 1)), "geometry")
            add(shape, "mesh", filename=file)
    marker = visual(profile.tool_link, np.power(MARKER_COLOR, 2.2))
    add(marker, "origin", xyz=transform_points(profile.link_from_tool, profile.marker))
    add(add(marker, "geometry"), "sphere", radius=MARKER_RADIUS_M)


def _drive_arm(robot: Element, profile: ArmProfile, controller: Element) -> None:
    for name, home, stiffness in zip(
        profile.joints, profile.home, profile.servos.stiffness, strict=True
    ):
        joint = robot.findall(f"joint[@name='{name}']")[0]
        # A joint's own damping is stable at any size, unlike a controller's, but uses up effort.
        add(joint, "dynamics", damping=SERVO_LAG_S * stiffness)
        limit = joint.findall("limit")[0]
        limit.set("effort", "1e4")
        if joint.get("type") == "revolute":  # Gazebo starts every joint at zero
            limit.set("lower", str(min(float(limit.attrib["lower"]), -0.01)))
            limit.set("upper", str(max(float(limit.attrib["upper"]), 0.01)))
        _weigh_down(robot, joint, ROTOR_KG_M2)
        _add_servo(controller, name, home, stiffness, 0)


def _drive_fingers(robot: Element, profile: ArmProfile, controller: Element) -> None:
    """Each has a drive of its own, since Gazebo's physics ignores `<mimic>`."""
    gearing = (width_rate(profile) / 2) ** 2
    for name, multiplier in finger_joints(profile).items():
        joint = robot.findall(f"joint[@name='{name}']")[0]
        for limit in joint.findall("limit"):
            limit.set("velocity", "100")  # which would be one more constraint to solve
        link = _weigh_down(robot, joint, FINGER_KG * gearing)
        add(robot, "gazebo", {"mu1": FINGER_FRICTION, "mu2": FINGER_FRICTION}, reference=link)
        opened = multiplier * profile.gripper.positions[-1]
        _add_servo(controller, name, opened, FINGER_N_M * gearing, FINGER_N_S_M * gearing)


def _add_servo(controller: Element, name: str, start: float, spring: float, damper: float) -> None:
    add(controller, "joint_name", name)
    add(controller, "initial_position", start)
    add(controller, "position_p_gain", spring)
    add(controller, "velocity_p_gain", damper)


def _weigh_down(robot: Element, joint: Element, inertia: float) -> str:
    """Gives the link that a joint moves the inertia of its drive. Returns the link's name."""
    name = joint.findall("child")[0].attrib["link"]
    tag, keys = (
        ("mass", ["value"])
        if joint.get("type") == "prismatic"
        else ("inertia", ["ixx", "iyy", "izz"])
    )
    for element in robot.findall(f"link[@name='{name}']/inertial/{tag}"):
        for key in keys:
            element.set(key, str(float(element.attrib[key]) + inertia))
    return name
