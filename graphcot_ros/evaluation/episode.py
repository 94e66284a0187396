"""One instruction in one simulated scene, from start to score."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphcot_ros.core.subgoal import NO_NODE
from graphcot_ros.evaluation.scoring import HOLD_S, Score, score
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.pipeline.session import Outcome, Session
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.scenes import Scene
from graphcot_ros.sim.truth import Truth


@dataclass(frozen=True)
class Episode:
    seed: int
    instruction: str
    outcome: Outcome
    reference_correct: bool
    score: Score
    duration_s: float

    def as_dict(self) -> dict[str, Any]:
        return {
            "seed": self.seed,
            "instruction": self.instruction,
            "status": self.outcome.status,
            "reply": self.outcome.reply,
            "reference_correct": self.reference_correct,
            "duration_s": round(self.duration_s, 2),
            **asdict(self.score),
        }


def run_episode(
    session: Session, profile: ArmProfile, scene: Scene, text: str, goal: TrueGoal | None
) -> Episode:
    """Without a `goal`, the episode is scored against the one that the planner chose."""
    graph = session.wait_until_ready()
    start = max(len(session.truth()) - 1, 0)
    outcome = session.execute(text)
    session.wait(HOLD_S + 0.2 if outcome.intent else 0.2)
    history = session.truth()[start:]
    chosen = _chosen_goal(outcome, graph, scene, history[0]) if outcome.intent else None
    home = Kinematics(profile).forward(profile.home)
    result = score(scene, goal or chosen, history, home)
    correct = chosen is not None and goal in (None, chosen)
    return Episode(scene.seed, text, outcome, correct, result, history[-1].time - history[0].time)


def summarize(episodes: list[Episode]) -> dict[str, Any]:
    scores = [episode.score for episode in episodes]

    def mean(values: list[float | None]) -> float | None:
        known = [value for value in values if value is not None]
        return round(float(np.mean(known)), 4) if known else None

    return {
        "episodes": len(episodes),
        "task_success": mean([each.success for each in scores]),
        "step_success": mean([each.steps_done / each.steps for each in scores]),
        "reference_accuracy": mean([episode.reference_correct for episode in episodes]),
        "grasp_error_mm": mean([each.grasp_error_mm for each in scores]),
        "grasp_error_deg": mean([each.grasp_error_deg for each in scores]),
        "wrong_object": sum(each.wrong_object for each in scores),
        "collisions": sum(each.collisions for each in scores),
        "limit_violations": sum(each.limit_violations for each in scores),
    }


def _chosen_goal(outcome: Outcome, graph: SceneGraph, scene: Scene, truth: Truth) -> TrueGoal:
    things = zip(scene.objects, truth.objects, strict=True)
    centers = np.array([(pose @ thing.model.bounds.pose)[:3, 3] for thing, pose in things])

    def nearest(node_id: int) -> int | None:
        if node_id == NO_NODE or node_id not in graph.nodes:
            return None
        return int(np.linalg.norm(centers - graph.nodes[node_id].box.center, axis=1).argmin())

    target, destination = nearest(outcome.target_id), nearest(outcome.destination_id)
    return TrueGoal(outcome.intent, target, outcome.relation, destination)
