"""Judges an episode from simulator truth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphcot_ros.core.geometry import Array, invert, pose_error
from graphcot_ros.evaluation.goals import NEXT_TO_M, gap, holds, touched
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.pipeline.session import TASK_TIMEOUT_S
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.truth import ARM, FINGER, STRANGER, Truth

HOLD_S = 1.0
LIFTED_M = 0.02
STILL_M = 0.002
IN_THE_WAY_M = 0.03


@dataclass(frozen=True)
class Score:
    success: bool
    steps_done: (
        int  # of `steps`: for each goal touched, lifted, carried over if it is to be, and met
    )
    steps: int
    wrong_object: int
    collisions: int
    limit_violations: int
    driver_faults: int  # messages that a strict driver rejected, and its reflexes
    grasp_error_mm: float | None  # how far the first grasp shifted the object against the gripper
    grasp_error_deg: float | None


def score(scene: Scene, goals: Sequence[TrueGoal], history: list[Truth], home: Array) -> Score:
    """`history` starts at the instruction. With no goals, success is that the arm stood still."""
    start = history[0]
    lifted = {i for truth in history for i in touched(truth) if _rise(start, truth, i) > LIFTED_M}
    asked = {goal.target for goal in goals if goal.target is not None}
    movable = asked | _in_the_way(scene, goals, start)
    deadline = start.time + TASK_TIMEOUT_S * max(len(asked), 1)
    met = [_held_long_enough(scene, goal, history, home, deadline) for goal in goals]
    met = met or [
        max(pose_error(np.array(start.tool), np.array(each.tool))[0] for each in history) < STILL_M
    ]
    steps = list(met)
    for goal in goals:
        if (target := goal.target) is not None:
            steps += [
                any([FINGER, target] in truth.contacts for truth in history),
                target in lifted,
            ]
            if goal.relation and goal.destination is not None and goal.intent == "place":
                aloft = (truth for truth in history if _rise(start, truth, target) > LIFTED_M)
                gaps = (gap(scene, truth, target, goal.destination) for truth in aloft)
                steps.append(
                    any(
                        each < (1e-9 if goal.relation in ("on", "inside") else NEXT_TO_M)
                        for each in gaps
                    )
                )
    # A neighbour may be moved aside, but not take the target's part.
    usurpers = {
        other
        for other in lifted - asked
        for goal in goals
        if goal.intent in ("pick", "place", "deliver", "present")
        and (goal.intent != "place" or goal.destination not in (None, other))
        and goal.relation in ("", "on", "inside")
        and holds(scene, replace(goal, target=other), history[-1], history, home)
    }
    struck = {pair for truth in history for pair in _collisions(truth, goals, movable)}
    return Score(
        all(met),
        sum(steps),
        len(steps),
        len((lifted - movable) | usurpers),
        len(struck - _resting(start)),
        history[-1].limit_violations,
        len(history[-1].driver_faults),
        *_grasp_error(history, goals[0].target if goals else None),
    )


def _held_long_enough(
    scene: Scene, goal: TrueGoal, history: list[Truth], home: Array, deadline: float
) -> bool:
    """The goal holds at the end, came to hold in time, and has for HOLD_S."""
    since = None
    for truth in reversed(history):
        if not holds(scene, goal, truth, history, home):
            break
        since = truth.time
    return since is not None and since <= min(history[-1].time - HOLD_S, deadline)


def _in_the_way(scene: Scene, goals: Sequence[TrueGoal], start: Truth) -> set[int]:
    """What rests on or right beside a target, or on what a target is to be put on."""
    bases = {goal.target for goal in goals} | {g.destination for g in goals if g.relation == "on"}
    return {
        other
        for base in bases
        for other in range(len(scene.objects))
        if base is not None
        and start.objects[other][2][3] > start.objects[base][2][3] - 0.003
        and gap(scene, start, base, other) < IN_THE_WAY_M
    }


def _rise(start: Truth, truth: Truth, index: int) -> float:
    return truth.objects[index][2][3] - start.objects[index][2][3]


def _collisions(truth: Truth, goals: Sequence[TrueGoal], movable: set[int]) -> set[tuple[int, int]]:
    """Contacts of the arm or its load that the task does not need."""
    needed = {
        frozenset((goal.target, goal.destination)) for goal in goals if goal.intent == "place"
    }
    carried = touched(truth) & movable
    return {
        (a, b)
        for a, b in truth.contacts
        if (a in (ARM, FINGER) and not (a == FINGER and b in movable))
        or (a == STRANGER and (b in (ARM, FINGER) or b in carried))
        or (a >= 0 and not carried.isdisjoint((a, b)) and frozenset((a, b)) not in needed)
    }


def _resting(start: Truth) -> set[tuple[int, int]]:
    """Objects that touch before the task begins, as a mug does the box it is taken from."""
    return {(a, b) for a, b in start.contacts if a >= 0}


def _grasp_error(history: list[Truth], target: int | None) -> tuple[float | None, float | None]:
    if target is None:
        return None, None
    before = None
    for truth in history:
        in_tool = invert(np.array(truth.tool)) @ truth.objects[target]
        if target not in touched(truth):
            before = in_tool
        elif before is not None and _rise(history[0], truth, target) > LIFTED_M:
            distance, angle = pose_error(before, in_tool)
            return distance * 1000, float(np.degrees(angle))
    return None, None
