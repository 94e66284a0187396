"""ROS 2 messages to and from the stages' values. It needs no ROS, so bags can use it too."""
