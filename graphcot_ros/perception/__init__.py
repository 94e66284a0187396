"""From RGB-D frames to the scene graph."""
