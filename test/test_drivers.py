"""The scene_graph node in front of cameras as real drivers publish them."""

import array
import contextlib
import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest
from rigs import BASE, table

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.observation import Pinhole, RgbdFrame, Transform
from graphcot_ros.messages.cdr import encode, new
from graphcot_ros.perception.view import make_view
from graphcot_ros.pipeline.node_graph import node_environment
from graphcot_ros.pipeline.session import Listener
from graphcot_ros.sim.domains import reserve_private_domain

pytestmark = pytest.mark.usefixtures("ros")
COLOR = np.random.default_rng(0).integers(0, 255, (6, 5, 3), np.uint8)


def image(pixels, encoding, padding=0, header=None):
    from sensor_msgs.msg import Image

    rows = np.pad(
        pixels.reshape(len(pixels), -1).view(np.uint8), ((0, 0), (0, padding)), constant_values=7
    )
    message = Image(
        height=len(pixels), width=pixels.shape[1], encoding=encoding, step=rows.shape[1]
    )
    message.is_bigendian, message.data = (
        pixels.dtype.byteorder == ">",
        array.array("B", rows.tobytes()),
    )
    message.header = header or message.header
    return message


@pytest.mark.parametrize("padding", [0, 3])
def test_every_colour_and_depth_encoding_gives_the_same_frame(padding):
    from sensor_msgs.msg import CompressedImage

    from graphcot_ros.messages.camera import color_of, depth_of

    bgr = COLOR[..., ::-1].copy()
    for pixels, encoding in (
        (COLOR, "rgb8"),
        (bgr, "bgr8"),
        (np.dstack([COLOR, COLOR[..., 0]]), "rgba8"),
    ):
        assert np.array_equal(color_of(image(pixels, encoding, padding)), COLOR)
    packed = CompressedImage(
        format="rgb8; png compressed bgr8", data=cv2.imencode(".png", bgr)[1].tobytes()
    )
    assert np.array_equal(color_of(packed), COLOR)
    metres = [[0.5, 0, 0, 0, 1.25]]
    for pixels, encoding in (
        (np.array([[2000, 0, 0, 0, 5000]], "<u2"), "16UC1"),
        (np.array([[2000, 0, 0, 0, 5000]], ">u2"), "16UC1"),
        (np.array([[0.5, np.nan, np.inf, -np.inf, 1.25]], "<f4"), "32FC1"),
    ):
        assert np.allclose(depth_of(image(pixels, encoding, padding), 0.00025), metres)
    for units, figures, kind in (
        ([2000, 0, 5000], (0, 0), "16UC1"),
        ([210, 0, 90], (100, 10), "32FC1"),
    ):
        png = cv2.imencode(".png", np.array([units], np.uint16))[1].tobytes()
        packed = CompressedImage(
            format=f"{kind}; compressedDepth png", data=struct.pack("<iff", 0, *figures) + png
        )
        assert np.allclose(depth_of(packed, 0.00025), [[0.5, 0, 1.25]])


def test_messages_that_cannot_be_read_say_why():
    from graphcot_ros.messages.camera import color_of, depth_of, frame_messages, pinhole_of

    short = image(COLOR, "rgb8")
    short.height += 1
    info = frame_messages(
        RgbdFrame(0, "c", Pinhole(5, 6, 9, 9, 2, 3, (0.1, 0, 0, 0)), COLOR, np.zeros((6, 5)))
    )[2]
    assert pinhole_of(info).distortion == (0.1, 0, 0, 0)
    info.distortion_model = "equidistant"
    for read, cause in (
        (lambda: color_of(short), "fewer bytes"),
        (lambda: color_of(image(COLOR, "yuv422")), "rgb8"),
        (lambda: depth_of(image(COLOR, "rgb8"), 1), "16UC1"),
        (lambda: pinhole_of(info), "rectify"),
        (lambda: pinhole_of(new("sensor_msgs/CameraInfo")), "not calibrated"),
    ):
        with pytest.raises(PerceptionError, match=cause):
            read()


