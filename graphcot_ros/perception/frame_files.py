"""RGB-D frames on disk: `NAME-color.*`, `NAME-depth.png` and one `camera.yaml` per folder."""

from pathlib import Path

import cv2
import numpy as np

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole, RgbdFrame, make_pinhole
from graphcot_ros.core.resources import read_yaml

_DEPTH_SUFFIX = "-depth.png"


def frame_names(folder: Path) -> list[str]:
    names = sorted(p.name.removesuffix(_DEPTH_SUFFIX) for p in folder.glob(f"[!.]*{_DEPTH_SUFFIX}"))
    if not names:
        raise BadInputError(
            f"There is no NAME{_DEPTH_SUFFIX} in {folder}: give a folder of frames."
        )
    return names


def read_camera(folder: Path) -> Pinhole:
    path, fix = folder / "camera.yaml", "save the camera's calibration in ROS's camera_info format"
    content = read_yaml(path, "camera file", fix)
    try:
        return make_pinhole(
            int(float(content["image_width"])),
            int(float(content["image_height"])),
            [float(value) for value in content["camera_matrix"]["data"]],
            str(content.get("distortion_model", "")),
            [float(v) for v in (content.get("distortion_coefficients") or {}).get("data", ())],
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise BadInputError(f"The camera file {path} cannot be used ({cause}): {fix}.") from None


def read_frame(folder: Path, name: str, camera: Pinhole, depth_scale: float) -> RgbdFrame:
    colors = [path for path in folder.iterdir() if path.stem == f"{name}-color"]
    if len(colors) != 1:
        raise BadInputError(
            f"There are {len(colors)} files named {name}-color.*: keep exactly one."
        )
    color = _read_image(colors[0], cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    depth = _read_image(folder / f"{name}{_DEPTH_SUFFIX}", cv2.IMREAD_UNCHANGED)
    if depth.dtype != np.uint16 or depth.ndim != 2:
        raise BadInputError(f"{name}{_DEPTH_SUFFIX} is a picture of depth: save it as 16-bit grey.")
    rgb = cv2.cvtColor(color, cv2.COLOR_BGR2RGB)
    return RgbdFrame(0.0, "camera", camera, rgb, depth * np.float32(depth_scale))


def _read_image(path: Path, flags: int) -> Array:
    image = cv2.imread(str(path), flags)
    if image is None:
        raise BadInputError(f"{path} cannot be read as an image: save it again.")
    return image
