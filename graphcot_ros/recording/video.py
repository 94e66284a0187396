"""A video of a run: the camera's view, the graph drawn over it, and the latest reasoning step."""

import contextlib
import os
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import IO

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw

from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.reasoning.chain import ReasoningStep
from graphcot_ros.scene.drawing import ACTIVE, draw_graph, font
from graphcot_ros.scene.graph import SceneGraph

FRAME_RATE = 10
LEAD_IN_S = 1.0
CAPTION_HEIGHT = 60
GIF_WIDTH = 520


@dataclass(frozen=True, eq=False)
class _Shot:
    stamp: float
    jpeg: Array  # drawing and encoding wait until the arm no longer needs the CPU
    graph: SceneGraph | None
    step: ReasoningStep | None


class Mp4:
    """H.264. The first picture is shown from time 0, and each stays until the next is due."""

    def __init__(self, target: str | IO[bytes], quality: int = 23, keyframes: int = 50) -> None:
        self._container = av.open(target, "w", format="mp4")
        options = {"preset": "veryfast", "crf": str(quality), "g": str(keyframes)}
        self._stream = self._container.add_stream("libx264", FRAME_RATE, options)
        self._last = -1

    def add(self, picture: Image.Image, time: float) -> None:
        number = 0 if self._last < 0 else round(time * FRAME_RATE)
        if self._last < 0:
            self._stream.width, self._stream.height = picture.size
        if number > self._last:
            frame = av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")
            frame.pts, frame.time_base, self._last = number, Fraction(1, FRAME_RATE), number
            self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        if self._last >= 0:
            self._container.mux(self._stream.encode(None))
        self._container.close()


class Video:
    def __init__(self, path: Path, title: str, camera: Pinhole, camera_from_base: Array) -> None:
        self.path = path.expanduser().absolute()
        if self.path.suffix.lower() not in (".mp4", ".gif"):
            raise BadInputError(f"The video '{path}' has no known format: end it in .mp4 or .gif.")
        if self.path.is_dir() or not os.access(self.path.parent, os.W_OK):
            raise BadInputError(
                f"The video cannot be written to {self.path}: give another --video."
            )
        self._title, self._camera, self._camera_from_base = title, camera, camera_from_base
        self._shots: list[_Shot] = []
        self._step: ReasoningStep | None = None

    def add_step(self, step: ReasoningStep) -> None:
        self._step = step

    def add_frame(self, stamp: float, color: Array, graph: SceneGraph | None) -> None:
        if self._step is None:
            self._shots = [shot for shot in self._shots if shot.stamp > stamp - LEAD_IN_S]
        jpeg = cv2.imencode(".jpg", color, (cv2.IMWRITE_JPEG_QUALITY, 95))[1]
        self._shots.append(_Shot(stamp, jpeg, graph, self._step))

    def save(self) -> None:
        # Played on the simulator's clock, so that a dropped frame does not speed the arm up.
        stamps = np.array([shot.stamp for shot in self._shots])
        times = np.arange(stamps[0], stamps[-1] + 1e-6, 1 / FRAME_RATE)
        shots = [self._shots[index] for index in np.searchsorted(stamps, times + 0.02) - 1]
        pictures = [self._draw(shot) for shot in shots]
        (_write_gif if self.path.suffix.lower() == ".gif" else _write_mp4)(self.path, pictures)

    def _draw(self, shot: _Shot) -> Image.Image:
        scene = np.asarray(cv2.imdecode(shot.jpeg, cv2.IMREAD_COLOR))
        if shot.graph:
            active = shot.step.node_ids if shot.step else ()
            scene = np.asarray(
                draw_graph(scene, shot.graph, self._camera, self._camera_from_base, active)
            )
        picture = Image.fromarray(np.pad(scene, ((0, CAPTION_HEIGHT), (0, 0), (0, 0))))
        pen, top = ImageDraw.Draw(picture), len(scene)
        pen.text((10, top + 6), f"> {' '.join(self._title.split())}", "white", font(20))
        if shot.step:
            pen.text((10, top + 35), f"{shot.step.kind}: {shot.step.text}", ACTIVE, font(16))
        return picture


def _write_mp4(path: Path, pictures: list[Image.Image]) -> None:
    with contextlib.closing(Mp4(str(path))) as video:
        for number, picture in enumerate(pictures):
            video.add(picture, number / FRAME_RATE)


def _write_gif(path: Path, pictures: list[Image.Image]) -> None:
    size = (GIF_WIDTH, GIF_WIDTH * pictures[0].height // pictures[0].width)
    frames = [np.array(picture.resize(size, Image.Resampling.LANCZOS)) for picture in pictures]
    # A GIF stores only what changes, so sensor noise is not let through as change.
    for earlier, frame in pairwise(frames):
        still = cv2.absdiff(frame, earlier).max(axis=2) < 14
        frame[still] = earlier[still]
    sample = Image.fromarray(np.vstack(frames[:: len(frames) // 6 + 1]))
    palette = sample.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (
        Image.fromarray(f).quantize(palette=palette, dither=Image.Dither.NONE) for f in frames
    )
    first.save(path, save_all=True, append_images=rest, duration=1000 // FRAME_RATE, loop=0)
