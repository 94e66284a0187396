"""What really happens in the world. Only the scorer may read it."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np

from graphcot_ros.robot.description import TOOL
from graphcot_ros.sim.driver import StrictDriver
from graphcot_ros.sim.intruders import INTRUDER
from graphcot_ros.sim.model import finger_bodies
from graphcot_ros.sim.world import World

SNAPSHOT_PERIOD_S = 0.1
# Parties to a contact. Objects go by their index in the scene.
ROOM, ARM, FINGER, BEAD, STRANGER = -1, -2, -3, -4, -5

Matrix = list[list[float]]


@dataclass(frozen=True)
class Truth:
    time: float
    objects: list[Matrix]  # base_from_object
    tool: Matrix
    contacts: list[list[int]]  # pairs, lower first, at any step since the last snapshot
    limit_violations: int = 0  # commands so far that broke a limit
    commands: int = 0
    beads: Matrix = field(default_factory=list)  # positions
    offered: list[int] = field(default_factory=list)  # objects held out to the person so far
    taken: list[int] = field(default_factory=list)  # objects in the person's hands
    driver_faults: list[str] = field(default_factory=list)  # rejected messages and reflexes

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(line: str) -> "Truth":
        return Truth(**json.loads(line))


class Witness:
    def __init__(self, world: World) -> None:
        model, self._world = world.model, world
        self._objects = range(
            world.arm_bodies.stop, world.arm_bodies.stop + len(world.scene.objects)
        )
        party = np.full(model.nbody, ROOM, np.int32)
        party[world.arm_bodies], party[self._objects] = ARM, range(len(self._objects))
        party[self._objects.stop :] = BEAD
        party[finger_bodies(model, world.profile)] = FINGER
        if world.scene.intruder:
            party[model.body(INTRUDER).id] = STRANGER
        self._beads = party == BEAD
        self._party = party[model.geom_bodyid]
        self._contacts: list[np.ndarray] = []

    def watch(self) -> None:
        """Call after every physics step."""
        self._contacts.append(self._party[self._world.data.contact.geom])

    def snapshot(self, driver: StrictDriver | None = None) -> Truth:
        world = self._world
        pairs = np.concatenate([np.empty((0, 2), np.int32), *self._contacts])
        pairs = np.unique(np.sort(pairs).view(np.int64)).view(np.int32).reshape(-1, 2)
        self._contacts.clear()
        return Truth(
            world.time,
            [world.body_pose(body).tolist() for body in self._objects],
            world.body_pose(world.model.body(TOOL).id).tolist(),
            sorted(pairs[(pairs != BEAD).all(axis=1)].tolist()),
            limit_violations=driver.commands.violations() if driver else 0,
            commands=driver.commands.count if driver else 0,
            driver_faults=list(driver.faults) if driver else [],
            beads=world.data.xpos[self._beads].tolist(),
            offered=sorted(world.person.offered),
            taken=list(world.person.taken),
        )
