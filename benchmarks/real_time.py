"""Whether the live graph keeps up with real time: `python -m benchmarks.real_time [SEED]`."""

import contextlib
import json
import sys
import time

import psutil

from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.standalone.environment import enter_ros


def measure(seed: int) -> dict[str, object]:
    import graphcot_ros.msg as msg

    from graphcot_ros.cli.live import LiveSession
    from graphcot_ros.core import topics

    parameters = resolve_parameters(LaunchArguments(scene="basic", seed=seed))
    launched = time.monotonic()
    with contextlib.closing(LiveSession(parameters, Listener())) as session:
        session.wait_until_ready()
        nodes = {name: psutil.Process(p.pid) for name, p in session.supervisor.processes.items()}
        graphs: list[bytes] = []
        horizons: list[bytes] = []
        subscribe = session.client.node.create_subscription
        subscribe(msg.SceneGraph, topics.SCENE_GRAPH, graphs.append, 10, raw=True)
        subscribe(msg.ActionChunk, topics.HORIZON, horizons.append, 10, raw=True)
        for node in nodes.values():
            node.cpu_percent()
        start, before = time.monotonic(), session.truth()[-1]
        outcome = session.execute(suite_task("basic", make_scene("basic", seed)).text)
        elapsed, after = time.monotonic() - start, session.truth()[-1]
        cores = {name: round(node.cpu_percent() / 100, 2) for name, node in nodes.items()}
        return {
            "task_done": outcome.success,
            "ready_after_s": round(start - launched, 1),
            "real_time_factor": round((after.time - before.time) / elapsed, 2),
            "commands_hz": round((after.commands - before.commands) / elapsed),
            "horizons_hz": round(len(horizons) / elapsed, 1),
            "graphs_hz": round(len(graphs) / elapsed, 1),
            "cores": {"all": round(sum(cores.values()), 2), **cores},
            "resident_gb": round(sum(node.memory_info().rss for node in nodes.values()) / 1e9, 2),
        }


if __name__ == "__main__":
    enter_ros()
    print(json.dumps(measure(int(sys.argv[1]) if sys.argv[1:] else 1000), indent=2))
