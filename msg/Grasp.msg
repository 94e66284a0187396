geometry_msgs/Pose pose  # of the tool centre: z points out of the hand, the fingers close along y
float64 width            # of the object between the fingers, m
float64 opening          # of the fingers on the way in, m
string kind              # top, rim, side or handle
float64 score            # 0 to 1
