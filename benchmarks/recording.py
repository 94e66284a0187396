"""Recording and replay: `python -m benchmarks.recording jitter | replay | kept A:B`."""

import contextlib
import json
import signal
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from graphcot_ros.core import topics
from graphcot_ros.core.parameters import RecorderParameters, SceneGraphParameters
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.perception.models import Models
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.lockstep import Lockstep
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.recording.recorder import Recorder
from graphcot_ros.recording.replay.running import Replayer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.environment import enter_ros

SEED = 9200


def jitter(folder: Path) -> dict[str, Any]:
    """Gaps between the controller's 1 kHz commands in one task, by when each was sent."""
    enter_ros()
    from rclpy.qos import QoSProfile
    from std_msgs.msg import Float64MultiArray

    from graphcot_ros.cli.live import LiveSession
    from graphcot_ros.nodes.polling import NeverExecuted

    report = {}
    for name, sent in (("absent", signal.SIGKILL), ("writing", 0), ("frozen", signal.SIGSTOP)):
        arguments = LaunchArguments(scene="basic", seed=SEED, record=str(folder / name))
        with contextlib.closing(LiveSession(resolve_parameters(arguments), Listener())) as session:
            session.wait_until_ready()
            recorder = session.supervisor.processes.pop("recorder")
            recorder.send_signal(sent)
            kind, depth = Float64MultiArray, QoSProfile(depth=4000)
            handle = session.client.node.create_subscription(
                kind, topics.ARM_COMMANDS, print, depth, callback_group=NeverExecuted()
            ).handle
            times: list[int] = []

            def take(handle: Any = handle, times: list[int] = times) -> None:
                with handle:
                    while taken := handle.take_message(Float64MultiArray, True):
                        times.append(taken[1]["source_timestamp"])

            session.client.node.create_timer(0.5, take)
            done = session.execute(suite_task("basic", make_scene("basic", SEED)).text).success
            recorder.kill()
            recorder.wait()
        late = np.abs(np.diff(times) / 1e6 - 1)
        report[name] = {"done": done, "p99_ms": np.percentile(late, 99), "worst_ms": late.max()}
    return report


def replay(folder: Path) -> dict[str, Any]:
    """The command's time and peak memory on one task, and on a run ten times as long."""
    models, report = Models(SceneGraphParameters()), {}
    for seconds in (20, 200):
        with _session(models, SEED, bag := folder / str(seconds)) as session:
            session.execute(suite_task("basic", session.world.scene).text)
            session.wait(seconds - session.now)
        for command in (["replay"], ["report", "--out", str(folder / "report.html")]):
            start = time.monotonic()
            program = [sys.executable, "-m", "graphcot_ros.cli", *command, str(bag)]
            process, peak = psutil.Popen(program, stdout=sys.stderr), 0
            while process.poll() is None:
                with contextlib.suppress(psutil.Error):
                    peak = max(peak, process.memory_info().rss)
                time.sleep(0.05)
            report[f"{command[0]}_{seconds}_s"] = {
                "status": process.returncode,
                "seconds": round(time.monotonic() - start, 1),
                "peak_mb": peak // 10**6,
            }
    return report


def kept(folder: Path, seeds: str) -> dict[str, Any]:
    """Whether failures from the middle of a run replay as identical, before and after a task."""
    models, found = Models(SceneGraphParameters()), dict[str, list[str]]()
    for seed in range(*map(int, seeds.split(":"))):
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            with _session(models, seed, bag := Path(scratch, "bag")) as session:
                text = suite_task("basic", session.world.scene).text
                session.wait(5)
                session.instruct(text)
                session.wait(1.5)
                for words in ("stop", "go home", text, "pick up the giraffe"):
                    session.execute(words)
                    session.wait(2)
            records: list[Path] = []
            recorder = Recorder(RecorderParameters(failures_dir=scratch), records.append)
            for logged, entry in read_bag(bag):
                recorder.add(entry, logged)
                recorder.step(logged)
            recorder.close()
            for name, record in (("before", records[0]), ("after", records[-1])):
                differences = Replayer({}, "", lambda _: models).run(record).differences
                found.setdefault(name, []).append(differences[0].text if differences else "")
    return {
        name: {"identical": texts.count(""), "differences": list(filter(None, texts))}
        for name, texts in found.items()
    }


@contextlib.contextmanager
def _session(models: Models, seed: int, bag: Path) -> Any:
    parameters = resolve_parameters(LaunchArguments(scene="basic", seed=seed, record=str(bag)))
    session = Lockstep(parameters, make_scene("basic", seed), models, Listener())
    with contextlib.closing(session):
        session.wait_until_ready()
        yield session


if __name__ == "__main__":
    run: Any = {"jitter": jitter, "replay": replay, "kept": kept}[sys.argv[1]]
    with tempfile.TemporaryDirectory() as temporary:
        print(json.dumps(run(Path(temporary), *sys.argv[2:]), indent=1, ensure_ascii=False))
