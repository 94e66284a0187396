"""The folder in which failures are kept unasked, within a budget."""

import contextlib
import shutil
from datetime import datetime
from pathlib import Path

from graphcot_ros.core.parameters import RecorderParameters
from graphcot_ros.core.resources import data_directory
from graphcot_ros.recording.writing import BagWriter

# Only a folder that holds this file is ever deleted. Its text says what was kept.
MARK = "kept_unasked"
TASK, REFUSAL = "task", "refusal"


class Failures:
    def __init__(self, parameters: RecorderParameters) -> None:
        # Apart, so that no evaluation can push out what happened to a real arm.
        own = data_directory() / "failures" / ("simulated" if parameters.simulated else "real")
        self.folder = Path(parameters.failures_dir or own).expanduser().absolute()
        self.budget = round(parameters.failures_mb * 1e6)

    def begin(self, kind: str) -> BagWriter:
        bag = BagWriter(self._new_place())
        self.mark(bag.folder, kind)
        return bag

    def adopt(self, recording: Path) -> Path | None:
        """Keep a copy of a whole recording, if the budget has room for it."""
        if (size := _size(recording)) > self.budget:
            return None
        self.prune(room=size)
        (place := self._new_place()).mkdir()
        self.mark(place, TASK)
        return Path(shutil.copytree(recording, place, dirs_exist_ok=True))

    def mark(self, record: Path, kind: str) -> None:
        (record / MARK).write_text(kind)

    def prune(self, room: int = 0, spared: Path | None = None) -> None:
        """Refusals go first, and then the oldest."""
        records = []
        for mark in self.folder.glob(f"*/{MARK}"):
            with contextlib.suppress(FileNotFoundError):  # another process has pruned it
                records.append((mark.read_text() != REFUSAL, mark.parent, _size(mark.parent)))
        excess = sum(size for *_, size in records) + room - self.budget
        for _, record, size in sorted(records):
            if excess > 0 and record != spared and not record.is_symlink():
                shutil.rmtree(record, ignore_errors=True)
                excess -= size

    def _new_place(self) -> Path:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # it has pictures of the room
        return self.folder / f"{datetime.now():%Y_%m_%d-%H_%M_%S_%f}"


def _size(record: Path) -> int:
    return sum(file.stat().st_size for file in record.iterdir())
