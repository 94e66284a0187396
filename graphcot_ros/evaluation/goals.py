"""Whether a goal holds, by simulator truth."""

from collections.abc import Sequence

import numpy as np

from graphcot_ros.core.geometry import Array, invert, pose_error, transform_points
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.scene.graph import USER_FRAME
from graphcot_ros.scene.relations import frame_axes
from graphcot_ros.sim.layout import USER, Scene
from graphcot_ros.sim.truth import ARM, FINGER, ROOM, Truth

NEXT_TO_M = 0.12
POURED_SHARE = 0.8
RETURNED_M = 0.05
HANDLE_OFF_RAD = np.radians(30)


def holds(
    scene: Scene, goal: TrueGoal, truth: Truth, history: Sequence[Truth], home: Array
) -> bool:
    target = goal.target
    if target is None:
        return goal.intent == "home" and pose_error(np.array(truth.tool), home)[0] < 0.01
    partners = {a + b - target for a, b in truth.contacts if target in (a, b)}
    if goal.intent == "pick":
        return partners == {FINGER}
    if goal.intent == "fill":
        return _share_inside(scene, truth, target) >= POURED_SHARE
    if target in touched(truth):
        return False
    if goal.intent in ("deliver", "present"):
        return (
            target in truth.taken
            and not partners
            and (goal.intent == "deliver" or _faced_user(target, history))
        )
    if goal.intent in ("return", "pour"):
        moved = pose_error(np.array(history[0].objects[target]), np.array(truth.objects[target]))
        back = ROOM in partners and moved[0] < RETURNED_M and truth.objects[target][2][2] > 0.9
        if goal.intent == "return":
            return back and target in truth.offered
        return (
            back
            and goal.destination is not None
            and _share_inside(scene, truth, goal.destination) >= POURED_SHARE
        )
    if goal.destination is None:
        return bool(partners) and truth.objects[target][2][3] > -0.1
    if goal.relation in ("on", "inside"):
        return _rests(scene, goal.relation, truth, target, goal.destination) and bool(
            goal.destination in partners or (goal.relation == "inside" and partners - {ROOM})
        )
    left, front = frame_axes(USER_FRAME, USER)
    axis = {"left_of": left, "right_of": -left, "in_front_of": front, "behind": -front}.get(
        goal.relation
    )
    offset = np.subtract(truth.objects[target], truth.objects[goal.destination])[:2, 3]
    aimed = axis is None or offset @ axis > 0.6 * np.hypot(*offset)
    return bool(
        aimed and ROOM in partners and gap(scene, truth, target, goal.destination) < NEXT_TO_M
    )


def gap(scene: Scene, truth: Truth, first: int, second: int) -> float:
    bounds = ((scene.objects[i].model.bounds, truth.objects[i]) for i in (first, second))
    a, b = (box.moved_to(pose @ box.pose) for box, pose in bounds)
    return a.footprint_gap(b)


def touched(truth: Truth) -> set[int]:
    return {b for a, b in truth.contacts if a in (ARM, FINGER) and b >= 0}


def _rests(scene: Scene, relation: str, truth: Truth, upper: int, lower: int) -> bool:
    body, bounds = scene.objects[lower].model.body, scene.objects[upper].model.bounds
    relative = invert(np.array(truth.objects[lower])) @ truth.objects[upper]
    lowest = transform_points(relative, bounds.corners)[:, 2].min()
    over = body.covers(transform_points(relative, bounds.center[None]))[0]
    return bool(
        over and (lowest < body.top - 0.015 if relation == "inside" else lowest > body.center[2])
    )


def _share_inside(scene: Scene, truth: Truth, container: int) -> float:
    beads = transform_points(
        invert(np.array(truth.objects[container])), np.reshape(truth.beads, (-1, 3))
    )
    body = scene.objects[container].model.body
    # Above its floor, so that a bead on the table under a bowl's flare does not count.
    within = (
        (np.hypot(*beads[:, :2].T) < body.size[0] / 2)
        & (beads[:, 2] > 0.008)
        & (beads[:, 2] < body.top)
    )
    return float(within.sum() / max(len(within), 1))


def _faced_user(mug: int, history: Sequence[Truth]) -> bool:
    """As it was held out. A mug's handle is on its x axis."""
    pose = np.array(next(truth for truth in history if mug in truth.offered).objects[mug])
    toward = USER - pose[:2, 3]
    return bool(pose[:2, 0] @ toward > np.cos(HANDLE_OFF_RAD) * np.hypot(*toward))
