"""One task as the arm did it, sampled ten times a second."""

import io
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import av
import cv2
import numpy as np
from PIL import Image

from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import ArmState, Pinhole, Sight
from graphcot_ros.core.subgoal import IDLE, SubGoal
from graphcot_ros.reasoning.skills.leading import grasping_words, placing_words
from graphcot_ros.recording.video import FRAME_RATE, Mp4
from graphcot_ros.scene.graph import Node, SceneGraph

_QUALITY, _KEYFRAMES = 20, 10


@dataclass(frozen=True, eq=False)
class Step:
    first: int  # frame
    subgoal: SubGoal  # without its path
    solids: Array  # the obstacles when it began
    aim: str = ""  # in the words that a leading policy is given


@dataclass(frozen=True, eq=False)
class Film:
    """What one camera saw. A frame is repeated until the camera has a new one."""

    camera: Pinhole
    poses: Array  # (frames, 4, 4) base_from_camera
    video: bytes  # MP4
    depths: bytes  # a zip of PNGs in millimetres, each named for the first frame that has it

    def colors(self) -> Iterator[Array]:
        with av.open(io.BytesIO(self.video), "r") as container:
            yield from (each.to_ndarray(format="rgb24") for each in container.decode(video=0))

    def sight(self, frame: int, color: Array) -> Sight:
        with zipfile.ZipFile(io.BytesIO(self.depths)) as archive:
            name = max(each for each in archive.namelist() if int(each[:-4]) <= frame)
            png = np.frombuffer(archive.read(name), np.uint8)
        depth = np.asarray(cv2.imdecode(png, cv2.IMREAD_UNCHANGED)) * np.float32(0.001)
        return Sight(frame / FRAME_RATE, self.camera, color, depth, self.poses[frame])


@dataclass(frozen=True, eq=False)
class Demonstration:
    task: str
    skills: tuple[str, ...]
    source: str  # its suite and seed, or its bag
    pace: float  # the share of full speed that the arm was held to
    states: Array  # (frames, joints + 1), with the gripper's width last
    velocities: Array  # (frames, joints)
    actions: Array  # (frames, joints + 1), as commanded at each frame's time
    pushed: Array  # (frames,) true where the command is a disturbance, and nothing to imitate
    steps: tuple[Step, ...]
    films: tuple[Film, ...]

    def arm(self, frame: int) -> ArmState:
        *positions, width = self.states[frame].tolist()
        return ArmState(frame / FRAME_RATE, np.array(positions), self.velocities[frame], width)

    def spans(self) -> Iterator[tuple[Step, range]]:
        ends = [*(step.first for step in self.steps[1:]), len(self.states)]
        return ((step, range(step.first, end)) for step, end in zip(self.steps, ends, strict=True))


class Notebook:
    """Takes down a task while it runs, be it in the simulator or in a bag."""

    def __init__(self) -> None:
        self.subgoal = SubGoal(0)
        self.graph: SceneGraph | None = None
        self.sights: dict[int, Sight] = {}  # the newest of each camera
        self._rows: list[tuple[ArmState, ArmState, bool]] = []
        self._seen: list[list[Sight]] = []
        self._steps: list[Step] = []
        self._nodes: dict[int, Node] = {}  # as they first were
        self._busy_until = 0

    @property
    def has_begun(self) -> bool:
        return bool(self._steps)

    def sample(self, measured: ArmState, commanded: ArmState, pushed: bool = False) -> None:
        """Call once a frame."""
        subgoal, graph, steps = self.subgoal, self.graph, self._steps
        if not (graph and self.sights and (steps or subgoal.skill != IDLE)):
            return
        self._nodes = dict(graph.nodes) | self._nodes
        if not steps or steps[-1].subgoal.id != subgoal.id:
            steps.append(Step(len(self._rows), replace(subgoal, path=()), graph.obstacles.solids))
        self._rows.append((measured, commanded, pushed))
        self._seen.append([self.sights[camera] for camera in sorted(self.sights)])
        if subgoal.skill != IDLE:
            self._busy_until = len(self._rows)

    def finish(
        self, task: str, goals: Sequence[Mapping[str, Any]], source: str, pace: float
    ) -> Demonstration | None:
        """None if the arm did nothing."""
        count = self._busy_until
        if count < 2:
            return None
        measured, commanded, pushed = zip(*self._rows[:count], strict=True)
        states, actions = (
            np.array([[*each.positions, each.gripper_width] for each in arms])
            for arms in (measured, commanded)
        )
        return Demonstration(
            task,
            tuple(dict.fromkeys(goal["skill"] for goal in goals)),
            source,
            pace,
            states,
            np.array([each.velocities for each in measured]),
            actions,
            np.array(pushed),
            tuple(self._aimed(step, goals) for step in self._steps if step.first < count),
            tuple(map(_film, zip(*self._seen[:count], strict=False))),
        )

    def _aimed(self, step: Step, goals: Sequence[Mapping[str, Any]]) -> Step:
        subgoal = step.subgoal
        goal = next((each for each in goals if each["target_id"] == subgoal.target_id), None)
        if goal and subgoal.skill == "grasp" and subgoal.target_id in self._nodes:
            return replace(step, aim=grasping_words(self._nodes[subgoal.target_id]))
        if goal and subgoal.skill == "release" and goal["skill"] == "place":
            destination = self._nodes.get(goal["destination_id"])
            return replace(step, aim=placing_words(goal["relation"], destination))
        return step


def depth_png(depth: Array) -> bytes:
    millimetres = np.clip(np.nan_to_num(depth) * 1000 + 0.5, 0, 65535).astype(np.uint16)
    return cv2.imencode(".png", millimetres)[1].tobytes()


def _film(sights: Sequence[Sight]) -> Film:
    video = Mp4(content := io.BytesIO(), _QUALITY, _KEYFRAMES)
    with zipfile.ZipFile(depths := io.BytesIO(), "w") as archive:
        for frame, sight in enumerate(sights):
            video.add(Image.fromarray(sight.color), frame / FRAME_RATE)
            if not frame or sight is not sights[frame - 1]:
                archive.writestr(zipfile.ZipInfo(f"{frame:06d}.png"), depth_png(sight.depth))
    video.close()
    poses = np.array([sight.base_from_camera for sight in sights])
    return Film(sights[0].camera, poses, content.getvalue(), depths.getvalue())
