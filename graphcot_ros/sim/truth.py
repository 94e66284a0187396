"""What really happens in the world. Only the scorer may read it."""

import json
from collections import deque
from dataclasses import asdict, dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from graphcot_ros.robot.description import JointLimits, joint_limits
from graphcot_ros.sim.world import World

COMMAND_PERIOD_S = 0.001
SNAPSHOT_PERIOD_S = 0.1
# Parties to a contact. Objects go by their index in the scene.
ROOM, ARM, FINGER, BEAD = -1, -2, -3, -4

Matrix = list[list[float]]


@dataclass(frozen=True)
class Truth:
    time: float
    objects: list[Matrix]  # base_from_object
    tool: Matrix
    contacts: list[list[int]]  # pairs, lower first, at any step since the last snapshot
    limit_violations: int  # commands so far that broke a limit
    commands: int = 0
    beads: Matrix = field(default_factory=list)  # positions
    offered: list[int] = field(default_factory=list)  # objects held out to the person so far
    taken: list[int] = field(default_factory=list)  # objects in the person's hands

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(line: str) -> "Truth":
        return Truth(**json.loads(line))


class LimitMonitor:
    """Judges 1 kHz commands by their finite differences, as a Franka arm does."""

    def __init__(self, limits: JointLimits) -> None:
        self._limits = limits
        self._commands: deque[ArrayLike] = deque()
        self._judged = 0  # of the commands kept
        self._violations = 0
        self.count = 0

    def add(self, positions: ArrayLike) -> None:
        self._commands.append(positions)
        self.count += 1

    def violations(self) -> int:
        if len(self._commands) > self._judged:
            limits, commands = self._limits, np.array(self._commands)
            good = np.asarray(((commands >= limits.lower) & (commands <= limits.upper)).all(axis=1))
            for order, limit in enumerate((limits.velocity, limits.acceleration, limits.jerk), 1):
                rates = np.diff(commands, order, axis=0) / COMMAND_PERIOD_S**order
                good[order:] &= (np.abs(rates) <= limit).all(axis=1)
            self._violations += int(np.sum(~good[self._judged :]))
            self._commands = deque(commands[-3:])
            self._judged = len(self._commands)
        return self._violations


class Witness:
    def __init__(self, world: World) -> None:
        model, self._world = world.model, world
        self.commands = LimitMonitor(joint_limits(world.profile))
        self._objects = range(
            world.arm_bodies.stop, world.arm_bodies.stop + len(world.scene.objects)
        )
        party = np.full(model.nbody, ROOM)
        party[world.arm_bodies], party[self._objects] = ARM, range(len(self._objects))
        party[self._objects.stop :] = BEAD
        party[[model.joint(name).bodyid[0] for name in world.profile.finger_joints]] = FINGER
        self._party = party[model.geom_bodyid]
        self._contacts: list[np.ndarray] = []

    def watch(self) -> None:
        """Call after every physics step."""
        self._contacts.append(self._party[self._world.data.contact.geom])

    def snapshot(self) -> Truth:
        world = self._world
        pairs = np.concatenate([np.empty((0, 2), int), *self._contacts])
        self._contacts.clear()
        return Truth(
            world.time,
            [world.body_pose(body).tolist() for body in self._objects],
            world.body_pose(world.model.body(world.profile.tool_frame).id).tolist(),
            [
                list(pair)
                for pair in sorted(
                    {(min(p), max(p)) for p in pairs[(pairs != BEAD).all(axis=1)].tolist()}
                )
            ],
            self.commands.violations(),
            self.commands.count,
            world.data.xpos[self._objects.stop :].tolist(),
            sorted(world.person.offered),
            list(world.person.taken),
        )
