"""One instruction in one simulated scene, from start to score."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphcot_ros.evaluation.graph_scoring import (
    GraphScore,
    pair_nodes,
    score_graphs,
    summarize_graphs,
    true_nodes,
)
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
    graphs: GraphScore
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
            "id_switches": self.graphs.id_switches,
        }


def run_episode(
    session: Session, profile: ArmProfile, scene: Scene, text: str, goal: TrueGoal | None
) -> Episode:
    """Without a `goal`, the episode is scored against the one that the planner chose."""
    graph = session.wait_until_ready()
    start = max(len(session.truth()) - 1, 0)
    first_graph = len(session.graphs) - 1
    outcome = session.execute(text)
    session.wait(HOLD_S + 0.2 if outcome.intent else 0.2)
    history = session.truth()[start:]
    chosen = _chosen_goal(outcome, graph, scene, history[0]) if outcome.intent else None
    home = Kinematics(profile).forward(profile.home)
    result = score(scene, goal or chosen, history, home)
    correct = chosen is not None and goal in (None, chosen)
    graphs = score_graphs(scene, session.graphs[first_graph:], history)
    duration = history[-1].time - history[0].time
    return Episode(scene.seed, text, outcome, correct, result, graphs, duration)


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
        **summarize_graphs([episode.graphs for episode in episodes]),
    }


def _chosen_goal(outcome: Outcome, graph: SceneGraph, scene: Scene, truth: Truth) -> TrueGoal:
    index_of = {node.id: i for i, node in pair_nodes(true_nodes(scene, truth), graph).items()}
    target, destination = index_of.get(outcome.target_id), index_of.get(outcome.destination_id)
    return TrueGoal(outcome.intent, target, outcome.relation, destination)
