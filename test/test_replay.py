"""Recomputing recordings, and reading other people's bags."""

import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import cv2
import pytest
from bags import TOPICS, kept_from, recording, replay, strangers_bag
from builders import graphcot, unchecked
from rosbags.rosbag2 import StoragePlugin

from graphcot_ros.calibration.file import read_calibration, write_calibration
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.parameters import DriverParameters, RecorderParameters
from graphcot_ros.messages.cdr import Entry, new, text_entry
from graphcot_ros.reasoning.skills import arm
from graphcot_ros.recording import layout
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.recording.writing import BagWriter


@pytest.fixture(scope="module")
def bag(models, tmp_path_factory):
    """A ban, a question, a pick; and much later, with the mug still in hand, two failures."""
    path = tmp_path_factory.mktemp("replay") / "bag"
    with recording(models, path) as session:
        assert session.execute("do not touch the bottle").status == "answer"
        assert session.execute("pick up the mug").status == "question"
        assert session.execute("the red one").success
        session.wait(5)
        assert session.instruct("put it in the box").goals
        session.wait(1)
        session.controller.stop(f"{topics.STOP} was called")
        session.wait(1)
        session.controller.resume(session.now)
        session.wait(5)
        assert "told not to touch" in session.execute("pick up the bottle").reply
        session.wait(0.5)
    return path


def test_an_unchanged_recording_is_identical(models, bag):
    found = replay(models, bag)
    assert found.identical and found.exact and found.frames > 60
    assert [each.now for each in found.exchanges] == [each.recorded for each in found.exchanges]
    assert len(found.exchanges) == 5


def test_a_changed_calibration_is_a_difference_in_perception(models, bag, tmp_path):
    calibration = read_calibration(Path(unchecked().calibration.file))
    assert replay(models, bag, player={"file": unchecked().calibration.file}).identical
    x, y, z = calibration.translation
    write_calibration(
        file := tmp_path / "off.calib", replace(calibration, translation=(x, y + 0.003, z))
    )
    first = replay(models, bag, player={"file": str(file)}).differences[0]
    assert first.stage == "perception" and first.time_s < 0.5


def test_a_changed_skill_is_a_difference_in_reasoning(models, bag, monkeypatch):
    monkeypatch.setattr(
        arm.Load, "backed_off", lambda _, pose: arm.at_height(pose, pose[2, 3] + 0.2)
    )
    [only] = replay(models, bag).differences
    assert only.stage == "reasoning" and "move above the red mug" in only.text


@pytest.mark.parametrize(
    ("changes", "stage"),
    [
        ({"scene_graph": {"keep_out": "0.25 -0.46 0 0.45 -0.26 0.5"}}, "perception"),
        ({"planner": {"speed": 0.2}}, "reasoning"),
    ],
)
def test_a_changed_parameter_is_a_difference(models, bag, changes, stage):
    assert replay(models, bag, **changes).differences[0].stage == stage


def test_a_camera_that_began_before_tf_among_other_transports(models, bag, tmp_path):
    writer, depth = BagWriter(tmp_path / "theirs"), topics.camera_topic(topics.DEPTH)
    static = []
    for time, entry in takewhile(lambda each: each[0] < 10, read_bag(bag)):
        if entry.topic == depth:
            pixels = entry.message.data.view("<u2").reshape(480, 640)
            png = {"format": "16UC1; png compressed ", "data": cv2.imencode(".png", pixels)[1]}
            packed = new("sensor_msgs/CompressedImage", header=entry.message.header, **png)
            entry = Entry.of(f"{depth}/compressed", packed)
        if entry.topic == topics.TF_STATIC:
            static.append(entry)
        elif entry.topic.startswith("/camera") or (entry.topic == topics.TF and time > 7):
            writer.write(entry, round(time * 1e9))
    for entry in static:
        writer.write(entry, 0)
    writer.close()
    found = replay(models, writer.folder)
    assert "have no TF" in found.notes[-1] and "no arm" not in " ".join(found.notes)
    assert {"brown box", "blue mug"} <= {n.caption[3:] for n in found.graph.nodes.values()}


def test_kept_failures_replay_with_what_was_said_and_held_before(models, bag, tmp_path):
    kept = kept_from(bag, RecorderParameters(failures_dir=str(tmp_path)))
    for record, reply in zip(kept, ("I will put the red mug", "told not to touch"), strict=True):
        found = replay(models, record)
        assert found.identical and not found.exact, found.differences
        assert reply in found.exchanges[-1].now["reply"]
    calibration = read_calibration(Path(unchecked().calibration.file))
    x, y, z = calibration.translation
    write_calibration(
        file := tmp_path / "off.calib", replace(calibration, translation=(x, y + 0.03, z))
    )
    assert replay(models, kept[0], player={"file": str(file)}).differences[0].stage == "perception"


