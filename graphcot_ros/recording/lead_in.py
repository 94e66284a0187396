"""The last few seconds, and what from before them still holds: the start of a failure's record."""

import contextlib
from collections import deque
from collections.abc import Iterator

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import Transform
from graphcot_ros.messages.cdr import Entry
from graphcot_ros.messages.geometry import tf_message, transforms_in
from graphcot_ros.recording import layout

LEAD_IN_S = 4.0
MOST_BYTES = 200 * 10**6
MOST_EARLIER = 50  # instructions


class LeadIn:
    def __init__(self) -> None:
        self._recent: deque[tuple[float, int, Entry]] = deque()
        self._bytes = 0
        self._heard_at: float | None = None  # of an instruction that awaits its decision
        self._lasting: dict[str, Entry] = {}
        self._static: dict[str, Transform] = {}
        self._graph: Entry | None = None
        self._earlier: deque[tuple[Entry, Entry]] = deque(maxlen=MOST_EARLIER)

    def add(self, entry: Entry, time_ns: int, now: float) -> None:
        self._recent.append((now, time_ns, entry))
        self._bytes += len(entry.raw)
        if entry.topic == layout.INSTRUCTION and self._heard_at is None:
            self._heard_at = now
        since = (now if self._heard_at is None else self._heard_at) - LEAD_IN_S
        while self._recent and (self._recent[0][0] < since or self._bytes > MOST_BYTES):
            old = self._recent.popleft()[2]
            self._bytes -= len(old.raw)
            self.retire(old)
        if entry.topic == layout.OUTCOME:
            self._heard_at = None

    def retire(self, entry: Entry) -> None:
        if entry.topic in layout.LASTING:
            self._lasting[entry.topic] = entry
        elif entry.topic == layout.CONFIGURATION:
            with contextlib.suppress(BadInputError):  # anyone may publish there
                self._lasting[layout.configuration_of(entry)["node"]] = entry
        elif entry.topic == topics.TF_STATIC:
            self._static |= {each.child: each for each in transforms_in(entry)}
        elif entry.topic == topics.SCENE_GRAPH:
            self._graph = entry._replace(topic=layout.EARLIER_GRAPH)
        elif entry.topic == layout.INSTRUCTION and self._graph:
            self._earlier.append((self._graph, entry._replace(topic=layout.EARLIER_INSTRUCTION)))

    def __iter__(self) -> Iterator[tuple[Entry, int]]:
        start_ns = self._recent[0][1] if self._recent else 0
        static = Entry.of(topics.TF_STATIC, tf_message(self._static.values()))
        earlier = (entry for turn in self._earlier for entry in turn)
        for entry in (*self._lasting.values(), static, *earlier):
            yield entry, start_ns
        for _, time_ns, entry in self._recent:
            yield entry, time_ns
