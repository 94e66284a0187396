"""The frames and TF in anybody's bag, with whatever transform it lacks made up."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from graphcot_ros.calibration.file import Calibration, read_calibration
from graphcot_ros.core import topics
from graphcot_ros.core.errors import BadInputError, PerceptionError, TransformError
from graphcot_ros.core.geometry import invert, make_pose, pose_from_quaternion
from graphcot_ros.core.observation import RgbdFrame, Transform
from graphcot_ros.core.parameters import CameraParameters, PlayerParameters, SceneGraphParameters
from graphcot_ros.messages.camera import is_color, is_depth
from graphcot_ros.messages.geometry import transforms_in
from graphcot_ros.messages.pairing import CameraFeed
from graphcot_ros.perception.photo import place_camera
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.profile import load_profile

TF_SURVEY_S = 60.0  # for an arm whose driver was started after the camera
SURVEY_S = 3.0  # from when a camera is complete, for its other topics and its TF to appear
_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_INFO, _CLOUD = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/PointCloud2"


def rehung(calibration: Calibration, transforms: TransformBuffer, frame: RgbdFrame) -> Transform:
    """Puts the images' frame where a calibration says, in place of where TF does."""
    camera, optical = calibration.camera_frame, frame.frame_id
    try:
        inner = transforms.lookup(camera, [optical], frame.stamp)[optical]
    except TransformError:
        raise BadInputError(
            f"The calibration is of {camera}, which the bag's TF does not link to its images' "
            f"{optical}."
        ) from None
    pose = pose_from_quaternion(calibration.translation, calibration.rotation)
    return Transform(None, calibration.parent_frame, optical, pose @ inner)


