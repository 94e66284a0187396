"""The graph, drawn over the camera's picture."""

from collections.abc import Collection
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.scene.box import BOX_EDGES
from graphcot_ros.scene.graph import SceneGraph

PLAIN, ACTIVE, GRASP = (120, 220, 255), (255, 200, 40), (80, 255, 120)
_FONTS = ("wqy-microhei.ttc", "NotoSansCJK-Regular.ttc", "PingFang.ttc", "msyh.ttc")


def draw_graph(
    image: Array,
    graph: SceneGraph,
    camera: Pinhole,
    camera_from_base: Array,
    active: Collection[int] = (),
    details: bool = False,
) -> Image.Image:
    """Boxes and names; with `details`, confidences and each object's best grasp too."""
    image, labels = image.copy(), []

    def pixels(points: Array) -> Array:
        return camera.project(transform_points(camera_from_base, points)).round().astype(np.int32)

    # A carried box would trail the picture by a frame or two.
    for node in (node for node in graph.nodes.values() if not node.held):
        color, corners = ACTIVE if node.id in active else PLAIN, pixels(node.box.corners)
        cv2.polylines(image, list(corners[BOX_EDGES]), False, color, 1, cv2.LINE_AA)
        if details and node.grasps:
            cv2.polylines(image, [pixels(node.grasps[0].outline)], False, GRASP, 2, cv2.LINE_AA)
        text = f"{node.caption} {node.confidence:.2f}" if details else node.caption
        labels.append((float(corners[:, 0].mean()), float(corners[:, 1].min()) - 2, text, color))
    picture, taken = Image.fromarray(image), list[tuple[float, float, float]]()
    pen = ImageDraw.Draw(picture)
    for x, y, text, color in sorted(labels, key=lambda label: -label[1]):
        half = pen.textlength(text, font(14)) / 2
        x, y = min(max(x, half), camera.width - half), max(y, 16)
        while y > 30 and any(abs(y - b) < 15 and abs(x - a) < half + w for a, b, w in taken):
            y -= 5
        taken.append((x, y, half))
        pen.text((x, y), text, color, font(14), "md", stroke_width=2, stroke_fill="black")
    return picture


def tint_masks(image: Array, masks: Array) -> Array:
    hues = np.dstack([masks * 47 % 180, np.full((*masks.shape, 2), 255)]).astype(np.uint8)
    tinted = cv2.addWeighted(image, 0.65, cv2.cvtColor(hues, cv2.COLOR_HSV2RGB), 0.35, 0)
    return np.where(masks[..., None] > 0, tinted, image)


@cache
def font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """One with Chinese glyphs, if the machine has any."""
    for name in _FONTS:
        try:
            return ImageFont.truetype(name, size)
        except OSError:
            continue
    return ImageFont.load_default(size)
