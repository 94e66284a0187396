"""The picture of a loss."""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from graphcot_ros.scene.drawing import font

_SIZE, _FRAME = (720, 400), (80, 40, 700, 360)
_POINTS = 200


def loss_plot(name: str, losses: Sequence[float]) -> bytes:
    """A PNG, with the loss on a logarithmic axis."""
    means = [part.mean() for part in np.array_split(np.array(losses), min(len(losses), _POINTS))]
    levels = np.log(np.maximum(means, 1e-9))
    low, high = levels.min(), max(levels.max(), levels.min() + 1e-3)
    left, top, right, bottom = _FRAME
    picture = Image.new("RGB", _SIZE, "white")
    pen = ImageDraw.Draw(picture)
    for share in np.linspace(0, 1, 5).tolist():
        x, y = left + share * (right - left), bottom - share * (bottom - top)
        pen.line((left, y, right, y), "#ddd")
        pen.text(
            (left - 8, y), f"{np.exp(low + share * (high - low)):.3g}", "black", font(14), "rm"
        )
        pen.text((x, bottom + 8), f"{share * len(losses):.0f}", "black", font(14), "ma")
    xs, ys = np.linspace(left, right, len(levels)), np.interp(levels, (low, high), (bottom, top))
    pen.line(np.column_stack([xs, ys]).ravel().tolist(), "#1668c9", 2)
    pen.text((left, 10), f"{name}: loss by step", "black", font(16))
    picture.save(content := io.BytesIO(), "PNG")
    return content.getvalue()
