"""How the stages are wired: as ROS 2 nodes, or in lockstep in one process."""
