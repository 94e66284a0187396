# What the policy should pursue. The planner repeats it; when it stops doing so, the arm stops.
uint64 id
string skill                          # "idle" means: be at rest
string words
uint32 stop_epoch
uint32 target_id                      # 0 for none, as for the other node ids
uint32 destination_id
geometry_msgs/Pose pose               # of the tool centre, in the base frame
float64 gripper_width                 # m; 0 closes on whatever is between the fingers; -1 keeps the grip
float64 grip_force_n                  # 0 for the controller's default
float64[<=1] transit_height           # travel at least this high; without it, in a straight line
float64[] path                        # collision-free joint positions, point after point
uint32[] leg_lengths                  # how many of them make each leg
float64 speed 1.0                     # share of the policy's usual speed
uint32 held_id
geometry_msgs/Pose held_pose          # in the tool frame
geometry_msgs/Pose held_extent        # of the box round all of it, in the tool frame
float64[3] held_size
bool held_upright                     # it must not be tipped
uint32[] allowed_contacts
float64 tolerance_m                   # the sub-goal is reached within these
float64 tolerance_rad
