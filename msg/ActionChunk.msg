# Step k is meant for stamp + k * period. No steps means: come to rest, nothing is wrong.
builtin_interfaces/Time stamp  # of the observation it was made from
float64 period                 # s
uint64 subgoal_id
uint32 stop_epoch
float64 grip_force_n           # 0 for the controller's default
uint32 width                   # values per step: the joints in rad, then the gripper's width in m
float64[] actions              # step after step
