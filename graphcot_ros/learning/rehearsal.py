"""The reinforcement phase. Steps are rehearsed in kinematics, among the recorded obstacles."""

import copy
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch

from graphcot_ros.core.errors import UnreachableError
from graphcot_ros.core.geometry import Array, pose_error
from graphcot_ros.core.obstacles import COLUMNS, Obstacles
from graphcot_ros.core.subgoal import FIND_GRASP, FIND_PLACE
from graphcot_ros.learning.examples import Examples, Start
from graphcot_ros.learning.loop import Optimizer, Run
from graphcot_ros.policy.easing import progress
from graphcot_ros.policy.learned.card import set_weights, trained_weights
from graphcot_ros.policy.learned.moment import COMMITTED_ROWS, ROW_S, Moment, grip_wanted
from graphcot_ros.policy.learned.network import Network, Row, stacked
from graphcot_ros.policy.learned.runner import chunks_for
from graphcot_ros.robot.clearance import Clearance

SHARE = 0.15  # of all the time in training
FOLLOWED_ROWS, LONGEST_S = 3, 9.0
TRIES = 4  # from one start: the policy's own, and others with noise
EXPLORATION, RATE_SHARE = 0.06, 0.03
HASTE = 0.03  # reward lost each second


@dataclass(eq=False)
class _Try:
    start: Start
    moment: Moment
    clearance: Clearance
    noise: float
    seconds: float = 0.0
    done: bool = False
    struck: bool = False
    rows: list[Row] = field(default_factory=list)

    @property
    def over(self) -> bool:
        return self.done or self.struck or self.seconds > LONGEST_S


