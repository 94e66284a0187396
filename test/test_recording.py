"""Writing bags, and keeping failures."""

import errno
import hashlib
import itertools
import os
import signal
import subprocess
import sys
import time
from unittest.mock import Mock

import numpy as np
import pytest
from rosbags.rosbag2 import Reader

from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import PlannerParameters, RecorderParameters
from graphcot_ros.messages.cdr import Entry, full_name, new, text_entry, typestore
from graphcot_ros.pipeline.arguments import parse_arguments, resolve_parameters
from graphcot_ros.recording import layout
from graphcot_ros.recording.blame import blame
from graphcot_ros.recording.failures import MARK
from graphcot_ros.recording.history import History
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.recording.recorder import Recorder
from graphcot_ros.recording.writing import BagWriter

RANDOM = np.random.default_rng(0)


def picture(size=10**5):
    return Entry.of(
        "/image", new("sensor_msgs/Image", data=np.frombuffer(RANDOM.bytes(size), np.uint8))
    )


def counted(bag):
    """By a reader that is not ours, and by ours."""
    with Reader(bag) as reader:
        count = sum(1 for _ in reader.messages())
    assert count == sum(1 for _ in read_bag(bag))
    return count


class Run:
    def __init__(self, **parameters):
        self.kept, self.now, self.planner_lives = [], 0.0, True
        self.recorder = Recorder(RecorderParameters(**parameters), self.kept.append)
        self.wait(6)

    def wait(self, seconds, size=10**5):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            self.recorder.on_arm_state(ArmState(self.now, np.zeros(7), np.zeros(7), 0), self.now)
            self.recorder.add(picture(size), self.now)
            if self.planner_lives:
                self.recorder.add(Entry.of(layout.PLANNER_CALLS, new("Call", number=1)), self.now)
            self.recorder.step(self.now)

    def tell(self, status="planned", **fields):
        outcome = new("Outcome", status=status, task_id=status == "planned", **fields)
        self.recorder.add(Entry.of(layout.OUTCOME, outcome), self.now)

    def task(self, success, seconds=1, size=10**5):
        self.tell()
        self.wait(seconds, size)
        self.tell(finished=True, success=success)
        self.wait(2)


def test_only_failures_are_kept_with_the_seconds_before_them(tmp_path):
    run = Run(failures_dir=str(tmp_path / "failures"))
    run.task(success=True)
    run.tell("answer")
    assert not list((tmp_path / "failures").iterdir())
    run.wait(10)
    began = run.now
    run.task(success=False)
    times = [time for time, _ in read_bag(*run.kept)]
    assert began - 4.2 < times[0] < began - 3.8 and times[-1] >= began + 2
    assert (tmp_path / "failures").stat().st_mode & 0o077 == 0


def test_a_running_task_is_on_disk_before_it_ends(tmp_path):
    run = Run(failures_dir=str(tmp_path))
    run.tell()
    run.wait(3)
    [record] = tmp_path.iterdir()
    assert counted(record) and max(time for time, _ in read_bag(record)) > run.now - 1


def test_failures_keep_to_the_budget_and_spare_what_was_asked_for(tmp_path):
    run = Run(failures_dir=str(tmp_path), failures_mb=80, record_dir=str(tmp_path / "0_mine"))
    run.task(success=False)
    for _ in range(30):
        run.tell("refused")
        run.wait(2)
    assert run.kept[0].exists() and not run.kept[1].exists() and run.kept[-1].exists()
    run.kept[0].rename(tmp_path / "1_saved")
    before = set(tmp_path.iterdir())
    run.task(success=True, seconds=12, size=10**6)  # more than the whole budget
    assert set(tmp_path.iterdir()) == before
    for _ in range(4):
        run.task(success=False, seconds=12, size=10**6)
    records = [mark.parent for mark in tmp_path.glob(f"2*/{MARK}")]
    assert sum(file.stat().st_size for each in records for file in each.iterdir()) < 80e6
    assert all(map(counted, records)) and counted(tmp_path / "1_saved")
    kept = [entry for _, entry in read_bag(run.kept[-1])]
    assert [e.message.finished for e in kept if e.topic == layout.OUTCOME][-2:] == [False, True]
    run.recorder.close()
    assert counted(tmp_path / "0_mine") > 2 * 10 * (run.now - 0.1)


def test_the_task_of_a_planner_that_dies_is_kept_and_blamed_on_it(tmp_path, kinematics):
    run, history = Run(failures_dir=str(tmp_path)), History()
    run.recorder.add(text_entry(layout.INSTRUCTION, "go home"), run.now)
    run.tell()
    run.planner_lives = False
    run.wait(30)
    for time_s, entry in read_bag(*run.kept):
        history.take(time_s, entry)
    assert time_s < run.now - 20 and blame(history.turns[0], kinematics).stage == "reasoning"