class Footage:
    def __init__(self, parameters: PlayerParameters) -> None:
        self.path, self._profile = Path(parameters.bag).expanduser(), load_profile(parameters.robot)
        self.description = ""
        self.made_up_base, self.waited_s = False, 0.0
        self._parameters = parameters
        self._static: list[Transform] = []  # of the bag, which hold from its start
        self._added: list[Transform] = []
        self._root = ""  # of the camera's tree
        self._followed: list[str] = []  # frames whose TF has to cover an image's stamp
        self.camera = self._find_camera()
        self._place()

    def play(self, rate_hz: float) -> Iterator[tuple[float, RgbdFrame | list[Transform]]]:
        """With their log times. A frame comes after the transforms that it needs."""
        feed, transforms = CameraFeed("/", self.camera), TransformBuffer()
        replaced, frames = {each.child for each in self._added}, list[RgbdFrame]()

        def consume(frame: RgbdFrame) -> None:
            transforms.lookup(self._root, self._followed, frame.stamp)
            frames.append(frame)

        due, time, seen, added, first = 0.0, 0.0, False, self._static + self._added, None
        for time, entry in read_bag(self.path):
            is_tf = entry.topic in (topics.TF, topics.TF_STATIC)
            heard = (
                [each for each in transforms_in(entry) if each.child not in replaced]
                if is_tf
                else []
            )
            if heard := heard + added:
                transforms.add(heard)
                added = []
                yield time, heard
            feed.keep(entry)
            relevant = is_tf or entry.topic in feed.topics
            first = time if first is None and entry.topic in feed.topics else first
            if relevant and time >= due and feed.feed(transforms, consume):
                self.waited_s = self.waited_s if seen else time - (first or time)
                due, seen = time + 0.9 / rate_hz, True
                yield time, frames.pop()
        if feed.feed(transforms, consume):
            yield time, frames.pop()
        elif not seen:
            cause = feed.trouble or f"{' and '.join(feed.topics[:2])} have no stamps in common"
            lacks = "it lacks " * isinstance(cause, TransformError)
            raise BadInputError(f"No frame in {self.path} can be used: {lacks}{cause}.")

    def _find_camera(self) -> CameraParameters:
        given, frames = self._parameters, dict[str, str]()
        found: dict[str, list[str]] = {"color": [], "depth": [], "info": [], "cloud": []}
        complete_at = None
        for time, entry in read_bag(self.path):
            if entry.topic == topics.ROBOT_DESCRIPTION:
                self.description = entry.message.data
            elif entry.kind in (*_IMAGES, _INFO, _CLOUD) and entry.topic not in frames:
                frames[entry.topic] = (message := entry.message).header.frame_id
                found.get(_role(entry.kind, message), []).append(entry.topic)
            if found["color"] and found["info"] and (found["depth"] or found["cloud"]):
                complete_at = time if complete_at is None else complete_at
                if time > complete_at + SURVEY_S:
                    break

        def choose(role: str, wanted: str, among: list[str], beside: str = "") -> str:
            if not among or (wanted and wanted not in among):
                raise BadInputError(
                    f"The bag {self.path} has no {role} {wanted or 'of a kind that can be read'}: "
                    f"its camera topics are {', '.join(frames) or 'none'}."
                )
            return wanted or min(
                among,
                key=lambda topic: (
                    frames[topic] != frames.get(beside),
                    not any(frames[topic] == frames[each] for each in found["depth"]),
                    "/compressed" in topic,
                    -SequenceMatcher(None, topic, beside).ratio(),
                    topic,
                ),
            )

        color = choose("colour image", given.color_topic, found["color"], given.depth_topic)
        depths = found["depth"] + found["cloud"] * bool(given.depth_topic or not found["depth"])
        depth = choose("depth image", given.depth_topic, depths, color)
        return CameraParameters(
            color_topic=color,
            depth_topic=depth,
            info_topic=choose("camera info", given.info_topic, found["info"], color),
            cloud_topic=depth * (depth in found["cloud"]),
            depth_scale=given.depth_scale,
        )

    def _place(self) -> None:
        base, tool = self._profile.base_frame, self._profile.tool_link
        tree, optical = self._survey_tf()
        root, has_arm = tree.ancestors(optical)[-1], base in tree.ancestors(tool)
        linked = root == tree.ancestors(base)[-1]
        self._root, self._followed = root, []
        if self._parameters.file:
            calibration = read_calibration(Path(self._parameters.file).expanduser())
            self._added = [rehung(calibration, *self._opening())]
        elif has_arm and not linked:
            raise BadInputError(
                f"The TF in {self.path} does not link {optical} to {base}: give calibration:=FILE."
            )
        elif not linked:
            self._followed = [optical]
            transforms, frame = self._opening()
            try:
                view = place_camera(frame)[0]
            except PerceptionError as error:
                raise BadInputError(f"The bag {self.path} cannot be used: {error}.") from None
            root_from_camera = transforms.lookup(root, [optical], frame.stamp)[optical]
            self.made_up_base = True
            self._added = [
                Transform(None, root, base, root_from_camera @ invert(view.base_from_camera)),
                Transform(None, base, SceneGraphParameters.user_frame, make_pose(view.eye)),
            ]
        self._root, self._followed = base, [optical, *[tool] * has_arm]

    def _survey_tf(self) -> tuple[TransformBuffer, str]:
        """Which frame hangs from which, and the images' own frame."""
        tree, optical, start, static = TransformBuffer(), "", None, dict[str, Transform]()
        base, tool = self._profile.base_frame, self._profile.tool_link
        for time, entry in read_bag(self.path):
            if entry.topic in (topics.TF, topics.TF_STATIC):
                tree.add(heard := transforms_in(entry))
                static = {each.child: each for each in heard if each.stamp is None} | static
            elif entry.topic == self.camera.color_topic and start is None:
                optical, start = entry.message.header.frame_id.lstrip("/"), time
            whole = base in tree.ancestors(tool) and base in tree.ancestors(optical)
            if whole or (start is not None and time > start + TF_SURVEY_S):
                break
        self._static = list(static.values())
        return tree, optical

    def _opening(self) -> tuple[TransformBuffer, RgbdFrame]:
        """The first seconds' TF, and a frame from their middle: a camera's first are often poor."""
        transforms, frames = TransformBuffer(), list[RgbdFrame]()
        for _, item in self.play(rate_hz=1):
            if isinstance(item, list):
                transforms.add(item)
            elif len(frames := [*frames, item]) > SURVEY_S:
                break
        return transforms, frames[(len(frames) - 1) // 2]


def _role(kind: str, message: Any) -> str:
    if kind in _IMAGES:
        return "depth" if is_depth(message) else "color" * is_color(message)
    return "info" if kind == _INFO else "cloud"
