"""The folder in which failures are kept unasked, within a budget."""

import contextlib
import shutil
from collections import Counter
from datetime import datetime
from pathlib import Path

from graphcot_ros.core import topics
from graphcot_ros.core.parameters import RecorderParameters
from graphcot_ros.core.resources import data_directory
from graphcot_ros.messages.camera import PICTURE_KINDS
from graphcot_ros.messages.cdr import Entry, text_entry
from graphcot_ros.recording import layout
from graphcot_ros.recording.writing import BagWriter

# Only a folder is ever deleted that holds this file, with the folder's own name in it.
MARK = "kept_unasked"
TASK, REFUSAL = "task", "refusal"
# Of the budget, for the task that is running, so that one that succeeds has pushed nothing out.
RUNNING_SHARE = 1 / 3
THINNING = 10
_WORDS = (layout.INSTRUCTION, layout.OUTCOME, layout.CONTROLLER, topics.REASONING)


class Record(BagWriter):
    """However long a task takes, its record keeps to a size, and tells how the task ended."""

    def __init__(self, folder: Path, room: float) -> None:
        super().__init__(folder)
        self._room, self._offered = room, Counter[str]()

    def write(self, entry: Entry, time_ns: int) -> None:
        used = self.size / self._room
        if used > 0.6 and entry.kind in PICTURE_KINDS:
            if not self._offered:
                super().write(
                    text_entry(layout.THINNED, "Pictures are left out from here."), time_ns
                )
            self._offered[entry.topic] += 1
            if used > 0.8 or self._offered[entry.topic] % THINNING:
                return
        if used < 0.9 or entry.topic in _WORDS:
            super().write(entry, time_ns)


class Failures:
    def __init__(self, parameters: RecorderParameters) -> None:
        # Apart, so that no evaluation can push out what happened to a real arm.
        own = data_directory() / "failures" / ("simulated" if parameters.simulated else "real")
        self.folder = Path(parameters.failures_dir or own).expanduser().absolute()
        self.budget = round(parameters.failures_mb * 1e6)

    def new_place(self) -> Path:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)  # it has pictures of the room
        self.prune()  # of what a killed run has left
        return self.folder / f"{datetime.now():%Y_%m_%d-%H_%M_%S_%f}"

    def begin(self) -> Record:
        return Record(self.new_place(), RUNNING_SHARE * self.budget)

    def prune(self) -> None:
        """Refusals go first, and then the oldest; but never the newest."""
        records = []
        for file in self.folder.glob(f"*/{MARK}"):
            with contextlib.suppress(FileNotFoundError):  # another process has pruned it
                (kind, _, name), record = file.read_text().partition(" "), file.parent
                if name == record.name and not record.is_symlink():
                    size = sum(each.stat().st_size for each in record.iterdir())
                    records.append((kind != REFUSAL, record, size))
        excess = sum(size for *_, size in records) - (1 - RUNNING_SHARE) * self.budget
        newest = max((record for _, record, _ in records), default=None)
        for _, record, size in sorted(records):
            if excess > 0 and (record != newest or size > self.budget):
                shutil.rmtree(record, ignore_errors=True)
                excess -= size


def mark(record: Path, kind: str) -> None:
    (record / MARK).write_text(f"{kind} {record.name}")
