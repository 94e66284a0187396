# The controller has braked and given up one sub-goal. Unlike a stop, it takes the next.
uint64 subgoal_id
string reason
int32 obstacle  # the owner of what is in the way, as in Obstacles; -5 for the arm itself; or 0
