# Franka FR3 with the Franka Hand. docs/robots.md explains each entry.
version: 1
urdf: franka.urdf.xacro
urdf_arguments: {arm: fr3}
base_frame: fr3_link0
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
home: [0.0, -0.785398, 0.0, -2.356194, 0.0, 1.570796, 0.785398]
max_acceleration: [10, 10, 10, 10, 10, 10, 10]
max_jerk: [5000, 5000, 5000, 5000, 5000, 5000, 5000]
end_deceleration: [6.0, 2.585, 3.5, 4.0, 17.0, 5.5, 17.0]
end_speed_offset: [0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35]
tool: {link: fr3_hand, xyz: [0, 0, 0.1034]}
marker: [0.068, 0, -0.125]
gripper:
  joint: fr3_finger_joint1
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
  # Not /joint_states, which goes on repeating old positions with new stamps after a reflex.
  joint_topics: /franka/joint_states, /franka_gripper/joint_states
  trajectory_topic: /fr3_arm_controller/joint_trajectory
  gripper_kind: franka
  gripper_action: /franka_gripper/gripper_action
  wrench_topic: /franka_robot_state_broadcaster/external_wrench_in_base_frame
  franka_state_topic: /franka_robot_state_broadcaster/robot_state
simulation:
  stiffness: [6000, 6000, 5000, 5000, 1500, 1500, 1000]
  driver_p: [600, 600, 600, 600, 250, 150, 50]
  driver_d: [30, 30, 30, 30, 10, 10, 5]
  driver_friction: [0.8, 0.8, 0.8, 0.8, 0.5, 0.4, 0.4]
