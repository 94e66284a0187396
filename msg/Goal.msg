# One use of one skill.
string skill           # pick, place, deliver, present, pour, fill, follow, put_down, let_go, home, look, or your own
uint32 target_id       # 0 for none
string relation        # of the target to the destination, once done
uint32 destination_id  # 0 with a relation: the table
