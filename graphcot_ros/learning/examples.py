"""Demonstrations, cut into what a network learns from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch

from graphcot_ros.core.errors import BadInputError, UnreachableError
from graphcot_ros.core.geometry import Array, invert
from graphcot_ros.core.subgoal import CALIBRATE, FIND_GRASP, FIND_PLACE, IDLE, SubGoal
from graphcot_ros.learning.demonstration import Demonstration, Step
from graphcot_ros.policy.easing import progress
from graphcot_ros.policy.learned.moment import CLOSED_M, ROW_S, Moment
from graphcot_ros.policy.learned.network import Batch, Network, Row, stacked, with_grips

OFF_COURSE_RAD = (0.0006, 0.04)  # least and most, of the spread of each joint
BACK_ON_COURSE_S = 0.7
ON_COURSE_RAD = 0.006  # farther off, a policy that leads is to leave the gripper as it is
_EARLIER_FRAMES, _RISING_FRAMES = 2, 4


@dataclass(frozen=True, eq=False)
class Stretch:
    """Frames that serve one sub-goal."""

    subgoal: SubGoal
    frames: range
    solids: Array
    after_grasp: int | None = None  # for a place, the frame at which the gripper closed
    event: int = 0  # the last frame before the gripper works
    rises_until: int = 0  # the frame up to which it goes straight up, from wherever it is


@dataclass(frozen=True, eq=False)
class Start:
    """Where a rehearsal can begin."""

    moment: Moment
    pictures: tuple[int, int]
    solids: Array


def step_stretches(shown: Demonstration) -> Iterator[Stretch]:
    for step, frames in shown.spans():
        if step.subgoal.skill not in (IDLE, CALIBRATE, FIND_GRASP, FIND_PLACE):
            risen = frames[len(frames) // 2] * (step.subgoal.skill in ("lift", "retreat"))
            yield Stretch(step.subgoal, frames, step.solids, rises_until=risen)


def errand_stretches(shown: Demonstration) -> Iterator[Stretch]:
    """Cut where the gripper is told to close or open. After the last of those, it goes home."""
    closed, spans = shown.actions[:, -1] < CLOSED_M, list(shown.spans())
    since, grasped = list[Step](), None
    for step, frames in spans:
        since.append(step)
        before = max(since[0].first - 1, 0)
        changes = np.flatnonzero(closed[frames.start : frames.stop] != closed[before])
        goes_home = step.subgoal.skill == "home"
        if not (len(changes) or goes_home):
            continue
        travel = next((it.subgoal for it in since if it.subgoal.transit_height is not None), None)
        whole = range(since[0].first, frames.stop)
        risen = next((it.first for it in since if it.subgoal is travel), 0) - _RISING_FRAMES
        if goes_home:
            touched = tuple(it.subgoal.target_id for it in since if it.subgoal.target_id)
            yield Stretch(
                replace(step.subgoal, allowed_contacts=touched),
                whole,
                since[0].solids,
                rises_until=risen,
            )
        elif travel and step.aim:
            event, closes = max(frames.start + int(changes[0]) - 1, 0), not closed[before]
            subgoal = replace(
                step.subgoal,
                skill=FIND_GRASP if closes else FIND_PLACE,
                words=step.aim,
                transit_height=travel.transit_height,
                held=travel.held,
                gripper_width=float(shown.actions[event if closes else frames.stop - 1, -1]),
            )
            yield Stretch(
                subgoal, whole, since[0].solids, None if closes else grasped, event, risen
            )
            grasped = event
        since = []


class Examples:
    """Each frame is also learnt with the arm set off its course, and the way back onto it."""

    def __init__(
        self, network: Network, leads: bool, shown: Iterable[Demonstration], seed: int
    ) -> None:
        self._network, self._random = network, np.random.default_rng([seed, 13])
        self._pictures: list[Array] = []
        self.starts: list[list[Start]] = []  # of each demonstration
        self.skills: set[str] = set()
        parts = []
        for each in shown:
            stretches = [*(step_stretches(each) if network.reads_goal else ())]
            errands = [*errand_stretches(each)] if leads else []
            self.starts.append([])
            self.skills |= set(each.skills)
            if rows := list(self._rows(each, errands, stretches)):
                parts.append(stacked(rows))
        if not parts:
            raise BadInputError("The demonstrations hold nothing to learn from.")
        self._columns = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
        self.pictures = np.array(self._pictures)
        self._pictures = []

    def __len__(self) -> int:
        return len(self._columns["pictures"])

    def draw(self, random: np.random.Generator, count: int) -> Batch:
        chosen = torch.from_numpy(random.integers(len(self), size=count))
        return self.with_pictures({name: it[chosen] for name, it in self._columns.items()})

    def with_pictures(self, batch: Batch) -> Batch:
        return batch | {"pictures": torch.from_numpy(self.pictures[batch["pictures"].numpy()])}

    def _rows(
        self, shown: Demonstration, errands: list[Stretch], steps: list[Stretch]
    ) -> Iterator[Row]:
        network, film, places = self._network, shown.films[0], dict[int, int]()
        colors = list(film.colors())
        if len(colors) != len(shown.states):
            raise BadInputError(
                f"The video of {shown.source} does not have its {len(shown.states)} frames."
            )

        def place(frame: int) -> int:
            if frame not in places:
                places[frame] = len(self._pictures)
                self._pictures.append(network.picture(colors[frame]))
            return places[frame]

        for stretch in errands + steps:
            # A policy that leads needs plain steps only to lift, to clear, or in trouble.
            every = network.preset.every * (3 if errands and stretch in steps else 1)
            frames = stretch.frames
            for frame in sorted({*frames[::every], frames[-1]}):
                if shown.pushed[frame]:
                    continue
                earlier = frame if network.stops_between else max(frame - _EARLIER_FRAMES, 0)
                arm, pictures = shown.arm(frame), (place(earlier), place(frame))
                velocities = arm.velocities / shown.pace
                moment = Moment(
                    stretch.subgoal,
                    arm.positions,
                    velocities,
                    film.camera,
                    invert(film.poses[frame]),
                )
                if frame == frames.start and (stretch in errands or not errands):
                    self.starts[-1].append(Start(moment, pictures, stretch.solids))
                chunk, known = self._future(shown, frame, frames)
                for copy in range(1 + network.preset.copies):
                    shifted, wanted = (
                        self._off_course(moment, chunk, frame >= stretch.rises_until)
                        if copy
                        else (moment, chunk)
                    )
                    try:
                        row = network.observe(shifted)
                    except UnreachableError:
                        continue
                    yield row | network.label(shifted, row, wanted, known) | {"pictures": pictures}

    def _future(self, shown: Demonstration, frame: int, frames: range) -> tuple[Array, Array]:
        """It rests once the sub-goal is met. What comes after a push could not be foreseen."""
        places = np.minimum(
            frame + np.arange(self._network.preset.horizon) / shown.pace, frames[-1]
        )
        before, share = places.astype(int), (places % 1)[:, None]
        actions = with_grips(shown.actions[before])
        after = shown.actions[np.minimum(before + 1, frames[-1]), :-1]
        actions[:, :-1] += share * (after - actions[:, :-1])
        return actions, np.cumsum(shown.pushed[frame : before[-1] + 1])[before - frame] == 0

    def _off_course(self, moment: Moment, chunk: Array, returns: bool) -> tuple[Moment, Array]:
        random, joints = self._random, len(moment.positions)
        offset = random.normal(0, np.exp(random.uniform(*np.log(OFF_COURSE_RAD))), joints)
        # Half of them are already on their way back.
        times = (ROW_S * np.arange(len(chunk)) / BACK_ON_COURSE_S) + max(
            random.uniform(-0.6, 0.6), 0
        )
        left, soon = 1 - progress(times), 1 - progress(times[:1] + 1e-3)
        if not returns:  # going back would mean going down, into the table
            left = soon = np.ones(len(chunk))
        rate = (soon[0] - left[0]) / 1e-3 / BACK_ON_COURSE_S
        wanted = chunk + np.outer(left, np.append(offset, 0))
        if moment.subgoal.skill in (FIND_GRASP, FIND_PLACE):
            astray = left * np.abs(offset).max() > ON_COURSE_RAD
            wanted[astray, -1] = 1 if moment.subgoal.skill == FIND_GRASP else -1
        velocities = moment.velocities * random.uniform(0.75, 1.25) + rate * offset
        return replace(
            moment, positions=moment.positions + left[0] * offset, velocities=velocities
        ), wanted
