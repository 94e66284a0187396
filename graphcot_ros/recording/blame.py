"""Which stage a failure is due to, judged from the recording alone."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array, pose_error
from graphcot_ros.core.obstacles import NO_DEPTH, SCRAP, UNEXPLAINED
from graphcot_ros.recording.history import Step, Turn
from graphcot_ros.robot.kinematics import Kinematics

STAGES = PERCEPTION, REASONING, POLICY, CONTROL = "perception", "reasoning", "policy", "control"
NOBODY = ""
SCORE_FILE, SCORE_VERSION = "score.json", 1
FINGERS_MOVED_M = 0.002
# A stop or a silence names its topic. Any other is the controller's or the arm's.
_SOURCES = {
    topics.STOP: NOBODY,
    topics.HORIZON: POLICY,
    topics.SUBGOAL: REASONING,
    topics.SCENE_GRAPH: PERCEPTION,
    topics.OBSTACLES: PERCEPTION,
    "calibration": PERCEPTION,
}
SILENCES = ("interrupted", "lost", "stopped", "waiting")
_PEOPLE = ("cancelled", "not_taken", "unconfirmed", "left_hand", "dispenser_failed", "busy")
_SEEN_WRONG = {
    "not_found": "the graph has no such object; if it was there, it was missed or misnamed",
    "missed": "the gripper closed where it was sent, and the object was not there",
    "dropped": "the arm followed its commands, and the grasp fitted to the object did not hold",
    "bumped": "the arm met something on a way that the graph showed as free",
    "gone": "the object vanished from the graph",
    "changed": "the object's name or colour changed in the graph",
    "moved": "the object would not stay in one place in the graph",
    "misplaced": "the object was let go where planned, and the graph then showed it elsewhere",
    "too_wide": "the graph has no grasp for the object",
}


@dataclass(frozen=True)
class Blame:
    stage: str  # one of STAGES, or NOBODY
    evidence: str


def blame(turn: Turn, kinematics: Kinematics) -> Blame | None:
    """None if the turn did not fail."""
    if not turn.failed:
        return None
    outcome = turn.outcome
    if turn.abandoned:
        return Blame(REASONING, "the planner fell silent, or was restarted, during the task")
    if turn.running:
        return Blame(NOBODY, "the recording ends before the task does")
    if outcome.cause in SILENCES:
        return _of_source(turn.controller.stop_reason or outcome.reply)
    # Later attempts start from what the first one left behind.
    troubles = [m for _, m in turn.chain if m.kind == "retry" and m.cause != "rechecked"]
    troubles = [each for each in troubles if each.cause not in ("moved", "blocked")] or [outcome]
    if (cause := troubles[0].cause) in _PEOPLE:
        return Blame(NOBODY, outcome.reply)
    given_up = (
        i for i, step in enumerate(turn.steps) if step.trouble and step.trouble.cause == cause
    )
    index = next(given_up, len(turn.steps) - 1)
    steps = turn.steps[: index + 1]
    if stuck := next(filter(_fingers_stuck, steps), None):
        return Blame(
            CONTROL, f"in '{stuck.subgoal.words}' the fingers did not follow their command"
        )
    if steps and cause == "timeout":
        return of_lateness(steps[-1], kinematics)
    if cause in _SEEN_WRONG:
        return Blame(PERCEPTION, _SEEN_WRONG[cause])
    if steps and (hold := steps[-1].hold):
        if not hold.obstacle:
            return _of_source(hold.reason)
        if hold.obstacle not in (UNEXPLAINED, SCRAP, NO_DEPTH):
            return Blame(POLICY, f"its chunks left the free path that it was given: {hold.reason}")
    if cause in ("unexplained", "no_depth"):
        return Blame(PERCEPTION, "the way was blocked by depth that belongs to no object")
    return Blame(REASONING, troubles[0].reply if troubles[0] is outcome else troubles[0].text)


def miss(step: Step, state: Array | None, kinematics: Kinematics) -> tuple[float, float]:
    """How far, in m and rad, the tool is from the step's goal with the joints of `state`."""
    if state is None or len(state) != len(kinematics.profile.joints) + 1 or np.isnan(state).any():
        return np.inf, np.inf
    return pose_error(kinematics.forward(state[:-1]), step.subgoal.base_from_tool)


def verdict(step: Step, kinematics: Kinematics) -> tuple[str, str]:
    """One of done, held, failed and left; and why."""
    distance, _ = miss(step, step.ended_at, kinematics)
    if step.trouble:
        return "failed", step.trouble.text
    if step.hold:
        return "held", step.hold.reason
    # The last state was taken a little before the planner saw the goal reached.
    if distance <= step.subgoal.tolerance_m + 0.002:
        return "done", ""
    return "left", "a newer step took its place"


def write_score(bag: Path, found: Blame | None) -> None:
    """The simulator's word on the last task, which the recording itself cannot know."""
    content = {"version": SCORE_VERSION, "blame": found and asdict(found)}
    (bag / SCORE_FILE).write_text(json.dumps(content, ensure_ascii=False), "utf-8")


def read_score(bag: Path) -> Blame | None:
    path = (bag if bag.is_dir() else bag.parent) / SCORE_FILE
    if not path.is_file():
        return None
    try:
        content = json.loads(path.read_bytes())
        if content["version"] != SCORE_VERSION:
            raise BadInputError(f"{path} has version {content['version']}: upgrade graphcot_ros.")
        return Blame(**content["blame"]) if content.get("blame") else None
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BadInputError(f"Cannot read {path} ({error!r}): move it away.") from None


def _of_source(reason: str) -> Blame:
    return Blame(
        next((stage for name, stage in _SOURCES.items() if name in reason), CONTROL), reason
    )


def _fingers_stuck(step: Step) -> bool:
    if step.began_at is None or step.ended_at is None or step.commanded is None:
        return False
    began, ended, wanted = step.began_at[-1], step.ended_at[-1], step.commanded[-1]
    opening = wanted > ended + 2 * FINGERS_MOVED_M
    asked = step.subgoal.skill == "grasp" or (opening and bool(step.trouble))
    return bool(asked and abs(wanted - began) > 0.01 and abs(ended - began) < FINGERS_MOVED_M)


def of_lateness(step: Step, kinematics: Kinematics) -> Blame:
    subgoal, words = step.subgoal, f"in '{step.subgoal.words}'"
    if step.aimed_at is None:
        return Blame(POLICY, f"{words} no chunk came")
    aimed, ended = (miss(step, state, kinematics) for state in (step.aimed_at, step.ended_at))
    if np.greater(aimed, (subgoal.tolerance_m, subgoal.tolerance_rad)).any():
        off = f"{aimed[0] * 1000:.0f} mm and {np.degrees(aimed[1]):.0f}°"
        return Blame(POLICY, f"{words} the chunks ended {off} from the sub-goal")
    if step.aimed_at[-1] < subgoal.gripper_width - FINGERS_MOVED_M:
        return Blame(POLICY, f"{words} the chunks never opened the gripper")
    return Blame(
        CONTROL,
        f"{words} the chunks reached the sub-goal, and the arm stayed {ended[0] * 1000:.0f} mm off",
    )
