# Read as: source is <relation> target. Mirror images (right_of, behind, under) are not stored.
uint32 source
uint32 target
string relation         # left_of, in_front_of, next_to, touching, on or inside
float64 confidence
string reference_frame  # robot_base or user, for left_of and in_front_of
