"""The parameters of every node. The launch file imports this, so it stays light."""

from dataclasses import dataclass

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.settings import setting

LEARNED_POLICIES = ("action_query", "diffusion", "rt2", "ghost")
POLICIES = ("geometric", *LEARNED_POLICIES, "lerobot")
TASK_SUITES = ("relations", "ambiguous", "absent", "multi_step", "handover", "disturbed", "pour")
# Demonstrations come from `seen`, which never asks for what the others do.
LEARNING_SUITES = ("seen", "new_pair", "new_instance", "new_category", "symbols")
SCENES = (
    "demo",
    "basic",
    "pick",
    "nested",
    "ten",
    "clutter",
    "intrusion",
    *TASK_SUITES,
    *LEARNING_SUITES,
)
GAZEBO_SCENES = tuple(s for s in SCENES if s not in ("intrusion", "handover", "disturbed", "pour"))
SPOUT_FRAME = "dispenser_spout"
SEED_BOUNDS = (0, 2**31 - 1)
SIMULATION_DOMAIN = 87
GRIP_FORCE_BOUNDS_N = (5, 70)
SPEED_BOUNDS = (0.2, 1)
GRIPPER_KINDS = ("gripper_command", "parallel", "franka")
OUTPUTS = ("stream", "trajectory")
SAM_MODEL = "facebook/sam2.1-hiera-tiny"
SIGLIP_MODEL = "google/siglip2-base-patch16-224"


@dataclass(frozen=True)
class ArmParameters:
    robot: str = setting("fr3", "A profile in `config/robots`, or a YAML file of your own.")


@dataclass(frozen=True)
class CameraParameters(ArmParameters):
    cameras: str = setting(topics.CAMERA, "The cameras' namespaces, with commas between.")
    color_topic: str = setting(
        topics.COLOR, "In each namespace; JPEG or PNG if it ends in `/compressed`."
    )
    depth_topic: str = setting(topics.DEPTH, "In each namespace, aligned to the colour.")
    info_topic: str = setting(topics.CAMERA_INFO, "In each namespace.")
    cloud_topic: str = setting("", "A `PointCloud2` that stands in for the depth image.")
    depth_scale: float = setting(0.001, "Metres per unit of a 16UC1 depth image.", (1e-6, 1))
    odometry_frame: str = setting("odom", "If TF has it above the base, the base may move.")


@dataclass(frozen=True)
class JointParameters(ArmParameters):
    joint_topics: str = setting(topics.JOINT_STATES, "Of arm and gripper, with commas between.")


@dataclass(frozen=True)
class DriverParameters(JointParameters):
    output: str = setting(
        "stream", "Short trajectories that end at rest, or positions at 1 kHz.", choices=OUTPUTS
    )
    trajectory_topic: str = setting(topics.ARM_TRAJECTORY, "Of a trajectory controller.")
    commands_topic: str = setting(topics.ARM_COMMANDS, "Of a forward position controller.")
    gripper_kind: str = setting("gripper_command", "Which action it takes.", choices=GRIPPER_KINDS)
    gripper_action: str = setting(topics.GRIPPER_ACTION, "The gripper's action.")
    franka_state_topic: str = setting(
        "", "A `FrankaRobotState`, which names reflexes and user stops."
    )


@dataclass(frozen=True)
class CalibrationParameters(CameraParameters):
    file: str = setting("", "Hand-eye calibration of the first camera, in easy_handeye2's format.")
    require_check: bool = setting(False, "No task runs until the check has passed.")
    marker: str = setting("ball", "What the check looks for.", choices=("ball", "charuco"))
    ball_hue_deg: float = setting(28.0, "The ball's hue; 28 is orange, 120 green.", (0, 360))
    square_m: float = setting(0.03, "The side of a ChArUco square, as printed.", (0.005, 0.2))
    table_height_m: float = setting(0.0, "Of the table's top, in the base frame.", (-2, 2))


