"""Runs the nodes' stages and the simulator in one process: repeatable, and faster than life."""

from dataclasses import replace

from graphcot_ros.calibration.stage import Calibrator
from graphcot_ros.control.motion import KNOT_S, TICK_S
from graphcot_ros.control.stage import Controller
from graphcot_ros.core import topics
from graphcot_ros.core.chunk import ActionChunk
from graphcot_ros.core.errors import GraphCotError, PerceptionError, TransformError
from graphcot_ros.core.observation import RgbdFrame, Sight, Transform
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.core.subgoal import SubGoal
from graphcot_ros.messages.camera import frame_messages
from graphcot_ros.messages.cdr import Entry, text_entry
from graphcot_ros.messages.geometry import tf_message
from graphcot_ros.messages.motion import chunk_message, tracking_message
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.messages.scene import graph_of
from graphcot_ros.perception.lessons import Lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.pipeline.session import TASK_TIMEOUT_S, Listener, Outcome
from graphcot_ros.policy.stage import PolicyStage
from graphcot_ros.reasoning.assembly import assemble
from graphcot_ros.reasoning.dialogue.decision import Decision
from graphcot_ros.reasoning.grounding.memory import Memory
from graphcot_ros.reasoning.stage import STEP_PERIOD_S, Job
from graphcot_ros.recording import layout
from graphcot_ros.recording.journal import JournaledPerception, JournaledPlanner
from graphcot_ros.recording.recorder import Recorder
from graphcot_ros.robot.description import urdf_text
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.driver import Trajectory
from graphcot_ros.sim.layout import Scene
from graphcot_ros.sim.model import TIMESTEP_S
from graphcot_ros.sim.plant import Plant
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.truth import SNAPSHOT_PERIOD_S, Truth
from graphcot_ros.sim.viewer import Viewer
from graphcot_ros.sim.world import JOINT_STATE_PERIOD_S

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
        self._ticks, self.subgoal = 0, SubGoal(0)
        self.reasoning_delay_s = 0.0  # of simulated time, before a first decision comes back
        self.calibrator = Calibrator(parameters.calibration)
        records = bool(parameters.recorder.record_dir)
        self._recorder = Recorder(replace(parameters.recorder, failures_mb=0)) if records else None
        for node in ("calibration", "scene_graph", "planner", "policy", "controller", "simulator"):
            self._record(layout.configuration_entry(node, getattr(parameters, node)))
        self.perception = JournaledPerception(
            parameters.scene_graph, lessons, records, batched=True
        )
        parts = assemble(
            parameters.planner, models.meaning, memory or Memory(None), self.perception.pictures
        )
        self.planner = JournaledPlanner(parameters.planner, *parts, active=records)
        self.policy = PolicyStage(parameters.policy)
        self.controller = Controller(parameters.controller)
        self.plant = Plant(parameters.simulated, scene)
        self.world = self.plant.world
        self._record(text_entry(topics.ROBOT_DESCRIPTION, urdf_text(self.world.profile)))
        self._hear_tf(topics.TF_STATIC, self.world.static_transforms)
        self._mountings_heard = 0
        self.calibrator.mounting.hear(self.world.static_transforms)
        self.graphs: list[SceneGraph] = []
        self.graph: SceneGraph | None = None
        self._parameters, self._models, self._listener = parameters, models, listener
        self._camera_period = 1 / parameters.simulated.camera_hz
        self._renderer = RgbdRenderer(self.world.model, scene)
        self._viewer = Viewer(self.world) if parameters.simulated.viewer else None
        self._truth: list[Truth] = []
        self._perception_problem = ""

    @property
    def now(self) -> float:
        return self._ticks * TICK_S

    def wait_until_ready(self) -> SceneGraph:
        """As a user would, it asks for the calibration check where that is required."""
        while self.graph is None or self.planner.inputs.waiting_for(self.now, calibrated=False):
            if self.now > READY_TIMEOUT_S:
                cause = self._perception_problem or self.planner.inputs.waiting_for(self.now)
                raise GraphCotError(f"The stages did not become ready: {cause}.")
            self.wait(STEP_PERIOD_S)
        if not (self.calibrator.status.valid or self.check_calibration()):
            raise GraphCotError(f"The stages did not become ready: {self.calibrator.outcome}.")
        return self.graph

    def check_calibration(self) -> bool:
        calibrator = self.calibrator
        if cause := calibrator.start_check():
            raise GraphCotError(f"The check cannot start: {cause}.")
        while calibrator.status.checking:
            self.wait(STEP_PERIOD_S)
        self.wait(1)
        return bool(calibrator.verdict and not calibrator.verdict.cause)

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
        if self._recorder:
            self._pass_journals(self._recorder)
            self._recorder.close()
        if self._viewer:
            self._viewer.close()

    def _settle(self, turn: Decision | Job) -> Decision:
        while callable(turn):
            turn = self.planner.commit(turn(), self.now)
        return turn

    def _serve_planner(self) -> None:
        planner, visit = self.planner, self.calibrator.visit
        if job := planner.take_job():
            self._settle(job)
        situation = planner.inputs.situation
        if situation and (request := situation.dispensing):
            if not request.sent:
                request.sent, request.failure = True, self.world.dispenser.start()
            request.done = not self.world.dispenser.is_running
        if visit and not visit.sent:
            visit.sent, self._visit = True, planner.visit(visit.pose, self.now)
        if visit and self._visit.success is not None:
            visit.done, visit.skipped = True, self._visit.skipped
            visit.failure = "" if self._visit.success else self._visit.reply

    def _due(self, period: float) -> bool:
        return self._ticks % round(period / TICK_S) == 0

    def _tick(self) -> None:
        world, controller, now = self.world, self.controller, self.now
        if self._due(JOINT_STATE_PERIOD_S):
            self.policy.arm = arm = world.arm_state()
            controller.on_driver(self.plant.fault)
            controller.on_arm_state(arm, now)
            self.planner.inputs.on_arm_state(arm, now)
            if self._recorder and controller.commanded:
                self._recorder.on_arm_state(arm, now)
                self._record(Entry.of(topics.TRACKING, tracking_message(controller.commanded, arm)))
            if self._parameters.planner.wrench_topic:
                self.planner.inputs.on_force(-world.exerted_force(), now)
        self._look()
        if self._due(STEP_PERIOD_S):
            self._serve_planner()
            controller.on_calibration(self.calibrator.status, now)
            self.planner.inputs.on_controller(controller.status(now), now)
            self.subgoal = subgoal = self.planner.step(now)
            self.policy.on_subgoal(subgoal)
            controller.on_subgoal(subgoal, now)
            self.perception.held = subgoal.held
            self._report()
        if self._due(self.policy.period) and (output := self.policy.step()):
            self._command(output[1])
            if self._recorder:
                self._record(*(Entry.of(topics.CHUNK, chunk_message(each)) for each in output[0]))
                self._record(Entry.of(layout.HORIZON, chunk_message(output[1])))
        if self._recorder and self._due(STEP_PERIOD_S):
            self._pass_journals(self._recorder)
        if self._due(KNOT_S):
            self._drive()
        if self.plant.streams and (command := controller.tick(now)) is not None:
            self.plant.driver.on_positions(command)
        if self._due(TIMESTEP_S):
            self.plant.step(witnessed=True)
        if self._due(SNAPSHOT_PERIOD_S):
            self._truth.append(self.plant.snapshot())
            if self._viewer:
                self._viewer.show()
        self._ticks += 1

    def _drive(self) -> None:
        controller = self.controller
        proposal = controller.propose(self.now)
        if (
            proposal
            and (motion := controller.commit(proposal, self.now))
            and not self.plant.streams
        ):
            joints = controller.profile.joints
            self.plant.driver.on_trajectory(
                Trajectory(motion.start * TICK_S, joints, motion.offsets, motion.knots)
            )
        if controller.gripper_width is not None:
            self.world.command_gripper(controller.gripper_width, controller.grip_force_n)

    def _look(self) -> None:
        world, on_frame = self.world, self._listener.on_frame
        perceive = self._due(1 / self._parameters.scene_graph.rate_hz)
        if not perceive and not (on_frame and self._due(self._camera_period)):
            return
        frame = self._renderer.render(world.time, world.configuration())
        if perceive:
            self._perceive(frame)
        if on_frame:
            on_frame(frame.stamp, frame.color, self.graph)

    def _perceive(self, frame: RgbdFrame) -> None:
        links, mounting = self.world.link_transforms(), self.calibrator.mounting
        mounting.hear(links)
        try:
            self.calibrator.on_frame(frame)
            self._hear_tf(topics.TF, links)
            self._hear_tf(topics.TF_STATIC, mounting.published[self._mountings_heard :])
            self._mountings_heard = len(mounting.published)
            camera = CameraFeed(self._parameters.simulated.cameras, self._parameters.scene_graph)
            messages = frame_messages(frame) if self._recorder else ()
            sources = list(map(Entry.of, camera.topics, messages))
            jobs = self.perception.process_from(camera.namespace, frame, sources)
            self._models.run_to_end(self.perception, jobs)
            self._show(self.perception.transforms.sight(self.world.profile.base_frame, frame))
        except (PerceptionError, TransformError) as error:
            self._perception_problem = str(error)
            return
        self.graph = self.perception.graph()
        if entry := self.perception.graph_entry:  # to the last digit what a replay will give
            self.graph = graph_of(entry.message)
        if self.graph:
            self._share(self.graph)

    def _share(self, graph: SceneGraph) -> None:
        self.planner.inputs.on_graph(graph, self.now)
        self.controller.on_obstacles(graph.obstacles, self.now)
        self.graphs.append(graph)

    def _show(self, sight: Sight) -> None:
        self.policy.on_sight(0, sight)

    def _command(self, horizon: ActionChunk) -> None:
        self.controller.on_horizon(horizon, self.now)

    def _hear_tf(self, topic: str, transforms: list[Transform]) -> None:
        if transforms:
            self.perception.hear_tf(Entry.of(topic, tf_message(transforms)))

    def _record(self, *entries: Entry) -> None:
        for entry in entries:
            if self._recorder:
                self._recorder.add(entry, self.now)

    def _pass_journals(self, recorder: Recorder) -> None:
        self._record(*self.perception.journal.take(), *self.planner.journal.take())
        recorder.step(self.now)

    def _report(self) -> None:
        for step in self.planner.take_chain():
            self._listener.on_step(step)
