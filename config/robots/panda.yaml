# Franka Panda with the Franka Hand. docs/robots.md explains each entry.
version: 1
urdf: franka.urdf.xacro
urdf_arguments: {arm: panda}
base_frame: panda_link0
joints: [panda_joint1, panda_joint2, panda_joint3, panda_joint4, panda_joint5, panda_joint6, panda_joint7]
home: [0.0, -0.785398, 0.0, -2.356194, 0.0, 1.570796, 0.785398]
max_acceleration: [15, 7.5, 10, 12.5, 15, 20, 20]
max_jerk: [7500, 3750, 5000, 6250, 7500, 10000, 10000]
tool: {link: panda_hand, xyz: [0, 0, 0.1034]}
marker: [0.068, 0, -0.125]
gripper:
  joint: panda_finger_joint1
  positions: [0, 0.04]
  widths: [0, 0.08]
hand:
  finger_breadth: 0.022
  finger_thickness: 0.026
  fingertip_thickness: 0.017
  fingertip_reach: 0.0095
  palm_setback: 0.037
  palm_breadth: 0.064
  palm_span: 0.21
  wrist_setback: 0.1
  wrist_radius: 0.09
driver:
  joint_topics: /franka/joint_states, /panda_gripper/joint_states
  trajectory_topic: /panda_arm_controller/joint_trajectory
  gripper_kind: franka
  gripper_action: /panda_gripper/gripper_action
  wrench_topic: /franka_robot_state_broadcaster/external_wrench_in_base_frame
  franka_state_topic: /franka_robot_state_broadcaster/robot_state
simulation:
  stiffness: [6000, 6000, 5000, 5000, 1500, 1500, 1000]
  driver_p: [600, 600, 600, 600, 250, 150, 50]
  driver_d: [30, 30, 30, 30, 10, 10, 5]
  driver_friction: [0.8, 0.8, 0.8, 0.8, 0.5, 0.4, 0.4]
