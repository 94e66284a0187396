"""The real node processes, each run in a domain of its own."""

import contextlib
import json
import signal
import subprocess
import sys
import time

import av
import numpy as np
import psutil
import pytest
from bags import strangers_bag
from builders import GRAPHCOT, assert_clean, desk, graphcot

from graphcot_ros.core.resources import data_directory
from graphcot_ros.evaluation.episode import run_episode
from graphcot_ros.evaluation.suites import suite_task
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.pipeline.node_graph import node_environment, node_specs
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.domains import reserve_private_domain
from graphcot_ros.sim.scenes import make_scene

pytestmark = pytest.mark.usefixtures("ros")
_WAIT_UNTIL_READY = """
import contextlib, sys
from graphcot_ros.cli import say
say.enter_ros()
say.join_domain(domain_id := int(sys.argv[1]))
from graphcot_ros.nodes.client import Client
with contextlib.closing(Client(domain_id, say.Listener(), lambda: None)) as client:
    client.wait_until_ready(300)
"""


def test_the_demo_picks_and_places_across_the_node_processes_and_replays(tmp_path):
    text, options = "把红色的杯子放进盒子", ("--json", "--no-viewer", "--record", "我的 run")
    result = graphcot("demo", text, *options, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["success"] and report["ros"] and report["reply"] == "已完成。"
    assert report["limit_violations"] == report["wrong_object"] == report["collisions"] == 0
    assert "夹住红色的杯子" in result.stderr
    with av.open(report["video"]) as video:
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in video.decode(video=0)]
    assert np.mean(np.abs(frames[0] - frames[-1]) > 30) > 0.01
    assert result.stderr.splitlines()[-1] == f"Report: {tmp_path / 'graphcot-demo.html'}"
    assert "夹住红色的杯子" in (tmp_path / "graphcot-demo.html").read_text()

    replayed = graphcot("replay", "我的 run", "--json", cwd=tmp_path)
    found = json.loads(replayed.stdout)
    assert found["identical"] and found["exact"] and found["frames"] > 30, replayed.stderr
    assert replayed.returncode == 0
    again = graphcot("demo", *options, cwd=tmp_path)
    assert again.returncode == 2 and "not overwritten" in again.stderr


def test_a_trained_policy_drives_the_node_graph(tmp_path):
    result = graphcot("demo", "--policy", "action_query", "--json", "--no-viewer", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["ros"] and report["limit_violations"] == report["collisions"] == 0


def test_services_topics_stop_and_the_watchdog(tmp_path):
    from graphcot_ros.srv import Instruct
    from rclpy.qos import QoSProfile
    from std_srvs.srv import Trigger
    from visualization_msgs.msg import MarkerArray

    from graphcot_ros.cli.live import LiveSession

    session = LiveSession(resolve_parameters(LaunchArguments()), Listener())
    with contextlib.closing(session):
        graph, client = session.wait_until_ready(), session.client

        def call(kind, name, **request):
            service = client.node.create_client(kind, f"/graphcot/{name}")
            assert client.spin_until(service.service_is_ready, 30)
            answer = service.call_async(kind.Request(**request))
            assert client.spin_until(answer.done, 30)
            return answer.result()

        def tool_travel(seconds):
            start = np.array(session.truth()[-1].tool)
            session.wait(seconds)
            return np.abs(session.truth()[-1].tool - start).max()

        markers = []
        client.node.create_subscription(
            MarkerArray, "/graphcot/markers", markers.append, QoSProfile(depth=1)
        )
        assert client.spin_until(lambda: markers, 30)
        assert {m.id for m in markers[0].markers if m.ns == "boxes"} == graph.nodes.keys()
        for process in session.supervisor.processes.values():
            sockets = psutil.Process(process.pid).net_connections("inet")
            assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}

        assert "is empty" in call(Instruct, "instruct", text="").reply
        assert call(Instruct, "instruct", text="x" * 10**5).status == "refused"
        assert call(Instruct, "instruct", text="pick up the mug").status == "question"
        assert tool_travel(0.5) < 1e-4

        answer = call(Instruct, "instruct", text="the blue one")
        assert (answer.status, answer.task_id) == ("planned", 1) and tool_travel(1) > 0.01
        assert client.spin_until(
            lambda: {"subgoal", "chunk"} <= {m.ns for m in markers[-1].markers}, 30
        )
        assert call(Trigger, "stop").success
        session.wait(0.7)
        assert tool_travel(0.5) < 1e-4
        assert "/graphcot/resume" in call(Instruct, "instruct", text="go home").reply
        assert call(Trigger, "resume").success
        assert tool_travel(0.5) < 1e-4
        assert session.execute("go home").success

        assert call(Instruct, "instruct", text="pick up the bottle").status == "planned"
        assert tool_travel(0.7) > 0.001
        session.supervisor.processes["policy"].send_signal(signal.SIGSTOP)
        assert client.spin_until(lambda: "watchdog" in " ".join(client.complaints), 30)
        session.supervisor.processes["policy"].send_signal(signal.SIGCONT)
        session.wait(0.7)
        assert tool_travel(0.5) < 1e-4 and session.truth()[-1].limit_violations == 0

    # Unasked, and from the middle of the run.
    kept = sorted((data_directory() / "failures" / "simulated").iterdir())[-1]
    report = graphcot("report", kept, "--out", tmp_path / "kept.html", "--json")
    turn = json.loads(report.stdout)["instructions"][-1]
    assert (turn["text"], turn["blame"]["stage"]) == ("pick up the bottle", "policy")
    found = json.loads(graphcot("replay", kept, "--json").stdout)
    assert not found["exact"] and found["instructions"][-1]["now"]["status"] == "planned"


