"""Writes a rosbag2 folder with one MCAP file, which is whole after every flush."""

import contextlib
import io
import os
import struct
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from mcap.data_stream import RecordBuilder
from mcap.records import DataEnd, Footer
from mcap.writer import MCAP0_MAGIC, Writer

from graphcot_ros.core.resources import write_atomically
from graphcot_ros.messages.cdr import Entry, typestore
from graphcot_ros.recording.layout import LATCHED

METADATA = "metadata.yaml"
CHUNK_BYTES = 4 * 2**20
_RECORD_HEADER = struct.Struct("<BQ")
_PRIVATE_RECORD = 0x80  # which readers skip
_NEVER = {"sec": 9223372036, "nsec": 854775807}


def _ending() -> bytes:
    """Of a file without an index."""
    builder = RecordBuilder()
    DataEnd(0).write(builder)
    Footer(0, 0, 0).write(builder)
    return bytes(builder.end() + MCAP0_MAGIC)


class _Spool(io.BytesIO):
    """Holds what has yet to reach the file, and tells offsets as the file will have them."""

    offset = 0

    def tell(self) -> int:
        return self.offset + super().tell()

    def take(self) -> bytes:
        data, self.offset = self.getvalue(), self.tell()
        self.seek(0)
        self.truncate()
        return data


class BagWriter:
    """Any method may raise OSError. The bag then holds all that was flushed before."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self.folder, self._name = folder, f"{folder.name}_0.mcap"
        self._file = (folder / self._name).open("xb", buffering=0)
        self._spool = _Spool()
        self._writer: Any = Writer(self._spool, CHUNK_BYTES)
        self._writer.start("ros2", "graphcot_ros")
        self._schemas: dict[str, int] = {}
        self._channels: dict[str, tuple[int, dict[str, Any]]] = {}
        self._counts = Counter[str]()
        self._first_ns = self._last_ns = 0
        self._file.write(self._spool.take() + _ending())

    @property
    def size(self) -> int:
        return self._spool.tell()

    def write(self, entry: Entry, time_ns: int) -> None:
        """Times rise strictly, so that every reader gives the same order."""
        self._last_ns = max(time_ns, self._last_ns + 1)
        self._first_ns = self._first_ns or self._last_ns
        channel = self._channels.get(entry.topic) or self._add_channel(entry)
        self._writer.add_message(channel[0], self._last_ns, entry.raw, self._last_ns)
        self._counts[entry.topic] += 1

    def flush(self) -> None:
        self._writer.flush()
        self._append(_ending())
        document = {"rosbag2_bagfile_information": self._metadata()}
        write_atomically(self.folder / METADATA, _dumped(document).encode(), private=False)

    def close(self) -> None:
        with self._file:
            self.flush()
            self._writer.add_metadata("rosbag2", {"serialized_metadata": _dumped(self._metadata())})
            self._writer.finish()
            self._append(b"")

    def abandon(self) -> None:
        self._file.close()

    def _append(self, ending: bytes) -> None:
        """The new end comes first, and the data is hidden in a private record until it is whole."""
        start, old_ending = self._spool.offset, _ending()
        data, header = self._spool.take() + ending, _RECORD_HEADER.size
        hidden = len(data) - len(old_ending)
        if not hidden:
            return
        try:
            self._put(data[hidden:], start + hidden)
            self._put(_RECORD_HEADER.pack(_PRIVATE_RECORD, hidden - header), start)
            self._put(data[header:hidden], start + header)
            self._put(data[:header], start)
        except OSError:
            with contextlib.suppress(OSError):
                self._file.truncate(start + len(old_ending))
                self._put(old_ending, start)
            raise

    def _put(self, data: bytes, offset: int) -> None:
        done = 0
        while done < len(data):
            done += os.pwrite(self._file.fileno(), data[done:], offset + done)

    def _add_channel(self, entry: Entry) -> tuple[int, dict[str, Any]]:
        store, kind = typestore(), entry.kind
        if kind not in self._schemas:
            definition = store.generate_msgdef(kind, ros_version=2)[0].encode()
            self._schemas[kind] = self._writer.register_schema(kind, "ros2msg", definition)
        qos = {
            "history": "keep_last",
            "depth": 100,
            "reliability": "reliable",
            "durability": "transient_local" if entry.topic in LATCHED else "volatile",
            **{
                name: dict(_NEVER) for name in ("deadline", "lifespan", "liveliness_lease_duration")
            },
            "liveliness": "automatic",
            "avoid_ros_namespace_conventions": False,
        }
        digest = store.hash_rihs01(kind)
        described = {"offered_qos_profiles": _dumped([qos]), "topic_type_hash": digest}
        channel = self._writer.register_channel(entry.topic, "cdr", self._schemas[kind], described)
        self._channels[entry.topic] = (
            channel,
            {
                "name": entry.topic,
                "type": kind,
                "serialization_format": "cdr",
                "offered_qos_profiles": [qos],
                "type_description_hash": digest,
            },
        )
        return self._channels[entry.topic]

    def _metadata(self) -> dict[str, Any]:
        def span() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first_ns},
                "duration": {"nanoseconds": self._last_ns - self._first_ns},
                "message_count": self._counts.total(),
            }

        return {
            "version": 9,
            "storage_identifier": "mcap",
            **span(),
            "topics_with_message_count": [
                {"topic_metadata": described, "message_count": self._counts[topic]}
                for topic, (_, described) in self._channels.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._name],
            "files": [{"path": self._name, **span()}],
            "custom_data": None,
            "ros_distro": "jazzy",
        }


def _dumped(content: object) -> str:
    return yaml.dump(content, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
