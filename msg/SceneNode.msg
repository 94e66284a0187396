uint32 id                 # from 1; stays with the object
string label              # the likeliest of label_scores; empty until the object is named
float64 confidence
string color              # the largest of color_shares
Score[] label_scores
Score[] color_shares
Box box                   # of the body
Box[<=1] outer_box        # with handles and flaps, where those stick out
Handle[<=1] handle
Box[<=1] cavity           # the inside, if it is an open container
bool cavity_is_round
Grasp[] grasps            # best first; each is clear of the neighbours
bool hemmed_in            # its neighbours leave no room for a plain grasp
float32[] embedding       # SigLIP's; empty until the object is named
Lesson[<=1] lesson
float64 certainty         # of where it is; falls while it is hidden
bool held
builtin_interfaces/Time last_seen
