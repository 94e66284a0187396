# An upright box: its orientation is a turn about z.
geometry_msgs/Pose pose
geometry_msgs/Vector3 size
