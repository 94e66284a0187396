# The joints in rad, then the gripper's width in m, at one time on the arm's clock.
builtin_interfaces/Time stamp
float64[] commanded
float64[] measured
