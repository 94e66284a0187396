"""Where the camera is, relative to the arm."""
