"""Reads any rosbag2, as a folder or as one of its files, a message at a time."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mcap.exceptions import EndOfFile
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.rosbag2 import Reader

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.resources import read_yaml
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.recording import layout
from graphcot_ros.recording.writing import METADATA

_LARGEST_RECORD = 2**30
_OPENING_S = 5.0  # within which a recording of ours has a configuration
_FIX = "give a rosbag2 folder, or its .mcap or .db3 file"


def read_bag(path: Path) -> Iterator[tuple[float, Entry]]:
    """With the time at which each was logged."""
    path = path.parent if path.name == METADATA else path
    try:
        for file in _files(path):
            yield from (_stream if file.suffix == ".mcap" else _through_rosbags)(file)
    except GraphCotError:
        raise
    except Exception as error:  # each layer of a damaged file fails in its own way
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise BadInputError(f"Cannot read the bag {path} ({cause}): {_FIX}.") from None


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInputError(f"There is no bag at {path}: {_FIX}.")
    if path.suffix == ".bag" and path.is_file():
        raise BadInputError(f"{path} is a ROS 1 bag: convert it with `rosbags-convert`.")
    folder = path if path.is_dir() else path.parent
    if (folder / METADATA).is_file():
        described = read_yaml(folder / METADATA, "bag's metadata", _FIX).get(
            "rosbag2_bagfile_information", {}
        )
        if described.get("compression_format"):
            return [folder]
    # By the folder's content, since a recorder that was killed leaves no metadata.
    files = [*path.glob("*.mcap"), *path.glob("*.db3")] if path.is_dir() else [path]
    if not files:
        raise BadInputError(f"The folder {path} holds no bag: {_FIX}.")
    return sorted(files, key=lambda file: (len(file.name), file.name))


def _stream(file: Path) -> Iterator[tuple[float, Entry]]:
    """It needs no index, so memory stays flat and a file that was cut off is read to the cut."""
    kinds: dict[int, str] = {}
    channels: dict[int, tuple[str, str]] = {}
    with file.open("rb") as stream:
        reader = StreamReader(stream, validate_crcs=True, record_size_limit=_LARGEST_RECORD)
        try:
            for record in reader.records:
                if isinstance(record, Message):
                    yield record.log_time * 1e-9, Entry(*channels[record.channel_id], record.data)
                elif isinstance(record, Channel):
                    channels[record.id] = record.topic, kinds.get(record.schema_id, "")
                elif isinstance(record, Schema):
                    kinds[record.id] = record.name
        except Exception as error:
            if not (channels and (isinstance(error, EndOfFile) or not stream.read(1))):
                raise


def _through_rosbags(path: Path) -> Iterator[tuple[float, Entry]]:
    with tempfile.TemporaryDirectory(prefix="graphcot_") as folder:
        # It opens a database by URI, in which `#` and `?` would end the path.
        (link := Path(folder, "bag" + path.suffix * path.is_file())).symlink_to(path.absolute())
        with Reader(link) as reader:
            for connection, time_ns, raw in reader.messages():
                yield time_ns * 1e-9, Entry(connection.topic, connection.msgtype, bytes(raw))


def recorded_configurations(path: Path) -> dict[str, dict[str, Any]]:
    """By node, as they were when perception and the planner began. Nothing in another's bag."""
    found: dict[str, dict[str, Any]] = {}
    began, start = set[str](), None
    for time, entry in read_bag(path):
        start = time if start is None else start
        if entry.topic == layout.CONFIGURATION:
            configuration = layout.configuration_of(entry)
            found.setdefault(configuration["node"], configuration)
        began |= {entry.topic} & {layout.PERCEPTION_CALLS, layout.PLANNER_CALLS}
        whole = len(began) == 2 and found.keys() >= {"scene_graph", "planner"}
        if whole or (not found and time > start + _OPENING_S):
            break
    return found
