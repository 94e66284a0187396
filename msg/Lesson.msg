# What a user has taught about one of their own objects.
string name
string grasp          # empty for any
float64 grip_force_n  # 0 for the default
bool never_touch
