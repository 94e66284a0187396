"""Bags for the tests: as somebody else would have recorded them, and of runs in lockstep."""

import contextlib
from dataclasses import replace

from builders import lockstep
from rosbags.rosbag2 import StoragePlugin, Writer

from graphcot_ros.core.geometry import make_pose, yaw_rotation
from graphcot_ros.core.observation import Transform
from graphcot_ros.messages.camera import frame_messages
from graphcot_ros.messages.cdr import encode, typestore
from graphcot_ros.messages.geometry import tf_message
from graphcot_ros.recording.reading import read_bag
from graphcot_ros.recording.recorder import Recorder
from graphcot_ros.recording.replay.running import Replayer
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.world import World

EPOCH = 1.7e9
TOPICS = ("/head/rgb/image_rect", "/head/depth_registered/image", "/head/rgb/camera_info")


def strangers_bag(path, frames, storage=StoragePlugin.MCAP, topics=TOPICS):
    """The demo's table, seen by another robot's camera."""
    scene = make_scene("demo", 0)
    world = World(load_profile("fr3"), scene)
    with (
        contextlib.closing(RgbdRenderer(world.model, scene)) as renderer,
        Writer(path, version=9, storage_plugin=storage) as writer,
    ):
        connections = {}

        def write(topic, message, time):
            if topic not in connections:
                kind = message.__msgtype__
                connections[topic] = writer.add_connection(topic, kind, typestore=typestore())
            writer.write(connections[topic], round(time * 1e9), encode(message))

        lens = Transform(None, "head", "eye", make_pose((0, 0.1, 0)))
        write("/tf_static", tf_message([lens]), EPOCH)
        shots = [renderer.render(0, world.configuration()) for _ in range(4)]
        for index in range(frames):
            time = EPOCH + 0.2 * index
            frame = replace(shots[index % 4], stamp=time, frame_id="eye")
            for topic, message in zip(topics, frame_messages(frame), strict=False):
                write(topic, message, time)
            neck = Transform(time, "torso", "head", make_pose((0, 0, 1), yaw_rotation(1)))
            write("/tf", tf_message([neck]), time + 0.05)
    return path


def recording(models, bag, *launch, **options):
    return lockstep(models, launch=(f"record:={bag}", *launch), **options)


def replay(models, bag, instruction="", **changes):
    return Replayer(changes, instruction, lambda _: models).run(bag)


def kept_from(bag, parameters):
    """What the recorder keeps unasked of a run, given that run's entries."""
    kept = []
    recorder = Recorder(parameters, kept.append)
    for time, entry in read_bag(bag):
        recorder.add(entry, time)
        recorder.step(time)
    recorder.close()
    return kept