@dataclass(frozen=True)
class SceneGraphParameters(CameraParameters):
    model: str = setting(SIGLIP_MODEL, "SigLIP 2 model: a Hugging Face name or a folder.")
    adapter: str = setting("", "A folder that `graphcot train perception` wrote.")
    mask_model: str = setting(SAM_MODEL, "SAM 2.1 model, for objects that geometry cannot part.")
    detector_model: str = setting("", "A Grounding DINO model; if set, it finds the objects first.")
    keep_out: str = setting(
        "", "Boxes, each as x y z x y z of two corners, with semicolons between."
    )
    objects_file: str = setting(
        "", "Where taught objects are kept; by default in the user's data folder."
    )
    arm_optional: bool = setting(False, "Go on without the arm if TF lacks it, as a bag's may.")
    rate_hz: float = setting(5.0, "Most frames turned into a graph per second.", (4, 30))
    workspace_radius_m: float = setting(1.0, "Things farther from the base are ignored.", (0.3, 3))
    user_x_m: float = setting(1.2, "Where the speaker stands, in the base frame.", (-10, 10))
    user_y_m: float = setting(0.0, "Where the speaker stands, in the base frame.", (-10, 10))
    user_frame: str = setting("user", "If TF has this frame, the speaker stands there instead.")
    spout_frame: str = setting(SPOUT_FRAME, "If TF has it, a dispenser's outlet; x points out.")


@dataclass(frozen=True)
class PlannerParameters(JointParameters):
    speed: float = setting(1.0, "Share of full speed that no step exceeds.", SPEED_BOUNDS)
    confirm: bool = setting(False, "Show each task and grasp in RViz, and wait for a yes.")
    blocked_wait_s: float = setting(8.0, "How long to wait for a blocked way to clear.", (1, 120))
    dry_run: bool = setting(False, "Reason about instructions, but start no task and need no arm.")
    attempts: int = setting(3, "Tries at a task before it fails.", (1, 10))
    cruise: bool = setting(True, "Head for the task, slowly and high, while slow reasoning runs.")
    language_model: str = setting(
        "", "A chat model to interpret with, in place of the built-in one."
    )
    language_url: str = setting("", "An OpenAI-compatible server that runs `language_model`.")
    language_sees: bool = setting(False, "The model takes pictures, and is shown each object.")
    language_timeout_s: float = setting(20.0, "A slower model gets a refusal.", (0.1, 300))
    language_trusted: bool = setting(False, "Act on the model's reading alone, without asking.")
    memory_file: str = setting(
        "", 'Where "my usual cup" is kept; by default in the user\'s data folder.'
    )
    skill_files: str = setting("", "Python files with skills of your own, with commas between.")
    wrench_topic: str = setting(topics.WRENCH, "The force that the tool exerts, in the base frame.")
    pull_force_n: float = setting(4.0, "A pull that ends a hand-over.", (1, 30))
    handover_wait_s: float = setting(10.0, "After this, what nobody takes goes back.", (2, 120))
    follow_s: float = setting(30.0, 'How long "follow" goes on, unless stopped.', (1, 3600))
    dispense_service: str = setting(
        topics.DISPENSE, "A `Trigger` that pours one cup, and then returns."
    )
    graph_timeout_s: float = setting(3.0, "A task fails on an older scene graph.", (0.5, 30))
    policy_leads: bool = setting(
        False, "The policy finds grasp and place; set from its checkpoint."
    )
    policy_skills: str = setting("", "The only skills that the policy knows; set likewise.")


@dataclass(frozen=True)
class PolicyParameters(JointParameters, CameraParameters):
    policy: str = setting("geometric", "What turns a sub-goal into chunks.", choices=POLICIES)
    checkpoint: str = setting("", "A trained policy's folder; by default the one that is shipped.")
    speed: float = setting(1.0, "Share of full speed at which a trained policy runs.", SPEED_BOUNDS)
    ensembling: bool = setting(True, "Average the chunks; otherwise follow the newest alone.")
    blind: bool = setting(False, "Blank a trained policy's images, to see what it takes from them.")
    oracle: bool = setting(False, "ghost goes to the planner's pose, and not to its high level's.")
    plans: bool = setting(False, 'rt2 writes a "Plan:" line before each action.')
    lerobot_python: str = setting("python3", "The Python that has LeRobot, for `policy:=lerobot`.")
    lerobot_hz: float = setting(
        10.0, "The frame rate that its checkpoint was trained at.", (2, 100)
    )
    rate_hz: float = setting(20.0, "Chunks per second.", (10, 20))
    chunk_steps: int = setting(25, "Steps in a chunk, one period apart.", (12, 100))
    ensemble_decay: float = setting(0.01, "m in ACT's weights exp(-m i).", (-1, 1))
    tool_speed_m_s: float = setting(0.45, "Peak speed of the gripper.", (0.1, 1))
    delay_s: float = setting(0.0, "Holds each chunk back, to rehearse a slow policy.", (0, 2))
    delay_jitter_s: float = setting(0.0, "Up to this much longer, which reorders them.", (0, 1))
    dropped_share: float = setting(0.0, "Of the chunks, to rehearse a lossy link.", (0, 1))