def test_a_failure_is_kept_although_the_disk_was_full_for_a_moment(tmp_path, monkeypatch):
    run = Run(failures_dir=str(tmp_path))
    run.tell()
    with monkeypatch.context() as patch:
        patch.setattr(os, "pwrite", Mock(side_effect=OSError(errno.ENOSPC, "No space")))
        run.wait(1)
    assert "No space" in run.recorder.problem
    run.tell(finished=True, success=False)
    run.wait(2)
    run.task(success=True)
    assert len(run.kept) == 1 and counted(*run.kept) and not run.recorder.problem


def test_a_recording_is_never_overwritten(tmp_path):
    with pytest.raises(BadInputError, match="not overwritten"):
        resolve_parameters(parse_arguments([f"record:={tmp_path}"]))
    with pytest.raises(BadInputError, match="name a new folder"):
        Recorder(RecorderParameters(record_dir=str(tmp_path)))


def test_log_times_go_on_when_the_arms_clock_goes_back(tmp_path):
    run = Run(record_dir=str(tmp_path / "bag"))
    run.recorder.on_arm_state(ArmState(0.5, np.zeros(7), np.zeros(7), 0), run.now)
    run.recorder.add(picture(), run.now + 1)
    run.recorder.close()
    times = [time for time, _ in read_bag(tmp_path / "bag")]
    assert times == sorted(times) and times[-1] == pytest.approx(7, abs=0.01)


WRITER = """
import resource, signal, sys, numpy as np
from graphcot_ros.core.observation import ArmState
from graphcot_ros.core.parameters import RecorderParameters
from graphcot_ros.messages.cdr import text_entry
from graphcot_ros.recording.recorder import Recorder
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
recorder, now = Recorder(RecorderParameters(record_dir=sys.argv[1])), 0
recorder.on_arm_state(ArmState(1, np.zeros(7), np.zeros(7), 0), 0)
while not recorder.problem:
    recorder.add(text_entry("/noise", np.random.bytes(50000).hex()), now := now + 0.1)
    recorder.step(now)
    print(now, flush=True)
sys.exit(recorder.problem)
"""


@pytest.mark.parametrize("end", ["killed", "disk full"])
def test_all_but_the_last_second_opens_after(tmp_path, end):
    limit = 3 * 10**6 if end == "disk full" else 10**10
    command = [sys.executable, "-c", WRITER, tmp_path / "bag", str(limit)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        lines = list(itertools.islice(process.stdout, 200))
        if end == "killed":
            time.sleep(0.013)
            process.send_signal(signal.SIGKILL)
        lines += process.stdout.readlines()
        assert end == "killed" or b"has ended (File too large)" in process.stderr.read()
    assert counted(tmp_path / "bag") >= len(lines) - 10 > 20


@pytest.mark.parametrize("writes", [2, 3])
def test_a_flush_that_is_cut_short_leaves_the_bag_whole(tmp_path, monkeypatch, writes):
    bag, calls, pwrite = BagWriter(tmp_path / "bag"), itertools.count(), os.pwrite
    bag.write(picture(), 1)
    bag.flush()
    bag.write(picture(), 2)
    monkeypatch.setattr(os, "pwrite", lambda *a: pwrite(*a) if next(calls) < writes else sys.exit())
    with pytest.raises(SystemExit):
        bag.flush()
    assert counted(tmp_path / "bag") == 1


def test_a_file_that_was_cut_off_is_read_to_the_cut(tmp_path):
    bag = BagWriter(tmp_path / "bag")
    for index in range(10):
        bag.write(picture(), index)
        bag.flush()
    [file] = bag.folder.glob("*.mcap")
    (bag.folder / "metadata.yaml").unlink()
    os.truncate(file, file.stat().st_size - 50000)
    assert len(list(read_bag(bag.folder))) == len(list(read_bag(file))) == 9


@pytest.mark.parametrize("name", ["absent", "old.bag", "text.mcap", "text.db3", "notes.txt", "."])
def test_what_is_no_bag_is_refused(tmp_path, name):
    if name not in ("absent", "."):
        (tmp_path / name).write_text("not a bag at all, whatever its name says")
    with pytest.raises(BadInputError, match="bag"):
        list(read_bag(tmp_path / name))


def test_no_password_is_recorded():
    parameters = PlannerParameters(language_url="http://me:secret@localhost:8080/v1?key=secret")
    recorded = layout.configuration_of(layout.configuration_entry("planner", parameters))
    assert recorded["parameters"]["language_url"] == "http://localhost:8080/v1"


def test_a_newer_format_is_refused():
    with pytest.raises(BadInputError, match="upgrade"):
        layout.configuration_of(text_entry(topics.CONFIGURATION, '{"format": 2}'))


def test_the_recorded_messages_are_those_of_this_format():
    """Changing one needs a new FORMAT_VERSION, and a way to read the bags of this one."""
    kinds = ("ActionChunk", "Call", "ControllerStatus", "Outcome", "ReasoningStep", "SceneGraph")
    digests = "".join(
        typestore().hash_rihs01(full_name(k)) for k in (*kinds, "SubGoal", "Tracking")
    )
    assert (layout.FORMAT_VERSION, hashlib.sha256(digests.encode()).hexdigest()[:12]) == (
        1,
        "75ffb6d87672",
    )