def test_the_command_tries_another_instruction_without_ros(bag):
    code = "import sys; sys.modules['rclpy'] = sys.modules['std_msgs'] = None\n"
    code += "from graphcot_ros.cli.main import main; main()"
    arguments = ["replay", bag, "--instruction", "拿起蓝色的杯子", "--json", "attempts:=2"]
    result = subprocess.run(
        [sys.executable, "-c", code, *arguments], capture_output=True, text=True
    )
    found = json.loads(result.stdout)
    assert result.returncode == 0 and found["first_difference"]["stage"] == "reasoning"
    assert "蓝色的杯子" in found["instructions"][0]["now"]["reply"]
    assert "did you mean 'attempts'" in graphcot("replay", bag, "atempts:=2").stderr


READERS = """
import sys
from pathlib import Path
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from rosbags.highlevel import AnyReader
sys.modules["graphcot_ros"] = None
bag = Path(sys.argv[1])
with AnyReader([bag]) as reader:
    messages = (reader.deserialize(raw, c.msgtype) for c, _, raw in reader.messages())
    print(reader.message_count, sum(1 for _ in messages))
with next(bag.glob("*.mcap")).open("rb") as file:
    print(sum(1 for _ in make_reader(file, True, [DecoderFactory()]).iter_decoded_messages()))
"""


def test_other_readers_decode_every_message_without_this_package(bag):
    counts = subprocess.check_output([sys.executable, "-c", READERS, bag], text=True).split()
    assert set(map(int, counts)) == {sum(1 for _ in read_bag(bag))}


def test_playing_a_recording_reaches_no_controller(bag):
    driver = DriverParameters()
    commands = {topics.SUBGOAL, topics.HORIZON, driver.trajectory_topic, driver.commands_topic}
    recorded = {entry.topic: entry.kind for _, entry in read_bag(bag)}
    assert {layout.SUBGOAL, layout.HORIZON, topics.CHUNK, topics.TRACKING} <= recorded.keys()
    assert commands.isdisjoint(recorded) and not any("Traject" in k for k in recorded.values())


def test_a_bag_cannot_name_code_to_run(models, bag, tmp_path):
    (skill := tmp_path / "skill.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")

    def tampered(name, **values):
        writer = BagWriter(tmp_path / name)
        for index, (time, entry) in zip(range(400), read_bag(bag), strict=False):
            if entry.topic == layout.CONFIGURATION:
                content = layout.configuration_of(entry)
                content["parameters"] |= values
                entry = text_entry(entry.topic, json.dumps(content))
            writer.write(entry, round(time * 1e9) + index)
        writer.close()
        return writer.folder

    found = replay(models, tampered("skill", skill_files=str(skill)))
    assert "skill_files" in found.notes[0] and not (tmp_path / "ran").exists()
    with pytest.raises(BadInputError, match="--robot"):
        replay(models, tampered("robot", robot=str(tmp_path / "arm.yaml")))


@pytest.mark.parametrize("storage", list(StoragePlugin))
def test_a_strangers_bag_of_camera_and_tf_is_perceived_and_planned_on(models, tmp_path, storage):
    found = replay(
        models,
        strangers_bag(tmp_path / "theirs", 6, storage).rename(tmp_path / "跑 #3"),
        "pick up the mug on my left",
    )
    assert found.identical is None and found.frames == 6
    assert len(found.graph.nodes) == 7  # with the base of an arm that TF does not show
    mugs = [node for node in found.graph.nodes.values() if node.label in ("mug", "cup")]
    assert found.exchanges[0].now["targets"] == [min(mugs, key=lambda n: n.box.center[1]).id]


def test_a_bag_without_a_whole_camera_says_what_it_has(models, tmp_path):
    with pytest.raises(BadInputError, match=f"no camera info.*{TOPICS[0]}"):
        replay(models, strangers_bag(tmp_path / "theirs", 2, topics=TOPICS[:2]))


def test_memory_does_not_grow_with_the_bag(models, tmp_path):
    peaks = []
    for seconds in (6, 30):
        with recording(models, tmp_path / str(seconds)) as session:
            session.wait(seconds)
        tracemalloc.start()
        assert replay(models, tmp_path / str(seconds)).frames >= 5 * seconds
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 8e6  # the frames between are 180 MB
