"""What stands in for colcon and `ros2 launch` where ROS 2 is not installed."""
