"""Judges an episode from simulator truth."""

from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.geometry import Array, invert, pose_error, transform_points
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.pipeline.session import TASK_TIMEOUT_S
from graphcot_ros.sim.scenes import Scene
from graphcot_ros.sim.truth import ARM, FINGER, ROOM, Truth

HOLD_S = 1.0
LIFTED_M = 0.02
NEXT_TO_M = 0.12


@dataclass(frozen=True)
class Score:
    success: bool
    steps_done: int  # of `steps`: touched, lifted and, for a placing, carried over and placed
    steps: int
    wrong_object: int
    collisions: int
    limit_violations: int
    grasp_error_mm: float | None  # how far the grasp shifted the object against the gripper
    grasp_error_deg: float | None


def score(scene: Scene, goal: TrueGoal | None, history: list[Truth], home: Array) -> Score:
    """`history` starts at the instruction. With no goal, nothing should have been moved."""
    target = goal.target if goal else None
    lifted = {
        index
        for truth in history
        for index in _touched(truth)
        if _rise(history[0], truth, index) > LIFTED_M
    }
    success = bool(goal and _held_long_enough(scene, goal, history, home))
    steps = [success]
    if goal and target is not None:
        steps += [any([FINGER, target] in truth.contacts for truth in history), target in lifted]
        if goal.relation and goal.destination is not None:
            aloft = (truth for truth in history if _rise(history[0], truth, target) > LIFTED_M)
            gaps = (_gap(scene, truth, target, goal.destination) for truth in aloft)
            steps.append(
                any(gap < (NEXT_TO_M if goal.relation == "next_to" else 1e-9) for gap in gaps)
            )
    shift, turn = _grasp_error(history, target)
    return Score(
        success,
        sum(steps),
        len(steps),
        len(lifted - {target}),
        len(
            {pair for truth in history for pair in _collisions(truth, goal)} - _resting(history[0])
        ),
        history[-1].limit_violations,
        shift,
        turn,
    )


def _held_long_enough(scene: Scene, goal: TrueGoal, history: list[Truth], home: Array) -> bool:
    """The goal holds at the end, came to hold in time, and has for HOLD_S."""
    since = None
    for truth in reversed(history):
        if not _holds(scene, goal, truth, home):
            break
        since = truth.time
    return since is not None and since <= min(
        history[-1].time - HOLD_S, history[0].time + TASK_TIMEOUT_S
    )


def _holds(scene: Scene, goal: TrueGoal, truth: Truth, home: Array) -> bool:
    if goal.target is None:
        return goal.intent == "home" and pose_error(np.array(truth.tool), home)[0] < 0.01
    partners = {a + b - goal.target for a, b in truth.contacts if goal.target in (a, b)}
    if goal.intent == "pick":
        return partners == {FINGER}
    if goal.target in _touched(truth):
        return False
    if goal.destination is None:
        return ROOM in partners and truth.objects[goal.target][2][3] > -0.1
    if goal.relation == "next_to":
        return ROOM in partners and _gap(scene, truth, goal.target, goal.destination) < NEXT_TO_M
    body = scene.objects[goal.destination].model.body
    target = scene.objects[goal.target].model.bounds
    relative = invert(np.array(truth.objects[goal.destination])) @ truth.objects[goal.target]
    lowest = transform_points(relative, target.corners)[:, 2].min()
    over = body.covers(transform_points(relative, target.center[None]))[0]
    level = lowest < body.top - 0.015 if goal.relation == "inside" else lowest > body.center[2]
    return bool(over and level and goal.destination in partners)


def _gap(scene: Scene, truth: Truth, first: int, second: int) -> float:
    bounds = ((scene.objects[i].model.bounds, truth.objects[i]) for i in (first, second))
    a, b = (box.moved_to(pose @ box.pose) for box, pose in bounds)
    return a.footprint_gap(b)


def _touched(truth: Truth) -> set[int]:
    return {b for a, b in truth.contacts if a in (ARM, FINGER) and b >= 0}


def _rise(start: Truth, truth: Truth, index: int) -> float:
    return truth.objects[index][2][3] - start.objects[index][2][3]


def _collisions(truth: Truth, goal: TrueGoal | None) -> set[tuple[int, int]]:
    """Contacts of the arm or its load that the task does not need."""
    target, destination = (goal.target, goal.destination) if goal else (None, None)
    carried = target in _touched(truth)
    return {
        (a, b)
        for a, b in truth.contacts
        if (a in (ARM, FINGER) and (a, b) != (FINGER, target))
        or (carried and target in (a, b) and a >= 0 and destination not in (a, b))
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
        if target not in _touched(truth):
            before = in_tool
        elif before is not None and _rise(history[0], truth, target) > LIFTED_M:
            distance, angle = pose_error(before, in_tool)
            return distance * 1000, float(np.degrees(angle))
    return None, None
