# What the arm must keep clear of, in the base frame.
builtin_interfaces/Time stamp
# Nine values for each upright solid: its owner; 1 for a cylinder or 0 for a box; centre x, y, z;
# size x, y, z; yaw. An owner is a node's id, or -1 the table, -2 unexplained depth, -3 a hole in
# the depth, -4 a keep-out zone, -6 a small piece of unexplained depth.
float64[] solids
