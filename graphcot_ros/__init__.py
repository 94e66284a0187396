"""Say it and the arm does it: RGB-D, scene graph, GraphCoT, action chunks, 1 kHz control."""

import os
import sys
from pkgutil import extend_path

# Where `graphcot setup` puts the generated msg, srv and action modules.
GENERATED_MODULES = f"{sys.prefix}/lib/graphcot_generated/graphcot_ros"

# A checkout would otherwise hide the generated modules, whether colcon or we built them.
__path__ = [*extend_path(__path__, __name__), GENERATED_MODULES]

# MuJoCo picks its renderer when first imported. EGL needs no display.
if sys.platform == "linux":
    os.environ.setdefault("MUJOCO_GL", "egl")

# Some mirrors ask for a time-out of years, which overflows in the hub client's HTTP library.
if float(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > 86400:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = "86400"
