"""The same scenes and arm in Gazebo."""
