"""Conversions between ROS messages and the values that stages exchange."""
