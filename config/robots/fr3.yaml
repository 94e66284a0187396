# Franka FR3 with the Franka Hand. Position, velocity and effort limits come from the URDF.
xacro: fr3.urdf.xacro
base_frame: fr3_link0
tool_frame: fr3_hand_tcp
joints: [fr3_joint1, fr3_joint2, fr3_joint3, fr3_joint4, fr3_joint5, fr3_joint6, fr3_joint7]
finger_joints: [fr3_finger_joint1, fr3_finger_joint2]
home: [0.0, -0.785398, 0.0, -2.356194, 0.0, 1.570796, 0.785398]
max_acceleration: [10, 10, 10, 10, 10, 10, 10]
max_jerk: [5000, 5000, 5000, 5000, 5000, 5000, 5000]
servo_stiffness: [6000, 6000, 5000, 5000, 1500, 1500, 1000]
hand:
  max_width: 0.08
  finger_breadth: 0.022
  finger_thickness: 0.026
  fingertip_reach: 0.0095
  palm_setback: 0.037
  palm_breadth: 0.064
  palm_span: 0.21
  wrist_setback: 0.1
  wrist_radius: 0.09
