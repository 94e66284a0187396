uint32 id                 # from 1; stays with the object
string label              # the likeliest of label_scores; empty until the object is named
float64 confidence
string color              # the largest of color_shares
Score[] label_scores
Score[] color_shares
Box box
Box[<=1] cavity           # the inside, if it is an open container
bool cavity_is_round
Grasp[] grasps            # best first
bool held
builtin_interfaces/Time last_seen
