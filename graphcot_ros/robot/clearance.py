"""Collision checks of the arm and its load, by MuJoCo, for planning and for the guard alike."""

import copy
from collections.abc import Iterable
from functools import cache
from itertools import combinations

import mujoco
import numpy as np

from graphcot_ros.core import obstacles as solids
from graphcot_ros.core.geometry import Array, quaternion_of
from graphcot_ros.core.obstacles import ARM_ITSELF, MOST_SOLIDS, Obstacles
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.robot.description import TOOL, arm_spec, finger_joints
from graphcot_ros.robot.profile import ArmProfile

# The least distance to keep. Known shapes are a little too large, and the hand works close to them.
NODE_MARGIN_M = -0.004
MARGINS_M = {
    solids.TABLE: -0.005,
    solids.UNEXPLAINED: 0.045,
    solids.SCRAP: 0.0,
    solids.NO_DEPTH: 0.02,
    solids.KEEP_OUT: 0.003,
    ARM_ITSELF: 0.0,
}
MOST_PADDING_M = 0.02
SLACK_M = 0.002  # by which what starts too close may come closer, as it slides away
_LOAD, _POOL = "graphcot_load", "graphcot_solid_0"
_ARM_BIT, _SOLID_BIT = 1, 2
# How far the arm is within a margin: by owner, by solid unless it is a node's, and by link.
Depths = dict[tuple[int, int, int], float]


class Clearance:
    """One view of the obstacles. It has a model of its own, so each thread may have one."""

    def __init__(self, profile: ArmProfile, obstacles: Obstacles) -> None:
        self._profile, rows = profile, obstacles.solids
        self._model = model = copy.copy(
            _bare_model(profile, 64 if len(rows) <= 64 else MOST_SOLIDS)
        )
        self._data = mujoco.MjData(model)
        self._joints = [model.joint(name).qposadr[0] for name in profile.joints]
        self._load = model.geom(_LOAD).id
        first = model.geom(_POOL).id
        used = slice(first, first + len(rows))
        halves, is_round = rows[:, solids.SIZE] / 2, rows[:, solids.ROUND] > 0
        kinds = mujoco.mjtGeom
        model.geom_type[used] = np.where(
            is_round, int(kinds.mjGEOM_CYLINDER), int(kinds.mjGEOM_BOX)
        )
        model.geom_size[used] = np.where(is_round[:, None], halves[:, (0, 2, 1)], halves)
        model.geom_rbound[used] = np.linalg.norm(halves, axis=1)
        model.geom_aabb[used, 3:], model.geom_pos[used] = halves, rows[:, solids.CENTER]
        half_yaw = rows[:, solids.YAW] / 2
        model.geom_quat[used, 0], model.geom_quat[used, 3] = np.cos(half_yaw), np.sin(half_yaw)
        owners = np.full(model.ngeom, ARM_ITSELF)
        owners[used] = rows[:, solids.OWNER]
        self._owners: list[int] = owners.tolist()
        margins = np.array([MARGINS_M.get(owner, NODE_MARGIN_M) for owner in self._owners])
        model.geom_margin[used] = np.maximum(margins[used] + MOST_PADDING_M, 0)
        model.geom_contype[used] = _SOLID_BIT
        self._margins: list[float] = margins.tolist()
        wrist = model.joint(profile.joints[-1]).bodyid[0]
        self._hand, self._links = wrist, np.minimum(model.geom_bodyid, wrist).tolist()
        self._allowed: frozenset[int] = frozenset()

    def equip(self, subgoal: SubGoal, gripper_width: float) -> None:
        """With what the hand holds and may touch, and how far it is open."""
        model, position = self._model, self._profile.gripper.position(gripper_width)
        for name, multiplier in finger_joints(self._profile).items():
            self._data.qpos[model.joint(name).qposadr[0]] = multiplier * position
        self._allowed, held = frozenset(subgoal.allowed_contacts), subgoal.held
        model.geom_contype[self._load] = _ARM_BIT * bool(held)
        model.geom_conaffinity[self._load] = (_ARM_BIT | _SOLID_BIT) * bool(held)
        if held:
            self._allowed |= {held.node_id}
            halves = np.maximum(held.size / 2, 1e-3)
            model.geom_size[self._load] = model.geom_aabb[self._load, 3:] = halves
            model.geom_rbound[self._load] = np.linalg.norm(halves)
            model.geom_pos[self._load] = held.tool_from_extent[:3, 3]
            model.geom_quat[self._load] = np.roll(quaternion_of(held.tool_from_extent), 1)

    def depths(self, positions: Array, padding: float = 0.0) -> Depths:
        """`padding` widens every margin but the arm's own."""
        data, found = self._data, Depths()
        data.qpos[self._joints] = positions
        mujoco.mj_kinematics(self._model, data)
        mujoco.mj_collision(self._model, data)
        for pair, distance in zip(
            data.contact.geom.tolist(), data.contact.dist.tolist(), strict=True
        ):
            other, part = pair if self._owners[pair[1]] == ARM_ITSELF else pair[::-1]
            owner, link = self._owners[other], self._links[part]
            depth = self._margins[other] + padding * (owner != ARM_ITSELF) - distance
            key = owner, other * (owner < 0), link
            if depth > found.get(key, 0) and not (owner in self._allowed and link == self._hand):
                found[key] = depth
        return found

    def in_the_way(
        self, path: Iterable[Array], excused: Depths, padding: float = 0.0, only: int | None = None
    ) -> int | None:
        """The owner of the first thing met. `excused` depths let the arm leave a tight spot."""
        for positions in path:
            for key, depth in self.depths(positions, padding).items():
                if only in (None, key[0]) and depth > excused.get(key, -SLACK_M) + SLACK_M:
                    return key[0]
        return None


@cache
def _bare_model(profile: ArmProfile, places: int) -> mujoco.MjModel:
    """The arm, with places for a load and for solids, which collide with nothing as yet."""
    spec = arm_spec(profile)
    spec.memory = 2**22
    # The tree of bounding volumes is built once, and would not follow the solids.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_MULTICCD
    for geom in spec.geoms:
        geom.contype, geom.conaffinity = _ARM_BIT, _ARM_BIT | _SOLID_BIT
    # MuJoCo skips a pose or a body that it finds trivial or untouchable when it compiles.
    place = {"type": mujoco.mjtGeom.mjGEOM_BOX, "size": (0.01,) * 3, "density": 0}
    place |= {"pos": (0, 0, 9), "quat": (0.6, 0, 0, 0.8), "conaffinity": 0}
    spec.body(TOOL).add_geom(name=_LOAD, **place | {"contype": _ARM_BIT, "conaffinity": 3})
    for index in range(places):
        spec.worldbody.add_geom(name=f"graphcot_solid_{index}", contype=_SOLID_BIT, **place)
    model = spec.compile()
    wrist = model.joint(profile.joints[-1]).bodyid[0]
    hand = [model.body(index).name for index in range(wrist, model.nbody)]
    shoulder = model.body(model.joint(profile.joints[0]).bodyid[0]).name
    for first, second in (
        *combinations(hand, 2),
        (profile.base_frame, shoulder),
        ("world", shoulder),
    ):
        spec.add_exclude(bodyname1=first, bodyname2=second)
    model = spec.compile()
    pool = slice(model.geom(_POOL).id, model.geom(_POOL).id + places)
    model.geom_contype[pool] = 0
    return model
