"""Where the hand and its load can go without touching anything."""

from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from graphcot_ros.core.errors import BlockedError, UnreachableError
from graphcot_ros.core.geometry import Array, at_height, make_pose, yaw_of, yaw_rotation
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.reasoning.skills.load import Load, bearing_of, is_tilted
from graphcot_ros.robot.clearance import MOST_PADDING_M, Clearance
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.paths import raised
from graphcot_ros.robot.routes import plan_route
from graphcot_ros.scene.graph import Grasp, Node, SceneGraph

HAND_MARGIN_M = 0.01
TRANSIT_MARGIN_M = 0.05
TALLEST_PASSED_M = 0.3  # the arm goes round what is taller
MOST_VAIN_DETOURS = 3
UNTOUCHABLE_MARGIN_M = 0.03
LEANING_HOME_M = 0.2  # ahead of home, which leaves the wrist where it is at home
RIM_LEAN_RAD = np.radians(32)  # more, and the palm meets the rim
_SHELL_SPACING_M = 0.008
_HALF_TURN = make_pose((0, 0, 0), yaw_rotation(np.pi))

Stop = tuple[Array, float | None]  # a tool pose, and the height to travel at on the way to it


@dataclass(frozen=True, eq=False)
class Workspace:
    """The scene as it stands in the way of moving `target`."""

    graph: SceneGraph
    target: Node | None
    kinematics: Kinematics
    forbidden: frozenset[int] = frozenset()
    routes: MutableMapping[Load, list[Array]] = field(default_factory=dict)  # the latest of each
    blocks: list[BlockedError] = field(default_factory=list)  # met so far

    @cached_property
    def others(self) -> list[Node]:
        """What is in the target goes with it."""
        moving = [self.target, *self.graph.carried_by(self.target.id)] if self.target else []
        ids = {node.id for node in moving}
        return [node for node in self.graph.nodes.values() if node.id not in ids]

    def may_touch(self, node: Node) -> bool:
        return not (node.id in self.forbidden or (node.lesson and node.lesson.never_touch))

    def transit_height(self, load: Load | None) -> float:
        """The tool height at which hand and load pass over all but the tallest things."""
        nodes = self.others if load else self.graph.nodes.values()
        table, tops = self.graph.surface.top, (node.extent.top for node in nodes if not node.held)
        top = max([table, *(each for each in tops if each < table + TALLEST_PASSED_M)])
        return float(top + (load.hanging if load else 0.0) + TRANSIT_MARGIN_M)

    def above(self, load: Load, pose: Array) -> Array:
        """At the transit height, as far as the arm reaches that."""
        return raised(self.kinematics, pose, self.transit_height(load))

    def approach_height(self, before: Array) -> float:
        return max(self.transit_height(None), float(before[2, 3]))

    def grasps(self, target: Node, leaning: bool = False) -> Iterator[Load]:
        """Clear and reachable grasps, the narrow, roomy and untwisted ones first.

        A `leaning` hand stands behind the object, so that tipping it keeps the mouth free.
        """
        for grasp in ranked_grasps(target, leaning):
            load, pose = Load(target, grasp), grasp.base_from_tool
            # The graph's grasps are clear along their own line; a tilted hand also comes down.
            clear = self.is_clear(load, pose) if is_tilted(pose) else self._spares(load, pose)
            sidles = target.hemmed_in or not clear
            clear = clear or (not is_tilted(pose) and self._spares(load, pose, slim=True))
            if clear and self.is_reachable(load) and (not sidles or self._sidles(load)):
                yield load

    def is_clear(self, load: Load, pose: Array) -> bool:
        """Whether the hand can come to the pose, and leave it, without touching anything else."""
        return not self._touches(self.obstacles, load, pose, HAND_MARGIN_M) and self._spares(
            load, pose
        )

    def is_free(self, load: Load, poses: Sequence[Array], obstacles: Array) -> bool:
        """Whether hand and load touch nothing at any of the poses, however they are tipped."""
        hand, stacked = self.kinematics.profile.hand, np.array(poses)
        openings = np.full(len(poses), load.grasp.width)
        if hand.blocked(obstacles, stacked, openings, HAND_MARGIN_M).any():
            return False
        box, extent = load.node.box, load.node.extent
        back = (box.pose @ np.linalg.inv(pose @ load.tool_from_object) for pose in poses)
        struck = (
            extent.contains(obstacles @ b[:3, :3].T + b[:3, 3], HAND_MARGIN_M / 2) for b in back
        )
        low = hand.lowest(stacked).min() < self.graph.surface.top + HAND_MARGIN_M
        return not (low or any(each.any() for each in struck))

    def is_reachable(
        self,
        load: Load,
        stops: Sequence[Stop] = (),
        start: Array | None = None,
        near: Sequence[Node] = (),
    ) -> bool:
        """Whether the arm has a free way through all the stops, as `Arm.move` will plan it.

        Without `start`, the way begins at home, and the load is grasped first. The caller has
        made sure that the hand clears what is `near`.
        """
        grasp, mine = load.grasp.base_from_tool, (load.node.id,)
        before = load.backed_off(grasp)
        # Whether the hand clears the nodes where it works has been judged on their finer shapes.
        working = SubGoal(0, held=load.held, allowed_contacts=tuple(self.graph.nodes))
        carrying = replace(
            working, allowed_contacts=(*self.going_along(load.node), *(n.id for n in near))
        )
        picking = [
            SubGoal(0, base_from_tool=before, transit_height=self.approach_height(before)),
            SubGoal(0, base_from_tool=grasp, allowed_contacts=carrying.allowed_contacts + mine),
            replace(carrying, base_from_tool=self.above(load, grasp)),
        ]
        steps = [
            replace(
                working if height is None else carrying, base_from_tool=pose, transit_height=height
            )
            for pose, height in stops
        ]
        positions, route = self.kinematics.profile.home if start is None else start, []
        try:
            for step in (*(picking if start is None else ()), *steps):
                self._clearance.equip(step, load.grasp.width if step.held else load.grasp.opening)
                detour = sum(each.searched for each in self.blocks) < MOST_VAIN_DETOURS
                legs = plan_route(self.kinematics, self._clearance, positions, step, detour)
                positions = legs[-1][-1]
                route += [] if step is picking[0] else legs  # the arm may not be at home
        except BlockedError as error:
            self.blocks.append(error)
            return False
        except UnreachableError:
            return False
        self.routes[load] = route
        return True

    def going_along(self, node: Node) -> tuple[int, ...]:
        return tuple(each.id for each in self.graph.carried_by(node.id))

    def home(self, load: Load | None) -> Array:
        """The tool's pose at rest. A leaning hand stays so, for its load to stay upright."""
        home = self.kinematics.forward(self.kinematics.profile.home)
        if not (load and is_tilted(grasp := load.grasp.base_from_tool)):
            return home
        turn = yaw_rotation(bearing_of(home[:3, 3]) - bearing_of(grasp[:3, 2]))
        return make_pose(home[:3, 3] + LEANING_HOME_M * (turn @ grasp[:3, 2]), turn @ grasp[:3, :3])

    @cached_property
    def obstacles(self) -> Array:
        return shells(self.others)

    @cached_property
    def _clearance(self) -> Clearance:
        return Clearance(self.kinematics.profile, self.graph.obstacles)

    def _sidles(self, load: Load) -> bool:
        """Whether the real wrist, on the way down and up, clears what is as tall as it."""
        wrist = load.grasp.base_from_tool[2, 3] + self.kinematics.profile.hand.palm_setback
        tall = {node.id for node in self.others if node.extent.top > wrist}
        self._clearance.equip(SubGoal(0), load.grasp.opening)
        path = np.vstack(self.routes[load])
        paddings = {
            HAND_MARGIN_M: tall,
            MOST_PADDING_M: {n.id for n in self.others if not self.may_touch(n)},
        }
        return not any(
            owner in owners
            for padding, owners in paddings.items()
            for positions in path
            for owner, *_ in self._clearance.depths(positions, padding)
        )

    def _spares(self, load: Load, pose: Array, slim: bool = False) -> bool:
        return not self._touches(self._untouchables, load, pose, UNTOUCHABLE_MARGIN_M, slim)

    def _touches(
        self, points: Array, load: Load, pose: Array, margin: float, slim: bool = False
    ) -> bool:
        poses = [pose]
        if is_tilted(pose):
            ends = (pose, load.backed_off(pose))
            poses += [
                at_height(end, end[2, 3] + rise) for end in ends for rise in np.arange(0, 0.3, 0.02)
            ]
        openings = np.full(len(poses), load.grasp.opening)
        near = np.hypot(*(points[:, :2] - pose[:2, 3]).T) < (0.4 if is_tilted(pose) else 0.16)
        hand = self.kinematics.profile.hand.slimmed if slim else self.kinematics.profile.hand
        return bool(hand.blocked(points[near], np.array(poses), openings, margin).any())

    @cached_property
    def _untouchables(self) -> Array:
        return shells(node for node in self.others if not self.may_touch(node))