@dataclass(frozen=True)
class ControllerParameters(DriverParameters):
    speed: float = setting(1.0, "Share of full joint speed that no policy exceeds.", SPEED_BOUNDS)
    steady_clock: bool = setting(True, "The arm's clock keeps real time, as Gazebo's may not.")
    obstacle_timeout_s: float = setting(0.33, "Older obstacles brake the arm.", (0.1, 1))
    watchdog_s: float = setting(0.5, "Silence during motion that stops the arm.", (0.3, 2))
    tracking_error_rad: float = setting(0.15, "Joint error that stops the arm.", (0.02, 1))
    grip_force_n: float = setting(30.0, "Force with which the gripper closes.", GRIP_FORCE_BOUNDS_N)


@dataclass(frozen=True)
class SimulatorParameters(DriverParameters):
    strict: bool = setting(False, "Stand in for the real driver, with its gains and its faults.")
    cameras: str = setting(topics.CAMERA, "The simulated camera's namespace.")
    wrench_topic: str = setting(topics.WRENCH, "The force that the tool exerts, in the base frame.")
    scene: str = setting("demo", "Which kind of seeded scene.", choices=SCENES)
    seed: int = setting(0, "Decides objects, light and camera pose.", SEED_BOUNDS)
    viewer: bool = setting(False, "Open the MuJoCo viewer.")
    camera_hz: float = setting(10.0, "Frames per second.", (2, 30))
    truth_file: str = setting("", "File that receives the true state, for the scorer only.")


@dataclass(frozen=True)
class RecorderParameters(JointParameters):
    record_dir: str = setting("", "A new folder, for a bag of the whole run.")
    record_unasked: bool = setting(
        False, "That bag may be pruned as a failure, as those of `eval`."
    )
    failures_dir: str = setting(
        "", "Where failures are kept; by default in the user's data folder."
    )
    failures_mb: int = setting(2000, "The most that they take up; 0 keeps none.", (0, 10**6))
    simulated: bool = setting(False, "Keep failures apart from those of a real arm.")


@dataclass(frozen=True)
class PlayerParameters(ArmParameters):
    bag: str = setting("", "A rosbag2 folder, or its .mcap or .db3 file.")
    file: str = setting("", "A hand-eye calibration, in place of the camera's pose in the bag.")
    color_topic: str = setting("", "In the bag; by default it is looked for.")
    depth_topic: str = setting("", "In the bag; by default it is looked for.")
    info_topic: str = setting("", "In the bag; by default it is looked for.")
    depth_scale: float = setting(0.001, "Metres per unit of its 16UC1 depth.", (1e-6, 1))
    loop: bool = setting(True, "Start again at the end.")


@dataclass(frozen=True)
class GraphParameters:
    """One field per node, under the node's name; and the backend, which decides which run."""

    calibration: CalibrationParameters = CalibrationParameters()
    scene_graph: SceneGraphParameters = SceneGraphParameters()
    planner: PlannerParameters = PlannerParameters()
    policy: PolicyParameters = PolicyParameters()
    controller: ControllerParameters = ControllerParameters()
    recorder: RecorderParameters = RecorderParameters()
    player: PlayerParameters = PlayerParameters()
    simulator: SimulatorParameters | None = None  # None with a real arm or a bag
    backend: str = "mujoco"

    @property
    def simulated(self) -> SimulatorParameters:
        if self.simulator is None:
            raise BadInputError(
                "This needs a simulator: for a real arm, use `graphcot up backend:=real`."
            )
        return self.simulator