class Rehearsal:
    def __init__(self, network: Network, examples: Examples) -> None:
        self._network, self._examples = network, examples

    def judge(self, starts: Sequence[Start]) -> dict[str, float]:
        tries = self._play(starts, [0.0] * len(starts), np.random.default_rng(0))
        figures = np.mean([(self._reward(it), it.done, it.struck) for it in tries], axis=0)
        return dict(zip(("reward", "done", "collided"), figures.round(4).tolist(), strict=True))

    def improve(self, run: Run, starts: Sequence[Start], seconds: float) -> None:
        """A noisy try that beats the policy's own is imitated, beside the demonstrations."""
        network, examples, end = self._network, self._examples, time.monotonic() + seconds
        optimizer, random, size = (
            Optimizer(network),
            np.random.default_rng([run.seed, 14]),
            network.preset.batch,
        )
        while time.monotonic() < end:
            chosen = random.integers(len(starts), size=max(network.preset.rehearsals // 8, 1))
            noises = [EXPLORATION * (number > 0) for _ in chosen for number in range(TRIES)]
            tries = self._play(
                [starts[each] for each in chosen.repeat(TRIES).tolist()], noises, random
            )
            rewards = np.reshape([self._reward(each) for each in tries], (-1, TRIES))
            best = [tries[TRIES * number + it] for number, it in enumerate(rewards.argmax(1)) if it]
            rows = [row for each in best if not each.struck for row in each.rows]
            for _ in range(-(-4 * len(rows) // size)):
                found = examples.with_pictures(
                    stacked([rows[i] for i in random.integers(len(rows), size=size // 2)])
                )
                known = examples.draw(random, size // 2)
                batch = {name: torch.cat([found[name], known[name]]) for name in known}
                optimizer.step(batch, network.preset.rate * RATE_SHARE, int(random.integers(2**31)))

    def _play(
        self, starts: Sequence[Start], noises: Sequence[float], random: np.random.Generator
    ) -> list[_Try]:
        network, tries = self._network, []
        generator = torch.Generator().manual_seed(int(random.integers(2**31)))
        for start, noise in zip(starts, noises, strict=True):
            solids = start.solids.reshape(-1, COLUMNS)
            clearance = Clearance(network.kinematics.profile, Obstacles(0.0, solids))
            clearance.equip(start.moment.subgoal, max(start.moment.subgoal.gripper_width, 0.0))
            tries.append(_Try(start, start.moment, clearance, noise))
        while going := [each for each in tries if not each.over and self._can_go_on(each)]:
            pictures = [self._examples.pictures[list(each.start.pictures)] for each in going]
            found = chunks_for(network, [each.moment for each in going], pictures, generator)
            for each, (row, chunk) in zip(going, found, strict=True):
                self._follow(each, row, chunk, random)
        return tries

    def _can_go_on(self, one: _Try) -> bool:
        try:
            self._network.observe(one.moment)
        except UnreachableError:
            one.struck = True
        return not one.struck

    def _follow(self, one: _Try, row: Row, chunk: Array, random: np.random.Generator) -> None:
        network, moment, subgoal = self._network, one.moment, one.moment.subgoal
        moves = chunk[:, :-1] - moment.positions
        aside = random.normal(0, one.noise * np.abs(moves).max(), moves.shape[1])
        chunk[:, :-1] += moves * random.normal(0, 2 * one.noise) + np.outer(
            progress(np.linspace(0, 2, len(chunk))), aside
        )
        label = network.label(moment, row, chunk, np.ones(len(chunk), bool))
        one.rows.append(row | label | {"pictures": one.start.pictures})
        last = len(chunk) - 1 if network.stops_between else min(FOLLOWED_ROWS, len(chunk) - 2)
        ahead = chunk[np.minimum(last + np.arange(COMMITTED_ROWS), len(chunk) - 1)]
        velocities = (
            (ahead[1, :-1] - chunk[last - 1, :-1]) / (2 * ROW_S) * (not network.stops_between)
        )
        excused = one.clearance.depths(one.start.moment.positions)
        one.struck = one.clearance.in_the_way(chunk[1 : last + 1, :-1], excused) is not None
        one.moment = replace(
            moment, positions=ahead[0, :-1], velocities=velocities, committed=ahead
        )
        one.seconds += last * ROW_S
        grip = {FIND_GRASP: -1.0, FIND_PLACE: 1.0}.get(subgoal.skill)
        there = subgoal.reached(network.kinematics.forward(ahead[0, :-1]))
        one.done = (
            there
            and np.abs(velocities).max() < 0.05
            and ahead[0, -1] != -(grip or grip_wanted(subgoal))
        )
        if grip == ahead[0, -1] and not one.done:  # the gripper has worked in the wrong place
            one.seconds = LONGEST_S + ROW_S

    def _reward(self, one: _Try) -> float:
        """For the approach, for touching nothing, and for the step done."""
        forward, goal = self._network.kinematics.forward, one.moment.subgoal.base_from_tool
        first, last = (
            pose_error(forward(it.positions), goal)[0] for it in (one.start.moment, one.moment)
        )
        approach = np.clip(1 - last / (first + 0.01), -1, 1)
        return float(approach - one.struck + one.done - HASTE * one.seconds)


def reinforce(
    run: Run, network: Network, examples: Examples, imitated_s: float
) -> dict[str, object]:
    """Its result is kept only if it scores better, on steps that it did not rehearse."""
    judged = [start for starts in examples.starts[::4] for start in starts][
        : network.preset.rehearsals
    ]
    others = [start for n, starts in enumerate(examples.starts) if n % 4 for start in starts]
    if not (judged and others):
        return {"kept": False}
    rehearsal, weights = Rehearsal(network, examples), copy.deepcopy(trained_weights(network))
    run.say(f"reinforcement: before {(before := rehearsal.judge(judged))}")
    rehearsal.improve(run, others, imitated_s * SHARE / (1 - SHARE))
    after = rehearsal.judge(judged)
    kept = after["reward"] > before["reward"] and after["collided"] <= before["collided"]
    run.say(f"reinforcement: after {after}, so it is {'kept' if kept else 'dropped'}")
    if not kept:
        set_weights(network, weights, run.folder)
    return {"before": before, "after": after, "kept": kept}
