"""Runs the nodes' stages and the simulator in one process: repeatable, and faster than life."""

from graphcot_ros.calibration.stage import load_camera_transform
from graphcot_ros.control.interpolator import TICK_S
from graphcot_ros.control.stage import Controller
from graphcot_ros.core.errors import GraphCotError, PerceptionError, TransformError
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.pipeline.session import TASK_TIMEOUT_S, Listener, Outcome
from graphcot_ros.policy.stage import PolicyStage
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.dialogue.decision import Decision
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.stage import STEP_PERIOD_S, Job, Planner
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import TIMESTEP_S
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.truth import SNAPSHOT_PERIOD_S, Truth, Witness
from graphcot_ros.sim.viewer import Viewer
from graphcot_ros.sim.world import JOINT_STATE_PERIOD_S, World

READY_TIMEOUT_S = 5.0


class Lockstep:
    def __init__(
        self,
        parameters: GraphParameters,
        scene: Scene,
        models: Models,
        listener: Listener,
        lessons: Lessons | None = None,
        memory: Memory | None = None,
    ) -> None:
        """Without `lessons` and `memory`, nothing is read from the user's files or kept in them."""
        self.reasoning_delay_s = 0.0  # of simulated time, before a first decision comes back
        self.perception = Perception(parameters.scene_graph, lessons)
        parts = assemble(
            parameters.planner, models.meaning, memory or Memory(None), self.perception.pictures
        )
        self.planner = Planner(parameters.planner, *parts)
        self.policy = PolicyStage(parameters.policy)
        self.controller = Controller(parameters.controller)
        camera, calibration = load_camera_transform(parameters.calibration)
        self.controller.on_calibration(calibration)
        self.world = World(self.controller.profile, scene)
        self.perception.transforms.add([camera, *self.world.static_transforms])
        self.graphs: list[SceneGraph] = []
        self.graph: SceneGraph | None = None
        self._parameters, self._models, self._listener = parameters, models, listener
        self._renderer = RgbdRenderer(self.world.model, scene.seed)
        self._viewer = Viewer(self.world) if parameters.simulator.viewer else None
        self._witness = Witness(self.world)
        self._truth: list[Truth] = []
        self._ticks = 0
        self._perception_problem = ""

    @property
    def now(self) -> float:
        return self._ticks * TICK_S

    def wait_until_ready(self) -> SceneGraph:
        while self.graph is None or self.planner.inputs.waiting_for(self.now):
            if self.now > READY_TIMEOUT_S:
                cause = self._perception_problem or self.planner.inputs.waiting_for(self.now)
                raise GraphCotError(f"The stages did not become ready: {cause}.")
            self.wait(STEP_PERIOD_S)
        return self.graph

    def instruct(self, text: str) -> Decision:
        turn = self.planner.hear(text, self.now)
        if callable(turn):
            thought = turn()
            self.wait(self.reasoning_delay_s)
            turn = self.planner.commit(thought, self.now)
        return self._settle(turn)

    def execute(self, text: str) -> Outcome:
        decision, start = self.instruct(text), self.now
        task = self.planner.task if decision.goals else None
        while (
            task
            and self.planner.busy
            and self.now < start + TASK_TIMEOUT_S * len(task.decision.goals)
        ):
            self.wait(STEP_PERIOD_S)
        if task:
            self.planner.cancel()
        self._report()
        return Outcome(**(task.outcome if task else decision.outcome))

    def wait(self, seconds: float) -> None:
        for _ in range(round(seconds / TICK_S)):
            self._tick()

    def truth(self) -> list[Truth]:
        return self._truth

    def close(self) -> None:
        self._renderer.close()
        if self._viewer:
            self._viewer.close()

    def _settle(self, turn: Decision | Job) -> Decision:
        while callable(turn):
            turn = self.planner.commit(turn(), self.now)
        return turn

    def _serve_planner(self) -> None:
        if job := self.planner.take_job():
            self._settle(job)
        situation = self.planner.inputs.situation
        if situation and (request := situation.dispensing):
            if not request.sent:
                request.sent, request.failure = True, self.world.dispenser.start()
            request.done = not self.world.dispenser.is_running

    def _due(self, period: float) -> bool:
        return self._ticks % round(period / TICK_S) == 0

    def _tick(self) -> None:
        world, controller, now = self.world, self.controller, self.now
        if self._due(JOINT_STATE_PERIOD_S):
            self.policy.arm = arm = world.arm_state()
            controller.on_arm_state(arm, now)
            self.planner.inputs.on_arm_state(arm, now)
            self.planner.inputs.on_force(-world.exerted_force(), now)
        self._look()
        if self._due(STEP_PERIOD_S):
            self._serve_planner()
            self.planner.inputs.on_controller(controller.status(now), now)
            subgoal = self.planner.step(now)
            self.policy.on_subgoal(subgoal, now)
            self.perception.held = subgoal.held
            self._report()
        if self._due(self.policy.period) and (output := self.policy.step(now)):
            controller.on_horizon(output[1], now)
            if controller.gripper_width is not None:
                world.command_gripper(controller.gripper_width, controller.grip_force_n)
        if command := controller.tick(now):
            self._witness.commands.add(command)
            world.command_arm(command)
        if self._due(TIMESTEP_S):
            world.step()
            self._witness.watch()
        if self._due(SNAPSHOT_PERIOD_S):
            self._truth.append(self._witness.snapshot())
            if self._viewer:
                self._viewer.show()
        self._ticks += 1

    def _look(self) -> None:
        world, on_frame = self.world, self._listener.on_frame
        perceive = self._due(1 / self._parameters.scene_graph.rate_hz)
        if not perceive and not (on_frame and self._due(1 / self._parameters.simulator.camera_hz)):
            return
        frame = self._renderer.render(world.time, world.data.qpos)
        if perceive:
            self.perception.transforms.add(world.link_transforms())
            try:
                self._models.run_to_end(self.perception, self.perception.process(frame))
            except (PerceptionError, TransformError) as error:
                self._perception_problem = str(error)
            else:
                self.graph = self.perception.graph()
                if self.graph:
                    self.planner.inputs.on_graph(self.graph, self.now)
                    self.graphs.append(self.graph)
        if on_frame:
            on_frame(frame.stamp, frame.color, self.graph)

    def _report(self) -> None:
        for step in self.planner.take_chain():
            self._listener.on_step(step)
