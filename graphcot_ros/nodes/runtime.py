"""What every node shares: parameters, diagnostics, quality of service, start and end."""

import dataclasses
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, ClassVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from std_msgs.msg import String

from graphcot_ros.core import topics
from graphcot_ros.core.errors import GraphCotError
from graphcot_ros.core.settings import build_settings
from graphcot_ros.messages.cdr import Entry, encode
from graphcot_ros.pipeline.node_graph import NAMESPACE
from graphcot_ros.recording.layout import configuration_entry

NEWEST = QoSProfile(depth=1)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# Best effort takes from reliable publishers too, and for small messages loses nothing worth having.
SENSOR = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)
REPORT_PERIOD_S = 0.5
PATIENCE_S = 4.0  # before the log mentions a wait, since nodes start in any order


def entry_of(topic: str, kind: Any, raw: bytes) -> Entry:
    return Entry(topic, f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}", raw)


def as_rclpy(kind: Any, message: Any) -> Any:
    """For a service or an action, which takes no bytes."""
    return deserialize_message(encode(message), kind)


class StageNode[P](Node):
    NAME: ClassVar[str]

    def __init__(self, kind: type[P]) -> None:
        super().__init__(self.NAME, namespace=NAMESPACE)
        self.ending = threading.Event()
        self.parameters = self._declare(kind)
        self._threads: list[threading.Thread] = []
        self._thread_error: BaseException | None = None
        self._health, self._health_since, self._health_logged = (DiagnosticStatus.OK, ""), 0.0, True
        self._diagnostics = self.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        configuration = configuration_entry(self.NAME, self.parameters)
        self.create_publisher(String, topics.CONFIGURATION, LATCHED).publish(configuration.raw)
        self.create_timer(REPORT_PERIOD_S, self._report)

    def waiting_for(self) -> str:
        return ""

    def problem(self) -> str:
        return ""

    def start_thread(self, work: Callable[[], None]) -> None:
        """`work` should return once `ending` is set. If it raises, the node ends with its error."""

        def guarded() -> None:
            try:
                work()
            except BaseException as error:
                self._thread_error = error
                self.ending.set()

        self._threads.append(threading.Thread(target=guarded, daemon=True))
        self._threads[-1].start()

    def finish(self) -> None:
        self.ending.set()
        for thread in self._threads:
            thread.join(timeout=3)
        if self._thread_error:
            raise self._thread_error

    def _declare(self, kind: type[P]) -> P:
        # rclpy ignores a parameter that nobody declares, so a misspelt one would go unnoticed.
        given = {
            name: parameter.value
            for name, parameter in self._parameter_overrides.items()
            if not self.has_parameter(name) and not name.startswith("qos_overrides.")
        }
        parameters = build_settings(kind, given, f"{self.NAME} parameter")
        for field in dataclasses.fields(kind):  # type: ignore[arg-type]
            descriptor = ParameterDescriptor(description=field.metadata["meaning"], read_only=True)
            value = getattr(parameters, field.name)
            self.declare_parameter(field.name, value, descriptor, ignore_override=True)
        return parameters

    def _report(self) -> None:
        level, text = DiagnosticStatus.OK, "Ready."
        if problem := self.problem():
            level, text = DiagnosticStatus.ERROR, f"{problem[0].upper()}{problem[1:]}."
        elif waiting_for := self.waiting_for():
            level, text = DiagnosticStatus.WARN, f"Waiting for {waiting_for}."
        status = DiagnosticStatus(level=level, name=f"graphcot: {self.NAME}", message=text)
        report = DiagnosticArray(status=[status])
        report.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(report)
        self._log_change(level, text)

    def _log_change(self, level: bytes, text: str) -> None:
        now = time.monotonic()
        health = level, "".join(c for c in text if not c.isdigit())  # a changing time is no news
        if health != self._health:
            unnoticed = not self._health_logged and self._health_since > 0
            self._health, self._health_since = health, now
            self._health_logged = unnoticed and level == DiagnosticStatus.OK
        if self._health_logged:
            return
        if level == DiagnosticStatus.ERROR:
            self.get_logger().error(text)
        elif level == DiagnosticStatus.OK:
            self.get_logger().info(text)
        elif now - self._health_since > PATIENCE_S:
            self.get_logger().warning(text)
        else:
            return
        self._health_logged = True


class Waits:
    """Lets a callback await a condition without holding up the executor."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._waiting: list[tuple[Callable[[], bool], Future]] = []

    async def until(self, condition: Callable[[], bool]) -> None:
        if not condition():
            self._waiting.append((condition, future := Future(executor=self._node.executor)))
            await future

    def poll(self) -> None:
        waiting, self._waiting = self._waiting, []
        for condition, future in waiting:
            if condition():
                future.set_result(None)
            else:
                self._waiting.append((condition, future))


def run_node[P](make_node: Callable[[], StageNode[P]]) -> None:
    """Spin until a signal comes. The context outlives it, so that a node can still brake."""
    interrupted = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: interrupted.set())
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = make_node()
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        try:
            while not (interrupted.is_set() or node.ending.is_set()):
                executor.spin_once(timeout_sec=0.1)
        finally:
            node.finish()
    except GraphCotError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
    finally:
        rclpy.try_shutdown()
