float64[3] position   # where it would be held
float64[3] direction  # unit and level, from the body out to it
