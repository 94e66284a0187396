geometry_msgs/Pose effector  # the profile's tool link, in the base frame
geometry_msgs/Pose marker    # in the camera's optical frame
bool oriented                # false for a ball
