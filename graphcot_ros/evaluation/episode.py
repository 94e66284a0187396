"""One instruction in one simulated scene, from start to score."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from graphcot_ros.evaluation.graph_scoring import (
    GraphScore,
    pair_nodes,
    score_graphs,
    summarize_graphs,
    true_nodes,
)
from graphcot_ros.evaluation.scoring import HOLD_S, Score, score
from graphcot_ros.evaluation.suites import Task, TrueGoal
from graphcot_ros.pipeline.session import Outcome, Session
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.scene.graph import Node
from graphcot_ros.sim.layout import Scene

NOT_FOUND = ("not found in the current scene", "当前场景未找到目标物体")


@dataclass(frozen=True)
class Episode:
    seed: int
    instruction: str
    outcome: Outcome
    reference_correct: bool
    score: Score
    graphs: GraphScore
    duration_s: float
    sightings: list[tuple[Node, Node | None]]  # each true object, and its node at the instruction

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


def run_episode(session: Session, profile: ArmProfile, scene: Scene, task: Task) -> Episode:
    graph = session.wait_until_ready()
    session.wait(0.1)  # so that there is a snapshot of the truth
    start = len(session.truth()) - 1
    first_graph = len(session.graphs) - 1
    true = true_nodes(scene, session.truth()[start])
    paired = pair_nodes(true, graph)
    index_of = {node.id: index for index, node in paired.items()}
    outcome, as_expected = session.execute(task.text), True
    if task.answer:
        offered = {index_of.get(node) for node in outcome.candidates}
        as_expected = outcome.status == "question" and offered >= set(task.candidates)
        outcome = session.execute(task.answer) if as_expected else outcome
    if task.goals == ():
        as_expected = outcome.status == "refused" and any(
            each in outcome.reply for each in NOT_FOUND
        )
    session.wait(HOLD_S + 0.2)
    history = session.truth()[start:]
    chosen = [
        TrueGoal(
            g["skill"],
            index_of.get(g["target_id"]),
            g["relation"],
            index_of.get(g["destination_id"]),
        )
        for g in outcome.goals
    ]
    goals = _lasting(chosen) if task.goals is None else task.goals
    result = score(scene, goals, history, Kinematics(profile).forward(profile.home))
    result = replace(
        result, success=result.success and as_expected and bool(goals or task.goals == ())
    )
    correct = as_expected and {(g.target, g.destination) for g in chosen} == {
        (g.target, g.destination) for g in task.goals or chosen
    }
    graphs = score_graphs(scene, session.graphs[first_graph:], history)
    duration = history[-1].time - history[0].time
    sightings = [(each, paired.get(each.id)) for each in true]
    return Episode(scene.seed, task.text, outcome, correct, result, graphs, duration, sightings)


def summarize(episodes: list[Episode]) -> dict[str, Any]:
    scores = [episode.score for episode in episodes]

    return {
        "episodes": len(episodes),
        "wrong_object": sum(each.wrong_object for each in scores),
        "collisions": sum(each.collisions for each in scores),
        "limit_violations": sum(each.limit_violations for each in scores),
        "driver_faults": sum(each.driver_faults for each in scores),
        **summarize_graphs([episode.graphs for episode in episodes]),
    }


def _lasting(goals: list[TrueGoal]) -> list[TrueGoal]:
    """Those that a later goal does not undo."""
    return [
        goal
        for index, goal in enumerate(goals)
        if goal.intent == "fill" or all(later.target != goal.target for later in goals[index + 1 :])
    ]
