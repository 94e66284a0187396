"""Starts the nodes as processes, as `ros2 launch` would, and leaves none behind."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.pipeline.node_graph import NodeSpec, node_environment

GRACE_S = 4.0
_PR_SET_PDEATHSIG = 1


class Supervisor:
    def __init__(
        self,
        nodes: Sequence[NodeSpec],
        domain_id: int | None,
        quiet: bool,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        """With `quiet`, the nodes' output is kept, to be shown only if one of them ends."""
        self.processes: dict[str, subprocess.Popen[bytes]] = {}
        self._windows: set[str] = set()
        self._scratch = tempfile.TemporaryDirectory(prefix="graphcot_")
        self.folder = Path(self._scratch.name)
        self._environment, self._quiet = {**os.environ, **node_environment(domain_id)}, quiet
        try:
            for spec in nodes:
                file = self.folder / f"{spec.name}.yaml"
                file.write_text(yaml.safe_dump({"/**": {"ros__parameters": spec.parameters}}))
                module = [sys.executable, "-P", "-m", f"graphcot_ros.nodes.{spec.executable}"]
                self.start(
                    spec.name, [*module, "--ros-args", "--params-file", str(file)], environment
                )
        except BaseException:
            self.close()
            raise

    def start(
        self,
        name: str,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        essential: bool = True,
    ) -> None:
        """The end of one that is not `essential`, such as a window, ends nothing else."""
        self._windows |= set() if essential else {name}
        prctl = ctypes.CDLL(None).prctl
        with (self.folder / f"{name}.log").open("wb") as log:
            self.processes[name] = subprocess.Popen(
                command,
                env={**self._environment, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=log if self._quiet else sys.stderr,
                stderr=subprocess.STDOUT,
                # Ctrl-C reaches us alone, so that the nodes end in order.
                process_group=0,
                # The kernel ends them if we are killed outright.
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )

    def ended(self) -> dict[str, int]:
        """The exit status of each node that is no longer running."""
        statuses = {name: process.poll() for name, process in self.processes.items()}
        return {
            name: status
            for name, status in statuses.items()
            if status is not None and name not in self._windows
        }

    def check(self) -> None:
        for name, status in self.ended().items():
            lines = (self.folder / f"{name}.log").read_text(errors="replace").splitlines()
            if status == BadInputError.exit_status and lines:
                raise BadInputError(lines[-1])
            raise GraphCotError(
                "\n".join([f"The {name} node ended with status {status}.", *lines[-15:]])
            )

    def close(self) -> None:
        """The controller goes first, and brakes while the arm still listens."""
        running = [p for name, p in self.processes.items() if name != "controller"]
        try:
            for group in ([p for p in self.processes.values() if p not in running], running):
                for process in group:
                    process.terminate()
                deadline = time.monotonic() + GRACE_S
                while time.monotonic() < deadline and any(p.poll() is None for p in group):
                    time.sleep(0.02)
        finally:
            for process in self.processes.values():
                process.kill()
                process.wait()
            self._scratch.cleanup()
