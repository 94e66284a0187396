"""Demonstrations on disk, as a LeRobotDataset v3. What that has no place for is in `graphcot/`."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Pinhole
from graphcot_ros.core.resources import write_atomically
from graphcot_ros.learning.demonstration import Demonstration, Film, Step
from graphcot_ros.policy.learned.lerobot_keys import (
    ACTION,
    GOAL,
    GOAL_NAMES,
    STATE,
    goal_vector,
    image_key,
)
from graphcot_ros.policy.learned.rig import Rig
from graphcot_ros.recording.video import FRAME_RATE

LEROBOT_VERSION, FORMAT_VERSION = "v3.0", 1
_FILES_IN_CHUNK = 1000
_NUMBERED = "chunk-{chunk_index:03d}/file-{file_index:03d}"
_DATA, _VIDEO = f"data/{_NUMBERED}.parquet", f"videos/{{video_key}}/{_NUMBERED}.mp4"
_INFO, _INDEX = "meta/info.json", "graphcot/dataset.json"
_COUNTERS = ("frame_index", "episode_index", "index", "task_index")
# LeRobot reads the tasks with pandas, and wants their text as the index.
_TASKS_AS_PANDAS = {
    "index_columns": ["task"],
    "columns": [
        {
            "name": name,
            "field_name": name,
            "pandas_type": kind,
            "numpy_type": dtype,
            "metadata": None,
        }
        for name, kind, dtype in (("task_index", "int64", "int64"), ("task", "unicode", "object"))
    ],
}


class _Entry(msgspec.Struct):
    task: str
    skills: tuple[str, ...]
    source: str
    pace: float
    length: int
    moments: dict[str, list[list[float]]]  # of each feature: least, most, mean and mean square


class _Index(msgspec.Struct):
    version: int
    rig: Rig
    episodes: list[_Entry]


class _Extras(msgspec.Struct):
    steps: tuple[Step, ...]
    velocities: Array
    pushed: Array
    camera_poses: Array


class Dataset:
    """It is whole after every episode, so a killed collection loses one at most."""

    def __init__(self, folder: Path, must_exist: bool = True) -> None:
        self.folder = folder
        self._index: _Index | None = None
        if must_exist or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
            self._index = self._read_index()

    def __len__(self) -> int:
        return len(self._index.episodes) if self._index else 0

    @property
    def rig(self) -> Rig:
        if self._index is None:
            raise BadInputError(f"The dataset {self.folder} is empty: run `graphcot collect`.")
        return self._index.rig

    @property
    def sources(self) -> list[str]:
        return [entry.source for entry in self._index.episodes] if self._index else []

    def append(self, shown: Demonstration, rig: Rig) -> None:
        index = self._index or _Index(FORMAT_VERSION, rig, [])
        index.rig.require(rig, f"The dataset {self.folder}")
        if self._index is None:  # first, so that a folder with half an episode is known as ours
            self._write(_INDEX, msgspec.json.encode(index))
        number, count = len(index.episodes), len(shown.states)
        goals = [goal_vector(step.subgoal) for step, frames in shown.spans() for _ in frames]
        vectors = {STATE: shown.states, GOAL: np.array(goals), ACTION: shown.actions}
        tasks = list(dict.fromkeys([*(entry.task for entry in index.episodes), shown.task]))
        frames, start = np.arange(count), sum(entry.length for entry in index.episodes)
        counters = (
            frames,
            0 * frames + number,
            start + frames,
            0 * frames + tasks.index(shown.task),
        )
        columns = {
            name: pa.FixedSizeListArray.from_arrays(rows.astype(np.float32).ravel(), rows.shape[1])
            for name, rows in vectors.items()
        }
        columns["timestamp"] = (frames / FRAME_RATE).astype(np.float32)
        columns |= dict(zip(_COUNTERS, counters, strict=True))
        self._write(_DATA.format(**_place(number)), _parquet(pa.table(columns)))
        for camera, film in enumerate(shown.films):
            self._write(_VIDEO.format(video_key=image_key(camera), **_place(number)), film.video)
            self._write(_own(number, f"depth_{camera}.zip"), film.depths)
            pixels = np.array([color[::8, ::8] for color in film.colors()])
            vectors[image_key(camera)] = pixels.reshape(-1, 3) / 255
        poses = np.array([film.poses for film in shown.films])
        extras = _Extras(shown.steps, shown.velocities, shown.pushed, poses)
        encoded = msgspec.json.encode(extras, enc_hook=lambda value: np.asarray(value).tolist())
        self._write(_own(number, "steps.json"), encoded)
        moments = {
            name: [each.tolist() for each in (it.min(0), it.max(0), it.mean(0), (it**2).mean(0))]
            for name, it in vectors.items()
        }
        entry = _Entry(shown.task, shown.skills, shown.source, shown.pace, count, moments)
        index = _Index(index.version, index.rig, [*index.episodes, entry])
        self._describe(index, tasks)
        self._write(_INDEX, msgspec.json.encode(index))
        self._index = index

    def __iter__(self) -> Iterator[Demonstration]:
        for number, entry in enumerate(self._index.episodes if self._index else ()):
            try:
                yield self._read(number, entry)
            except (OSError, ValueError, KeyError, msgspec.DecodeError) as error:
                raise BadInputError(
                    f"Episode {number} of the dataset {self.folder} is damaged ({error})."
                ) from None

    def _read(self, number: int, entry: _Entry) -> Demonstration:
        table = pq.read_table(self.folder / _DATA.format(**_place(number)), columns=[STATE, ACTION])
        states, actions = (np.array(table[name].to_pylist()) for name in (STATE, ACTION))
        extras = msgspec.json.decode(
            (self.folder / _own(number, "steps.json")).read_bytes(),
            type=_Extras,
            dec_hook=lambda _, value: np.array(value),
        )
        if len(states) != entry.length or not np.isfinite(states + actions).all():
            raise ValueError(f"it should be {entry.length} rows of numbers")
        films = tuple(
            Film(
                camera,
                extras.camera_poses[place],
                (
                    self.folder / _VIDEO.format(video_key=image_key(place), **_place(number))
                ).read_bytes(),
                (self.folder / _own(number, f"depth_{place}.zip")).read_bytes(),
            )
            for place, camera in enumerate(self.rig.cameras)
        )
        return Demonstration(
            entry.task,
            entry.skills,
            entry.source,
            entry.pace,
            states,
            extras.velocities,
            actions,
            extras.pushed,
            extras.steps,
            films,
        )

    def _read_index(self) -> _Index:
        what = f"The dataset {self.folder}"
        try:
            if (info := self.folder / _INFO).exists():
                found = json.loads(info.read_bytes())["codebase_version"]
                if found != LEROBOT_VERSION:
                    raise BadInputError(f"{what} is LeRobot's {found}, and not {LEROBOT_VERSION}.")
            content = json.loads((self.folder / _INDEX).read_bytes())
            if content["version"] != FORMAT_VERSION:
                raise BadInputError(
                    f"{what} has version {content['version']}: upgrade graphcot_ros."
                )
            return msgspec.convert(content, _Index)
        except (FileNotFoundError, NotADirectoryError):
            raise BadInputError(
                f"{self.folder} is no dataset of `graphcot collect`: it has no {_INDEX}."
            ) from None
        except (OSError, ValueError, KeyError, TypeError, msgspec.ValidationError) as error:
            raise BadInputError(f"{what} is damaged ({error}).") from None

    def _describe(self, index: _Index, tasks: list[str]) -> None:
        """LeRobot's own metadata."""
        entries, rig = index.episodes, index.rig
        lengths = np.array([entry.length for entry in entries])
        videos = {image_key(place): camera for place, camera in enumerate(rig.cameras)}
        rows = []
        for number, (entry, end) in enumerate(zip(entries, lengths.cumsum().tolist(), strict=True)):
            row: dict[str, Any] = {
                "episode_index": number,
                "tasks": [entry.task],
                "length": entry.length,
            }
            row |= {"dataset_from_index": end - entry.length, "dataset_to_index": end}
            for name, value in _place(number).items():
                row |= {
                    f"{part}/{name}": value for part in ("data", *(f"videos/{k}" for k in videos))
                }
                row[f"meta/episodes/{name}"] = 0
            for key in videos:
                row[f"videos/{key}/from_timestamp"] = 0.0
                row[f"videos/{key}/to_timestamp"] = entry.length / FRAME_RATE
            rows.append(row)
        episodes = f"meta/episodes/{_NUMBERED}.parquet".format(**_place(0))
        self._write(episodes, _parquet(pa.Table.from_pylist(rows)))
        table = pa.table({"task_index": range(len(tasks)), "task": tasks})
        table = table.replace_schema_metadata({"pandas": json.dumps(_TASKS_AS_PANDAS)})
        self._write("meta/tasks.parquet", _parquet(table))
        stats = {}
        for name in entries[0].moments:
            moments = np.array([entry.moments[name] for entry in entries])
            mean, square = np.average(moments[:, 2:], axis=0, weights=lengths)
            found = {"min": moments[:, 0].min(0), "max": moments[:, 1].max(0), "mean": mean}
            found["std"] = np.sqrt(np.maximum(square - mean**2, 0))
            shape = (3, 1, 1) if name in videos else (-1,)
            stats[name] = {key: value.reshape(shape).tolist() for key, value in found.items()}
            stats[name]["count"] = [int(lengths.sum())]
        self._write("meta/stats.json", json.dumps(stats).encode())
        named = {
            STATE: (*rig.joints, "gripper"),
            GOAL: GOAL_NAMES,
            ACTION: (*rig.joints, "gripper"),
        }
        features = {key: _feature("float32", [len(names)], names) for key, names in named.items()}
        features |= {key: _video_feature(camera) for key, camera in videos.items()}
        features["timestamp"] = _feature("float32", [1])
        features |= {name: _feature("int64", [1]) for name in _COUNTERS}
        info = {
            "codebase_version": LEROBOT_VERSION,
            "robot_type": rig.robot,
            "fps": FRAME_RATE,
            "total_episodes": len(entries),
            "total_frames": int(lengths.sum()),
            "total_tasks": len(tasks),
            "chunks_size": _FILES_IN_CHUNK,
            "splits": {"train": f"0:{len(entries)}"},
            "data_path": _DATA,
            "video_path": _VIDEO,
            "features": features,
        }
        self._write(_INFO, json.dumps(info, indent=1).encode())

    def _write(self, name: str, content: bytes) -> None:
        try:
            write_atomically(self.folder / name, content, private=False)
        except OSError as error:
            raise GraphCotError(f"Cannot write to {self.folder} ({error.strerror}).") from None


def _place(number: int) -> dict[str, int]:
    return {"chunk_index": number // _FILES_IN_CHUNK, "file_index": number % _FILES_IN_CHUNK}


def _own(number: int, name: str) -> str:
    return f"graphcot/episode-{number:06d}/{name}"


def _parquet(table: Any) -> bytes:
    pq.write_table(table, content := io.BytesIO())
    return content.getvalue()


def _feature(dtype: str, shape: list[int], names: tuple[str, ...] | None = None) -> dict[str, Any]:
    return {"dtype": dtype, "shape": shape, "names": names}


def _video_feature(camera: Pinhole) -> dict[str, Any]:
    size = {"height": camera.height, "width": camera.width, "channels": 3, "fps": FRAME_RATE}
    info = {
        f"video.{key}": it for key, it in {**size, "codec": "h264", "pix_fmt": "yuv420p"}.items()
    }
    shape = [camera.height, camera.width, 3]
    return _feature("video", shape, ("height", "width", "channels")) | {"info": info}