@pytest.mark.parametrize("frames", [8, 35])  # shorter and longer than TF is remembered
def test_a_bag_feeds_the_live_nodes_round_and_round_and_nothing_is_commanded(tmp_path, frames):
    from graphcot_ros.nodes.client import Client
    from graphcot_ros.standalone.environment import join_domain
    from graphcot_ros.standalone.supervisor import Supervisor

    bag = strangers_bag(tmp_path / "theirs", frames)
    parameters = resolve_parameters(LaunchArguments(backend="bag", bag=str(bag)))
    domain_id, claim = reserve_private_domain()
    join_domain(domain_id)
    with (
        claim,
        contextlib.closing(Supervisor(node_specs(parameters), domain_id, True)) as nodes,
        contextlib.closing(Client(domain_id, Listener(), nodes.check)) as client,
    ):
        first, stamps = client.wait_until_ready(180), []
        client.on_graph = lambda graph: stamps.append(graph.stamp)
        assert client.spin_until(lambda: np.sum(np.diff(stamps) < 0) >= 2, 90)
        assert client.graph.nodes.keys() == first.nodes.keys() and len(first.nodes) >= 6
        outcome = client.execute("put the red mug in the box")
        assert outcome.status == "planned" and "nothing moves" in outcome.reply
        offered = [name for name, _ in client.node.get_topic_names_and_types()]
        assert set(nodes.processes) == {"scene_graph", "planner", "player"}
        assert not [name for name in offered if "_controller/" in name]


