"""What a single frame gives: objects, boxes, handles, grasps and relations."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from rigs import table

from graphcot_ros.core.errors import PerceptionError, TransformError
from graphcot_ros.core.geometry import OPTICAL_TURN, invert, make_pose, transform_points
from graphcot_ros.core.observation import Transform
from graphcot_ros.perception.cloud import depth_from_cloud
from graphcot_ros.perception.photo import place_camera
from graphcot_ros.perception.view import make_view
from graphcot_ros.sim.model import object_body


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_stacked_nested_and_touching_objects_are_told_apart(models, seed):
    with table(models, "nested", seed) as rig:
        graph = rig.look()
        rig.assert_right(graph)
        can, bowl, block, upper, fruit, twin = (rig.pairs(graph)[index].id for index in range(2, 8))
    assert graph.edge(upper, "on", can) and graph.edge(can, "under", upper)
    assert (
        graph.edge(fruit, "inside", bowl) and graph.edge(twin, "touching", block).confidence > 0.5
    )


def test_handles_point_where_they_are_and_every_kind_of_grasp_is_offered(models):
    with table(models) as rig:
        paired = rig.pairs(graph := rig.look())
        mugs = [
            (paired[i], thing)
            for i, thing in enumerate(rig.world.scene.objects)
            if thing.kind == "mug"
        ]
    seen = [node.handle.direction @ thing.pose[:3, 0] for node, thing in mugs if node.handle]
    assert len(seen) >= 2 and min(seen) > np.cos(0.25)
    assert all(
        node.handle is None for node in graph.nodes.values() if node.label not in ("mug", "cup")
    )
    grasps = [grasp for node in graph.nodes.values() for grasp in node.grasps]
    assert {grasp.kind for grasp in grasps} == {"top", "side", "rim", "handle"}
    assert all(grasp.width < grasp.opening <= 0.08 for grasp in grasps)
    assert all(
        list(n.grasps) == sorted(n.grasps, key=lambda g: -g.score) for n in graph.nodes.values()
    )


@pytest.mark.parametrize("seed", [0, 1])
def test_no_grasp_in_clutter_meets_a_neighbours_true_shape(models, profile, seed):
    with table(models, "ten", seed) as rig:
        paired, things = rig.pairs(rig.look()), rig.world.scene.objects
        poses = [rig.world.body_pose(rig.world.model.body(object_body(i)).id) for i in range(10)]
    surfaces = [
        transform_points(pose, np.concatenate([part.mesh.vertices for part in thing.model.parts]))
        for thing, pose in zip(things, poses, strict=True)
    ]
    assert sum(bool(node.grasps) for node in paired.values()) >= 5
    for index, node in paired.items():
        others = np.concatenate(surfaces[:index] + surfaces[index + 1 :])
        for grasp in node.grasps:
            pose, opening = grasp.base_from_tool[None], np.array([grasp.opening])
            assert profile.hand.blocked(others, pose, opening, 0.0)[0] == 0
            assert profile.hand.lowest(pose)[0] > 0


def test_the_table_is_found_among_a_floor_and_a_wall(models):
    with table(models) as rig:
        far = rig.pose @ make_pose((0, -0.1, -0.55))
        frame = rig.shoot(far)
        cloud = make_view(replace(frame, depth=np.ones_like(frame.depth)), far).cloud
    rays = cv2.resize(cloud, (640, 480)) - far[:3, 3]
    to_wall = np.where(rays[..., 0] < 0, (-0.26 - far[0, 3]) / rays[..., 0], np.inf)
    walled = np.where((frame.depth == 0) | (to_wall < frame.depth), to_wall, frame.depth)
    for depth in (frame.depth, walled.astype(np.float32)):
        view, surface = place_camera(replace(frame, depth=depth))
        assert view.eye[2] == pytest.approx(far[2, 3], abs=0.01)
    assert len(surface.walls) == 1


def test_a_distorting_lens_is_allowed_for(models):
    with table(models) as rig:
        frame = rig.shoot()
        camera = replace(frame.camera, distortion=(0.25, 0.05, 0.002, -0.002, 0.0))
        grid = np.dstack(np.meshgrid(range(640), range(480))).astype(np.float32).reshape(-1, 1, 2)
        source = cv2.undistortPoints(
            grid, camera.matrix, np.array(camera.distortion), P=camera.matrix
        )
        color, depth = (
            cv2.remap(a, source.reshape(480, 640, 2), None, cv2.INTER_NEAREST)
            for a in (frame.color, frame.depth)
        )
        rig.assert_right(rig.take(replace(frame, camera=camera, color=color, depth=depth)), 0.009)


def test_a_sparse_point_cloud_stands_in_for_depth(models):
    with table(models) as rig:
        sensor = rig.pose @ make_pose((0, -0.06, 0))
        view = make_view(rig.shoot(sensor), sensor)
        points = view.cloud[::2][view.depth[::2] > 0]
        points = np.vstack([points, np.full((5, 3), np.nan, np.float32)])
        frame = rig.shoot()
        depth = depth_from_cloud(transform_points(invert(rig.pose), points), frame.camera)
        graph = rig.take(replace(frame, depth=depth))
        rig.assert_right(graph)
        assert rig.pairs(graph)[1].caption.endswith("red mug")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda f: replace(f, depth=f.depth * 10), "depth scale"),
        (lambda f: replace(f, depth=f.depth * 4), "depth scale"),
        (lambda f: replace(f, depth=f.depth / 1000), "depth scale"),
        (lambda f: replace(f, depth=f.depth * 0), "depth image is empty"),
        (lambda f: replace(f, depth=np.ones_like(f.depth)), "no level surface"),
        (lambda f: replace(f, depth=f.depth[::2, ::2]), "not aligned"),
        (lambda f: replace(f, color=np.roll(f.color, 30, axis=1)), "not aligned"),
        (lambda f: replace(f, camera=f.camera.every(2)), "camera info is for 320x240"),
    ],
)
def test_a_frame_that_cannot_be_trusted_gets_its_cause_and_no_graph(models, spoil, cause):
    with table(models) as rig:
        with pytest.raises(PerceptionError, match=cause):
            rig.take(spoil(rig.shoot()))
        assert rig.perception.graph() is None
        rig.assert_right(rig.look())


def test_a_body_frame_taken_for_the_optical_frame_is_named(models):
    with table(models) as rig, pytest.raises(PerceptionError, match="optical frame"):
        rig.look(told=rig.pose @ invert(make_pose((0, 0, 0), OPTICAL_TURN)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda f: replace(f, frame_id="elsewhere"), "fr3_link0 to elsewhere"),
        (lambda f: replace(f, stamp=f.stamp + 2), r"2\.00 s stale"),
        (lambda f: replace(f, stamp=1.8e9), "use_sim_time"),
    ],
)
def test_a_missing_or_stale_transform_is_named(models, change, cause):
    with table(models) as rig, pytest.raises(TransformError, match=cause):
        rig.take(change(rig.shoot()))


def test_a_frame_that_tf_trails_is_taken_once_tf_has_caught_up(models):
    with table(models) as rig:
        early = rig.shoot()
        early = replace(early, stamp=early.stamp + 0.05)
        with pytest.raises(TransformError):
            rig.take(early)
        rig.shoot()
        rig.perception.transforms.add([Transform(None, "fr3_link0", "camera", rig.pose)])
        rig.assert_right(rig.take(early))
