"""Blames a failed episode on a stage, with simulator truth beside its recording."""

from pathlib import Path

import numpy as np

from graphcot_ros.evaluation.episode import Episode
from graphcot_ros.recording.blame import (
    NOBODY,
    PERCEPTION,
    REASONING,
    SILENCES,
    Blame,
    blame,
    of_lateness,
)
from graphcot_ros.recording.history import History
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.robot.kinematics import Kinematics
from graphcot_ros.robot.profile import ArmProfile
from graphcot_ros.scene.vocabulary import LANGUAGES, load_vocabulary
from graphcot_ros.sim.layout import Scene

MISPLACED_M = 0.015
STUCK_S = 10.0


def blame_episode(episode: Episode, scene: Scene, bag: Path, profile: ArmProfile) -> Blame | None:
    """None if it succeeded."""
    if episode.score.success:
        return None
    history, kinematics, misseen = History(), Kinematics(profile), _misseen(episode, scene)
    for time, entry in read_bag(bag):
        history.take(time, entry)
    turn = history.turns[-1] if history.turns else None
    recorded = blame(turn, kinematics) if turn else None
    stopped = turn and turn.outcome and turn.outcome.cause in SILENCES
    if not (episode.reference_correct or (stopped and not episode.outcome.goals)):
        return misseen or Blame(REASONING, f"the graph was right, and: {episode.outcome.reply}")
    if turn and recorded and recorded.stage == NOBODY and turn.outcome.cause == "cancelled":
        # Nobody is there to cancel: the episode has run out of time.
        slowest = max(turn.steps, key=lambda step: step.end - step.start, default=None)
        if slowest and slowest.end - slowest.start > STUCK_S:
            return of_lateness(slowest, kinematics)
        return Blame(REASONING, "its steps were each done in time, and were too many")
    if recorded is None and episode.outcome.success:
        return Blame(PERCEPTION, "the graph showed the goal as met, and in the simulator it is not")
    if recorded and recorded.stage == REASONING:
        return misseen or recorded
    return recorded


def _misseen(episode: Episode, scene: Scene) -> Blame | None:
    """What the graph had wrong about the objects that the instruction speaks of."""
    vocabulary, text = load_vocabulary(), episode.instruction.lower()

    def nouns(label: str) -> set[str]:
        return {vocabulary.noun(label, language) for language in LANGUAGES}

    for true, seen in episode.sightings:
        thing = scene.objects[true.id]
        words, name = (
            nouns(thing.kind) | (nouns(seen.label) if seen else set()),
            f"the {thing.color} {thing.kind}",
        )
        if not any(word and word in text for word in words):
            continue
        if seen is None:
            return Blame(PERCEPTION, f"{name} is not in the graph")
        colored = any(vocabulary.color(thing.color, each) in text for each in LANGUAGES)
        if nouns(seen.label).isdisjoint(nouns(thing.kind)) or (
            colored and seen.color != thing.color
        ):
            return Blame(PERCEPTION, f"{name} is in the graph as {seen.caption}")
        if (off := np.linalg.norm(seen.box.center - true.box.center)) > MISPLACED_M:
            return Blame(PERCEPTION, f"{name} is {off * 1000:.0f} mm off in the graph")
    return None
