"""The geometric policy shows a task in the simulator, with varied grasps and under pushes."""

import contextlib
from dataclasses import replace

import numpy as np

from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.geometry import yaw_of
from graphcot_ros.core.observation import Sight
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.learning.demonstration import Demonstration, Notebook
from graphcot_ros.perception.models import Models
from graphcot_ros.pipeline.lockstep import Lockstep
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.policy.easing import progress
from graphcot_ros.recording.video import FRAME_RATE
from graphcot_ros.scene.graph import GRASP_KINDS, Grasp, SceneGraph
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.scenes import make_scene

VARIED_SHARE = 0.3  # of the tasks, whose grasp is not simply the best
PUSHED_SHARE = 0.2  # of the moves through free space
PUSH_RAD = 0.035  # the spread, for each joint
PUSH_S, RECOVERY_S = 0.3, 0.7


class Demonstrator(Lockstep):
    def __init__(self, parameters: GraphParameters, scene: Scene, models: Models) -> None:
        super().__init__(parameters, scene, models, Listener())
        self.notebook = Notebook()
        self._random = random = np.random.default_rng([scene.seed, 11])
        whim = float(random.random() < VARIED_SHARE)
        self._tastes = {kind: 1 + whim * random.uniform(-0.3, 0.3) for kind in GRASP_KINDS}
        self._whim, self._liked_yaw = whim, random.uniform(0, np.pi)
        self._push = -1, np.inf, np.zeros(1)  # in which sub-goal, when, and how far

    def _share(self, graph: SceneGraph) -> None:
        self.notebook.graph = graph
        nodes = {
            number: replace(node, grasps=tuple(map(self._rescored, node.grasps)))
            for number, node in graph.nodes.items()
            if self._whim
        }
        super()._share(replace(graph, nodes=nodes) if nodes else graph)

    def _rescored(self, grasp: Grasp) -> Grasp:
        liking = 1 + 0.08 * np.cos(2 * (yaw_of(grasp.base_from_tool) - self._liked_yaw))
        return replace(grasp, score=grasp.score * self._tastes[grasp.kind] * liking)

    def _show(self, sight: Sight) -> None:
        self.notebook.sights[0] = sight

    def _command(self, horizon: ActionChunk) -> None:
        subgoal, random = self.subgoal, self._random
        if subgoal.id != self._push[0]:
            pushes = subgoal.transit_height is not None and random.random() < PUSHED_SHARE
            start = horizon.stamp + random.uniform(0.3, 0.9) if pushes else np.inf
            self._push = (
                subgoal.id,
                start,
                random.normal(0, PUSH_RAD, len(self.world.profile.joints)),
            )
        _, start, offset = self._push
        since = horizon.times - start
        share = progress(since / PUSH_S) - progress((since - PUSH_S) / RECOVERY_S)
        actions = horizon.actions + np.outer(share, np.append(offset, 0))
        super()._command(replace(horizon, actions=actions))

    def _tick(self) -> None:
        samples = self._due(1 / FRAME_RATE)
        super()._tick()
        arm, commanded = self.controller.arm, self.controller.commanded
        if samples and arm and commanded:
            self.notebook.subgoal = self.subgoal
            self.notebook.sample(arm, commanded, 0 <= arm.stamp - self._push[1] < PUSH_S)


def demonstrate(parameters: GraphParameters, models: Models) -> Demonstration | str:
    """Only a clean success is worth imitating. Otherwise it says what went wrong."""
    suite, seed = parameters.simulated.scene, parameters.simulated.seed
    scene = make_scene(suite, seed)
    with contextlib.closing(Demonstrator(parameters, scene, models)) as session:
        episode = run_episode(session, session.world.profile, scene, suite_task(suite, scene))
    outcome, score = episode.outcome, episode.score
    if not (score.success and outcome.success):
        return outcome.reply
    if score.collisions or score.wrong_object:
        return "The arm touched what it should not have."
    source, pace = f"{suite}:{seed}", parameters.planner.speed
    return session.notebook.finish(episode.instruction, outcome.goals, source, pace) or "No motion."
