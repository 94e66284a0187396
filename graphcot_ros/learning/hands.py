"""The file of human-hand tracks, which train GHOST's high level."""

import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole, RgbdFrame, Sight
from graphcot_ros.core.resources import write_atomically
from graphcot_ros.learning.demonstration import depth_png

FORMAT_VERSION = 1
FILE = "hands.jsonl"
WORKED_M = 0.006  # by which the fingertips close or open
Point = tuple[float, float, float]
Row4 = tuple[float, float, float, float]


class _Strict(msgspec.Struct, forbid_unknown_fields=True):
    pass


class Track(_Strict):
    words: list[str]  # one for each time that the fingers close or open
    keypoints: list[tuple[Point, Point, Point, Point]]  # palm, thumb, index finger, grasp centre


class _View(_Strict):
    color: str
    depth: str
    camera: Pinhole
    base_from_camera: tuple[Row4, Row4, Row4, Row4]


class _Line(_Strict):
    version: int
    views: list[_View]
    tracks: list[Track]
    simulated: bool = False


def grip_events(gaps: Array, least: float = WORKED_M) -> list[int]:
    """The last frame before each closing or opening. The hand starts open."""
    events, sign, extreme = [], 1, 0
    for frame, gap in enumerate(gaps):
        if sign * (gap - gaps[extreme]) > 0:
            extreme = frame
        elif sign * (gaps[extreme] - gap) > least:
            still = np.flatnonzero(np.abs(gaps[:frame] - gaps[extreme]) < least / 2)
            events.append(int(still[-1]))
            sign, extreme = -sign, frame
    return events


def subgoals_of(track: Track) -> list[tuple[str, Array | None, Array]]:
    """For each event its words, the keypoints of the grasp if it ends one, and its own."""
    points = np.array(track.keypoints).reshape(-1, 4, 3)
    gaps = np.linalg.norm(points[:, 1] - points[:, 2], axis=1)
    # A tracker's noise can pass for a small movement, so the words decide how many count.
    readings = [grip_events(gaps, least) for least in WORKED_M * np.linspace(1, 3, 13)]
    events = next((each for each in readings if len(each) == len(track.words)), readings[0])
    if not (np.abs(points) < 5).all():
        raise ValueError("keypoints are in metres, in the base frame")
    if len(events) != len(track.words):
        raise ValueError(
            f"the fingers close or open {len(events)} times, but `words` has {len(track.words)}"
        )
    return [
        (words, points[events[number - 1]] if number % 2 else None, points[event])
        for number, (words, event) in enumerate(zip(track.words, events, strict=True))
    ]


class HandFile:
    def __init__(self, path: Path) -> None:
        self.path = path if path.suffix == ".jsonl" else path / FILE
        self.simulated = False  # whether any line that was read is

    def names(self) -> set[str]:
        """Of the scenes that `append` has written."""
        text = self.path.read_text("utf-8") if self.path.exists() else ""
        return set(re.findall(r'"(\w+)-color\.jpg"', text))

    def append(self, name: str, sight: Sight, tracks: Sequence[Track]) -> None:
        """Of the simulator."""
        view = _View(
            f"{name}-color.jpg", f"{name}-depth.png", sight.camera, sight.base_from_camera.tolist()
        )
        Image.fromarray(sight.color).save(jpeg := io.BytesIO(), "JPEG", quality=92)
        try:
            write_atomically(self.path.parent / view.color, jpeg.getvalue(), private=False)
            write_atomically(self.path.parent / view.depth, depth_png(sight.depth), private=False)
            with self.path.open("ab") as file:
                file.write(
                    msgspec.json.encode(_Line(FORMAT_VERSION, [view], list(tracks), True)) + b"\n"
                )
        except OSError as error:
            raise GraphCotError(f"Cannot write {self.path} ({error.strerror}).") from None

    def __iter__(self) -> Iterator[tuple[list[Sight], list[tuple[str, Array | None, Array]]]]:
        try:
            lines = self.path.read_text("utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            raise BadInputError(f"Cannot read the hand tracks {self.path} ({error}).") from None
        for number, text in enumerate(lines, 1):
            if not text.strip():
                continue
            try:
                content = msgspec.json.decode(text, type=dict)
                if (found := content.get("version")) != FORMAT_VERSION:
                    raise ValueError(f"it has version {found}, and not {FORMAT_VERSION}")
                line = msgspec.convert(content | {"version": FORMAT_VERSION}, _Line, strict=False)
                if not line.views:
                    raise ValueError("it has no views")
                sights = [self._sight(view) for view in line.views]
                subgoals = [each for track in line.tracks for each in subgoals_of(track)]
            except (OSError, ValueError, msgspec.DecodeError) as error:
                raise BadInputError(
                    f"Line {number} of {self.path} cannot be used: {error}."
                ) from None
            self.simulated |= line.simulated
            yield sights, subgoals

    def _sight(self, view: _View) -> Sight:
        with Image.open(self.path.parent / view.color) as image:
            color = np.asarray(image.convert("RGB"))
        with Image.open(self.path.parent / view.depth) as image:
            depth = np.asarray(image)
        size = view.camera.height, view.camera.width
        if depth.dtype != np.uint16 or not depth.shape == color.shape[:2] == size:
            raise ValueError(
                f"{view.color} and the 16-bit {view.depth} should be {size[1]}×{size[0]}"
            )
        frame = RgbdFrame(0.0, "", view.camera, color, depth * np.float32(0.001))
        return Sight.of(frame, np.array(view.base_from_camera))
