"""Writes what really happens in Gazebo to the scorer's file. None of it goes over ROS."""

import json
import subprocess
import threading
from collections import deque
from pathlib import Path
from typing import Any

from graphcot_ros.sim.driver import StrictDriver
from graphcot_ros.sim.gazebo.twin import Twin
from graphcot_ros.sim.gazebo.world import POSES_TOPIC
from graphcot_ros.sim.truth import SNAPSHOT_PERIOD_S, Witness


class GazeboWitness:
    def __init__(self, twin: Twin, driver: StrictDriver, path: Path) -> None:
        self._twin, self._driver, self._witness = twin, driver, Witness(twin)
        self._log, self._written_at = path.open("w", buffering=1), -SNAPSHOT_PERIOD_S
        self._poses: deque[tuple[float, dict[str, Any]]] = deque(maxlen=100)
        # The command, because a ROS installation's Gazebo has no Python bindings.
        command = ["gz", "topic", "--echo", "--json-output", "--topic", POSES_TOPIC]
        self._echo = subprocess.Popen(command, stdout=subprocess.PIPE)
        threading.Thread(target=self._listen, daemon=True).start()

    def watch(self) -> None:
        """It leaves the twin in the past."""
        newest = self._twin.time
        while self._poses and self._poses[0][0] <= newest:
            stamp, poses = self._poses.popleft()
            self._twin.look_back(stamp, poses)
            self._witness.watch()
            if stamp - self._written_at >= SNAPSHOT_PERIOD_S:
                self._written_at = stamp
                print(self._witness.snapshot(self._driver).to_json(), file=self._log)

    def close(self) -> None:
        self._echo.kill()
        self._echo.wait()
        self._log.close()

    def _listen(self) -> None:
        for line in self._echo.stdout or ():
            if line.startswith(b"{") and line.endswith(b"}\n"):
                message = json.loads(line)
                stamp = message["header"]["stamp"]
                poses = {pose["name"]: pose for pose in message["pose"]}
                self._poses.append((int(stamp.get("sec", 0)) + stamp.get("nsec", 0) * 1e-9, poses))
