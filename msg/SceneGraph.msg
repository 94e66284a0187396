std_msgs/Header header  # the image's stamp, and the robot's base frame
SceneNode[] nodes
SceneEdge[] edges
Box surface             # the part of the table that was seen
float64[2] user_position
bool complete           # false while something seen has yet to become nodes
string[] taught_names   # also of objects that are not here
string model            # that made the embeddings
float64[<=6] pointing   # origin and direction of the user's finger or gaze, if that is known
geometry_msgs/Pose[<=1] spout  # a dispenser's outlet; x points out of the machine
Obstacles obstacles
