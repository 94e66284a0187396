"""The names on the ROS graph. Stages use them to say what they are waiting for."""

CAMERA = "/camera"
# Within a camera's namespace.
COLOR = "color/image_raw"
DEPTH = "aligned_depth_to_color/image_raw"
CAMERA_INFO = "aligned_depth_to_color/camera_info"

TF, TF_STATIC, CLOCK = "/tf", "/tf_static", "/clock"
JOINT_STATES = "/joint_states"
ROBOT_DESCRIPTION = "/robot_description"
ARM_TRAJECTORY = "/arm_controller/joint_trajectory"
ARM_COMMANDS = "/arm_controller/commands"
GRIPPER_ACTION = "/gripper_controller/gripper_cmd"

GAZEBO_JOINTS = "/gazebo/joint_states"
GAZEBO_ARM = "/gazebo/arm_trajectory"
GAZEBO_FINGERS = "/gazebo/finger_trajectory"

WRENCH = "/franka_robot_state_broadcaster/external_wrench_in_base_frame"
DISPENSE = "/dispenser/dispense"

POINTING = "/graphcot/pointing"
PICTURES = "/graphcot/pictures"
CALIBRATION = "/graphcot/calibration_status"
SCENE_GRAPH = "/graphcot/scene_graph"
OBSTACLES = "/graphcot/obstacles"
MARKERS = "/graphcot/markers"
PREVIEW = "/graphcot/preview"
CONFIRM = "/graphcot/confirm"
CHECK_CALIBRATION = "/graphcot/check_calibration"
VISIT = "/graphcot/visit"
EMBED_TEXT = "/graphcot/embed_text"
TEACH = "/graphcot/teach"
INSTRUCT = "/graphcot/instruct"
EXECUTE = "/graphcot/execute"
REASONING = "/graphcot/reasoning"
SUBGOAL = "/graphcot/subgoal"
CHUNK = "/graphcot/chunk"
HORIZON = "/graphcot/horizon"
CONTROLLER = "/graphcot/controller_status"
TRACKING = "/graphcot/tracking"
JOURNAL = "/graphcot/journal"
CONFIGURATION = "/graphcot/configuration"
STOP = "/graphcot/stop"
RESUME = "/graphcot/resume"
DIAGNOSTICS = "/diagnostics"


def camera_topic(topic: str, namespace: str = CAMERA) -> str:
    return topic if topic.startswith("/") else f"/{namespace.strip('/')}/{topic}".replace("//", "/")
