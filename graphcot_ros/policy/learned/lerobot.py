"""A LeRobot ACT or Diffusion checkpoint as the policy."""

import json
import os
import subprocess
import tempfile
import weakref
from collections import deque
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from graphcot_ros.core.checkpoint import Checkpoint
from graphcot_ros.core.errors import BadInputError, GraphCotError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.parameters import PolicyParameters
from graphcot_ros.policy.learned import lerobot_worker
from graphcot_ros.policy.learned.lerobot_keys import ACTION, GOAL, GOAL_NAMES, STATE, goal_vector
from graphcot_ros.policy.source import Observation, resampled
from graphcot_ros.robot.profile import JOINTS

OPEN_M = 0.015  # a narrower width means: close
LONGEST_S = 3.0  # of a chunk
_OURS = ("PYTHONPATH", "LD_LIBRARY_PATH", "_ROS_WHEELS_BOOTSTRAP_COMPLETE")


class LeRobotPolicy:
    def __init__(self, parameters: PolicyParameters, checkpoint: Checkpoint) -> None:
        self._what, entries = f"The checkpoint {checkpoint.folder}", checkpoint.entries
        self._inputs = _checked_inputs(checkpoint, self._what)
        self._period = 1 / parameters.lerobot_hz / parameters.speed
        self._history = deque[dict[str, Array]](maxlen=int(entries.get("n_obs_steps", 1)))
        self._last = -np.inf
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        python = str(Path(parameters.lerobot_python).expanduser())
        try:
            self._process = subprocess.Popen(
                [python, "-P", lerobot_worker.__file__, str(checkpoint.folder)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={k: v for k, v in os.environ.items() if k not in _OURS}
                | {"HF_HUB_OFFLINE": "1"},
            )
        except OSError as error:
            raise BadInputError(
                f"Cannot run the lerobot_python {python} ({error.strerror})."
            ) from None
        weakref.finalize(self, _end, self._process, self._log)
        if self._answer() is None:
            raise BadInputError(
                f"{self._what} does not load in {python} ({self._last_words()}): set "
                "lerobot_python to a Python that has LeRobot."
            )

    def predict(self, observation: Observation, offsets: Array) -> Array | None:
        arm, history = observation.arm, self._history
        if 0 <= (since := arm.stamp - self._last) < self._period - 1e-3 and observation.horizon:
            return None
        if not 0 <= since < 1:
            history.clear()
        self._last = arm.stamp
        history.extend([self._instant(observation)] * (1 if history else history.maxlen or 1))
        try:
            request = {name: np.array([each[name] for each in history]) for name in self._inputs}
            lerobot_worker.send(cast(IO[bytes], self._process.stdin), request)
            answer = self._answer()
        except BrokenPipeError:
            answer = None
        if answer is None:
            raise GraphCotError(f"LeRobot has ended ({self._last_words()})")
        chunk = answer[ACTION][: max(round(LONGEST_S / self._period), 2)].astype(float)
        chunk[:, -1] *= chunk[:, -1] > OPEN_M
        return resampled(self._period * np.arange(len(chunk)), chunk, offsets)

    def _instant(self, observation: Observation) -> dict[str, Array]:
        arm, names = observation.arm, sorted(self._inputs.keys() - {STATE, GOAL})
        colors = [newest.color for _, newest in observation.sights]
        wanted, found = [self._inputs[n][1:] for n in names], [list(it.shape[:2]) for it in colors]
        if names and wanted != found:
            raise BadInputError(
                f"{self._what} is for images of {wanted} rows and columns, and not for {found}."
            )
        vectors = {
            STATE: np.append(arm.positions, arm.gripper_width),
            GOAL: goal_vector(observation.subgoal),
        }
        return {name: it.astype(np.float32) for name, it in vectors.items()} | dict(
            zip(names, colors, strict=False)
        )

    def _answer(self) -> dict[str, Any] | None:
        return lerobot_worker.receive(cast(IO[bytes], self._process.stdout))

    def _last_words(self) -> str:
        self._log.seek(0)
        return (self._log.read().decode(errors="replace").strip() or "no message").splitlines()[-1][
            :200
        ]


def _checked_inputs(checkpoint: Checkpoint, what: str) -> dict[str, list[int]]:
    """The shape of each."""
    try:
        entries = checkpoint.entries
        features = entries["input_features"] | entries["output_features"]
        shapes = {name: list(each["shape"]) for name, each in features.items()}
        processors = (
            json.loads(it.read_bytes()) for it in checkpoint.folder.glob("policy_*processor.json")
        )
        foreign = [
            step["class"] for each in processors for step in each["steps"] if "class" in step
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInputError(f"{what} is damaged ({error!r}).") from None
    if foreign:
        raise BadInputError(f"{what} would import {foreign[0]}: only LeRobot's own steps are run.")
    sizes = {STATE: JOINTS + 1, ACTION: JOINTS + 1, GOAL: len(GOAL_NAMES)}
    for name, shape in shapes.items():
        if shape != [sizes.get(name)] and not name.startswith("observation.image"):
            raise BadInputError(
                f"{what} is for another arm or input: its {name} is {shape}. State and action "
                f"should be {JOINTS} joints in rad, and the gripper's width in m."
            )
    return {name: shape for name, shape in shapes.items() if name != ACTION}


def _end(process: "subprocess.Popen[bytes]", log: IO[bytes]) -> None:
    process.kill()
    process.communicate()
    log.close()
