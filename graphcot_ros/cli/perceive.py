"""`graphcot perceive`"""

import argparse
import json
import sys
from pathlib import Path

import cv2

from graphcot_ros.cli.common import Console
from graphcot_ros.core.errors import BadInputError, PerceptionError
from graphcot_ros.core.geometry import invert
from graphcot_ros.core.observation import RgbdFrame
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.core.settings import build_settings
from graphcot_ros.perception.frame_files import frame_names, read_camera, read_frame
from graphcot_ros.perception.lessons import open_lessons
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.photo import Photo, perceive_photo, place_camera
from graphcot_ros.scene.drawing import draw_graph, tint_masks
from graphcot_ros.scene.files import graph_to_json


def run(options: argparse.Namespace) -> int:
    given = ("depth_scale", "model", "detector_model", "objects_file")
    parameters = build_settings(
        SceneGraphParameters, {k: getattr(options, k) for k in given}, "option"
    )
    folder, out = Path(options.folder).expanduser(), Path(options.out).expanduser()
    names, camera, lessons = frame_names(folder), read_camera(folder), open_lessons(parameters)
    console, models = Console(options.json), None
    counts, errors = {}, {}
    for name in names:  # one bad frame does not cost the others
        try:
            frame = read_frame(folder, name, camera, parameters.depth_scale)
            placed = place_camera(frame)
        except (BadInputError, PerceptionError) as error:
            errors[name] = f"{str(error).rstrip('.')}."
            print(f"{name}: {errors[name]}", file=sys.stderr)
            continue
        models = models or Models(parameters)
        photo = perceive_photo(*placed, parameters, models, lessons)
        _save(out, name, frame, photo)
        counts[name] = len(photo.graph.nodes)
        seen = ", ".join(node.caption for node in photo.graph.nodes.values())
        console.say(f"{name}: {seen or 'nothing on the surface'}")
    console.result({"objects": counts, "errors": errors})
    return BadInputError.exit_status if errors else 0


def _save(out: Path, name: str, frame: RgbdFrame, photo: Photo) -> None:
    content = graph_to_json(photo.graph, name) | {
        "base_from_camera": photo.base_from_camera.round(6).tolist()
    }
    picture = tint_masks(frame.color, photo.masks)
    overlay = draw_graph(
        picture, photo.graph, frame.camera, invert(photo.base_from_camera), details=True
    )
    try:
        out.mkdir(parents=True, exist_ok=True)
        (out / f"{name}.json").write_bytes(json.dumps(content, ensure_ascii=False).encode())
        (out / f"{name}-masks.png").write_bytes(cv2.imencode(".png", photo.masks)[1].tobytes())
        overlay.save(out / f"{name}-overlay.png", compress_level=1)
    except OSError as error:
        raise BadInputError(
            f"Cannot write to {out} ({error.strerror}): give another --out."
        ) from None