def ranked_grasps(target: Node, leaning: bool = False) -> list[Grasp]:
    taught = target.lesson.grasp if target.lesson else ""
    found = [grasp for grasp in target.grasps if taught in ("", grasp.kind)]
    turned = [
        replace(grasp, base_from_tool=grasp.base_from_tool @ turn)
        for grasp in (_leaning(found) if leaning else found)
        for turn in (np.eye(4), _HALF_TURN)
    ]
    return sorted(
        turned, key=lambda g: (0.3 if leaning else 0.04) * twist(g.base_from_tool) - g.score
    )


def shells(nodes: Iterable[Node]) -> Array:
    found = [np.empty((0, 3))]
    for node in nodes:
        found.append(node.extent.shell(_SHELL_SPACING_M, lid=node.cavity is None))
        if node.cavity:
            found.append(node.cavity.box.shell(_SHELL_SPACING_M, lid=False))
    return np.concatenate(found)


def twist(pose: Array) -> float:
    """How far the wrist is turned from facing straight out from the base, in radians."""
    turn = yaw_of(pose) - bearing_of(pose[:3, 3])
    backward = is_tilted(pose) and pose[:2, 2] @ pose[:2, 3] < 0
    return float(abs((turn + np.pi) % (2 * np.pi) - np.pi) + backward * np.pi / 2)


def _leaning(grasps: Sequence[Grasp]) -> list[Grasp]:
    leans = [
        make_pose((0, 0, 0), Rotation.from_euler("y", s * RIM_LEAN_RAD).as_matrix())
        for s in (-1, 1)
    ]
    return [grasp for grasp in grasps if grasp.kind == "side"] + [
        # A little shallower, which keeps the palm off the rim behind the fingers.
        replace(
            grasp,
            base_from_tool=make_pose((0, 0, 0.004)) @ grasp.base_from_tool @ lean,
            score=grasp.score / 2,
        )
        for grasp in grasps
        if grasp.kind == "rim"
        for lean in leans
    ]