@contextlib.contextmanager
def scene_graph_node(monkeypatch, *parameters):
    from graphcot_ros.nodes.client import Client

    domain_id, claim = reserve_private_domain()
    for variable, value in node_environment(domain_id).items():
        monkeypatch.setenv(variable, value)
    command = [sys.executable, "-m", "graphcot_ros.nodes.scene_graph", "--ros-args"]
    with (
        claim,
        subprocess.Popen(
            command + [word for each in parameters for word in ("-p", each)]
        ) as process,
    ):
        try:
            with contextlib.closing(Client(domain_id, Listener(), lambda: None)) as client:
                yield client
        finally:
            process.kill()


@pytest.mark.parametrize("lidar", [False, True])
def test_best_effort_compressed_cameras_with_late_tf(models, monkeypatch, lidar):
    from rclpy.qos import qos_profile_sensor_data as best_effort
    from sensor_msgs.msg import CameraInfo, CompressedImage, Image, PointCloud2, PointField
    from tf2_msgs.msg import TFMessage

    from graphcot_ros.messages.camera import frame_messages
    from graphcot_ros.messages.geometry import tf_message
    from graphcot_ros.nodes.runtime import as_rclpy

    names = ["a"] if lidar else ["a", "b"]
    parameters = [
        f"cameras:='{','.join(names)}'",
        "color_topic:=color/compressed",
        "depth_topic:=depth",
        "info_topic:=info",
    ]
    parameters += ["cloud_topic:=depth"] * lidar
    with table(models) as rig, scene_graph_node(monkeypatch, *parameters) as client:
        kinds = {
            "color/compressed": CompressedImage,
            "depth": PointCloud2 if lidar else Image,
            "info": CameraInfo,
        }
        outputs = {
            n: [client.node.create_publisher(k, f"/{n}/{t}", best_effort) for t, k in kinds.items()]
            for n in names
        }
        tf, late = client.node.create_publisher(TFMessage, "/tf", 10), []

        def publish(stamp_offset=0.0):
            for name, pose in zip(names, (rig.pose, rig.orbit(0.8)), strict=False):
                frame = rig.shoot(pose, name)
                # Small, as a best-effort image of any size may never arrive whole.
                color, depth = frame.color[::2, ::2], frame.depth[::2, ::2].copy()
                frame = RgbdFrame(
                    frame.stamp + stamp_offset, name, frame.camera.every(2), color, depth
                )
                _, depth_message, info = map(
                    as_rclpy, (Image, Image, CameraInfo), frame_messages(frame)
                )
                if lidar:
                    points = make_view(frame, np.eye(4)).cloud[::2][depth[::2] > 0]
                    fields = [
                        PointField(name=axis, offset=4 * i, datatype=7, count=1)
                        for i, axis in enumerate("xyz")
                    ]
                    depth_message = PointCloud2(
                        header=info.header,
                        height=1,
                        width=len(points),
                        fields=fields,
                        point_step=12,
                        row_step=points.nbytes,
                    )
                    depth_message.data = array.array("B", points.tobytes())
                jpeg = CompressedImage(
                    header=info.header,
                    format="jpeg",
                    data=cv2.imencode(".jpg", color[..., ::-1])[1].tobytes(),
                )
                for publisher, message in zip(
                    outputs[name], (jpeg, depth_message, info), strict=True
                ):
                    publisher.publish(message)
                late.append(
                    [Transform(rig.world.time, BASE, name, pose), *rig.world.link_transforms()]
                )
            while len(late) > len(names):  # TF trails the images by a whole frame
                tf.publish(encode(tf_message(late.pop(0))))

        def publish_until(condition, **how):
            return any(publish(**how) or client.spin_until(condition, 0.2) for _ in range(150))

        ready = publish_until(lambda: client.graph and client.graph.named and not client.complaints)
        assert ready, client.complaints
        rig.assert_right(client.graph, 0.02)
        assert publish_until(
            lambda: "use_sim_time" in " ".join(client.complaints), stamp_offset=1.8e9
        )
