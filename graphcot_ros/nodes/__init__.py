"""ROS 2 nodes. They convert messages and schedule; only they import rclpy."""