def test_pointing_the_dispenser_and_a_pull_work_across_the_nodes():
    from geometry_msgs.msg import PoseStamped
    from graphcot_ros.srv import Pictures

    from graphcot_ros.cli.live import LiveSession

    parameters = resolve_parameters(LaunchArguments(scene="pour", seed=2))
    with contextlib.closing(LiveSession(parameters, Listener())) as session:
        graph, client = session.wait_until_ready(), session.client
        pictures = client.call(Pictures, "/graphcot/pictures", Pictures.Request())
        assert set(pictures.node_ids) >= {
            i for i, n in graph.nodes.items() if n.embedding is not None
        }
        banana = next(node for node in graph.nodes.values() if node.label == "banana")
        ray = PoseStamped()  # straight down onto it
        ray.pose.position.x, ray.pose.position.y = banana.box.center[:2].tolist()
        ray.pose.position.z, ray.pose.orientation.y, ray.pose.orientation.w = 0.6, 0.7071, 0.7071
        finger = client.node.create_publisher(PoseStamped, "/graphcot/pointing", 1)
        assert client.spin_until(
            lambda: finger.publish(ray) or client.graph.pointing is not None, 30
        )
        session.wait(0.3)
        assert session.execute("what colour is that?").targets == [banana.id]
        scene = make_scene("pour", 2)
        session.supervisor.processes["recorder"].send_signal(signal.SIGSTOP)  # as on a dead disk
        assert_clean(run_episode(session, load_profile("fr3"), scene, suite_task("pour", scene)))
        session.supervisor.processes["recorder"].send_signal(signal.SIGCONT)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_up_is_talked_to_by_say_and_leaves_no_process_behind(number):
    domain_id, claim = reserve_private_domain()
    with claim, subprocess.Popen([*GRAPHCOT, "up", f"domain_id:={domain_id}"]) as up:
        try:
            while len(nodes := psutil.Process(up.pid).children()) < 7:
                assert up.poll() is None
                time.sleep(0.1)
            if number == signal.SIGINT:
                waiting = [sys.executable, "-P", "-c", _WAIT_UNTIL_READY, str(domain_id)]
                subprocess.run(waiting, check=True)
                said = graphcot("say", "--domain-id", domain_id, "--json", input="拿起杯子\n算了\n")
                statuses = [json.loads(line)["status"] for line in said.stdout.splitlines()]
                assert statuses == ["question", "answer"], said.stderr
                options = ("--domain-id", domain_id)
                assert "--node" in graphcot("teach", "Rex", *options).stderr
                taught = graphcot(
                    "teach", "Rex", "--node", 1, "--views", 2, "--never-touch", *options
                )
                assert "views so far: 2" in taught.stdout, taught.stderr
                said = graphcot("say", *options, input="pick up Rex\npick up the giraffe\n")
                assert "never to touch" in said.stdout and "not found" in said.stdout
                assert "already runs" in graphcot("up", f"domain_id:={domain_id}").stderr
        finally:
            up.send_signal(number)
    alive = psutil.wait_procs(nodes, timeout=30)[1]
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


@contextlib.contextmanager
def lone_node(monkeypatch, name, *arguments):
    domain_id, claim = reserve_private_domain()
    for variable, value in node_environment(domain_id).items():
        monkeypatch.setenv(variable, value)
    command = [sys.executable, "-m", f"graphcot_ros.nodes.{name}", "--ros-args", *arguments]
    with claim, subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("name", "parameter", "cause"),
    [
        ("controller", "watchdog:=1.0", "did you mean 'watchdog_s'"),
        ("calibration", "file:=/no/such.calib", "Cannot read the calibration file"),
        ("scene_graph", "model:=/no/such/model", "set 'model'"),
    ],
)
def test_a_node_refuses_bad_parameters(monkeypatch, name, parameter, cause):
    with lone_node(monkeypatch, name, "-p", parameter) as process:
        assert cause in process.communicate(timeout=120)[1].splitlines()[-1]
        assert process.returncode == 2


@pytest.mark.parametrize(
    ("name", "topic"), [("controller", "/joint_states"), ("scene_graph", "/camera/color/image_raw")]
)
def test_a_waiting_node_says_for_what(monkeypatch, name, topic):
    with lone_node(monkeypatch, name) as process:
        assert f"Waiting for {topic}" in process.stderr.readline()


def test_the_graph_survives_the_wire():
    from graphcot_ros.msg import SceneGraph

    from graphcot_ros.messages.scene import graph_message, graph_of
    from graphcot_ros.nodes.runtime import as_rclpy

    sent = graph_message(graph := desk(), "base")
    received = graph_of(as_rclpy(SceneGraph, sent))
    assert received.edges == graph.edges
    for before, after in zip(graph.nodes.values(), received.nodes.values(), strict=True):
        assert (before.caption, bool(before.cavity)) == (after.caption, bool(after.cavity))
        assert np.allclose(before.box.corners, after.box.corners)
