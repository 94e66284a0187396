"""The recorder stage: entries in; the user's recording, and a record of each failure, out."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from graphcot_ros.core import topics
from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import RecorderParameters
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.drivers import joint_state_messages
from graphcot_ros.recording import layout
from graphcot_ros.recording.failures import REFUSAL, TASK, Failures, mark
from graphcot_ros.recording.lead_in import LeadIn
from graphcot_ros.recording.writing import BagWriter
from graphcot_ros.robot.profile import load_profile

FLUSH_S = 0.4
TAIL_S = 1.0  # after a failure, in which the arm comes to rest
PLANNER_SILENCE_S = 5.0
_PATIENCE_S = 120.0  # for the arm's clock


class Recorder:
    """`now` is local monotonic time. Log times are the arm's clock, kept from going back."""

    def __init__(
        self, parameters: RecorderParameters, on_kept: Callable[[Path], None] = lambda _: None
    ) -> None:
        self.lead_in = LeadIn()
        self._profile, self._on_kept = load_profile(parameters.robot), on_kept
        self._failures = Failures(parameters)
        self._problems: dict[str, str] = {}
        self._clock, self._shift, self._logged = ArmClock(), 0.0, 0.0
        self._unclocked: list[tuple[Entry, float]] | None = []
        self._asked: BagWriter | None = None
        self._record: BagWriter | None = None  # of the running task, until that has succeeded
        self._kind, self._keeps, self._running = REFUSAL, False, False
        self._ends_at = self._flushed_at = self._planner_heard = 0.0
        if parameters.record_dir:
            folder = Path(parameters.record_dir).expanduser().absolute()
            try:
                self._asked = BagWriter(folder)
                if parameters.record_unasked:
                    mark(folder, TASK)
            except OSError as error:
                raise BadInputError(
                    f"Cannot record to {folder} ({error.strerror}): name a new folder."
                ) from None

    @property
    def problem(self) -> str:
        return "; ".join(self._problems.values())

    def on_arm_state(self, arm: ArmState, now: float) -> None:
        if self._clock.observe(arm.stamp, now):
            self._shift = max(self._logged - arm.stamp, 0)
        self._begin()
        [message] = joint_state_messages(arm, self._profile)
        self.add(Entry.of(topics.JOINT_STATES, message), now)

    def add(self, entry: Entry, now: float) -> None:
        if self._unclocked is not None:
            self._unclocked.append((entry, now))
            waited = now - self._unclocked[0][1]
            if waited > _PATIENCE_S or entry.topic in (topics.SCENE_GRAPH, layout.OUTCOME):
                self._clock.observe(time.time(), now)
                self._begin()
            return
        self._logged = max(self._clock.now(now) + self._shift, self._logged)
        time_ns = round(self._logged * 1e9)
        for bag in filter(None, (self._asked, self._record)):
            bag.write(entry, time_ns)
        if self._failures.budget:
            self.lead_in.add(entry, time_ns, now)
            if entry.topic == layout.OUTCOME:
                self._follow(entry, now)
            elif entry.topic == layout.PLANNER_CALLS:
                self._planner_heard = now
                if self._running and entry.message.number == 0:  # it was restarted
                    self._fail(now)

    def step(self, now: float) -> None:
        if now - self._flushed_at < FLUSH_S:
            return
        self._flushed_at = now
        if self._asked:
            with self._writing_asked():
                self._asked.flush()
        if self._running and now - self._planner_heard > PLANNER_SILENCE_S:
            self._fail(now)
        if record := self._record:
            with self._writing_record():
                record.flush()
                if not self._running and now > self._ends_at:
                    self._close_record()

    def close(self) -> None:
        self._begin()
        with self._writing_record():
            self._close_record()
        if self._asked:
            with self._writing_asked():
                self._asked.close()
        self._asked = None

    def _begin(self) -> None:
        waiting, self._unclocked = self._unclocked or [], None
        for entry, now in waiting:
            self.add(entry, now)

    def _follow(self, entry: Entry, now: float) -> None:
        """A task is written as it runs, so that it is there even if everything is killed."""
        outcome = entry.message
        if outcome.finished and not outcome.success:
            self._fail(now)
        elif outcome.finished:
            self._running = False
            if not self._keeps:
                with self._writing_record():
                    self._close_record()
        elif outcome.status == "planned" and outcome.task_id:
            self._running, self._planner_heard = True, now
            self._open_record(TASK)
        elif outcome.status == "refused" and not self._running:
            self._keeps = True
            self._open_record(self._kind)

    def _fail(self, now: float) -> None:
        self._running, self._keeps, self._ends_at = False, True, now + TAIL_S
        self._open_record(TASK)  # afresh, if the disk was full for a while

    def _open_record(self, kind: str) -> None:
        """One that is open already goes on."""
        with self._writing_record():
            fresh, self._kind = self._record is None, kind
            self._record = record = self._record or self._failures.begin()
            mark(record.folder, kind)
            for entry, time_ns in self.lead_in if fresh else ():
                record.write(entry, time_ns)
            record.flush()
            self._problems.pop("failures", None)

    def _close_record(self) -> None:
        if self._record and (self._keeps or self._running):
            self._record.close()
            self._failures.prune()
            self._on_kept(self._record.folder)
        elif self._record:
            shutil.rmtree(self._record.folder)
        self._forget_record()

    def _forget_record(self) -> None:
        if self._record:
            self._record.abandon()
        self._record, self._kind, self._keeps = None, REFUSAL, False

    @contextmanager
    def _writing_asked(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if bag := self._asked:
                self._problems["asked"] = f"recording to {bag.folder} has ended ({error.strerror})"
                bag.abandon()
            self._asked = None

    @contextmanager
    def _writing_record(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            folder = self._failures.folder
            self._problems["failures"] = f"a task was not kept in {folder} ({error.strerror})"
            self._forget_record()
