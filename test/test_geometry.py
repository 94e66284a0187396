import numpy as np
import pytest
from builders import USER, desk, node
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from graphcot_ros.core.clock import ArmClock
from graphcot_ros.core.errors import TransformError, UnreachableError
from graphcot_ros.core.geometry import invert, make_pose, pose_error, top_down_pose, yaw_rotation
from graphcot_ros.core.observation import Transform
from graphcot_ros.robot.frames import TransformBuffer
from graphcot_ros.robot.paths import ON_COURSE, transits
from graphcot_ros.scene.box import Box
from graphcot_ros.scene.relations import compute_edges

seeds = st.integers(0, 2**31)


def random_pose(random):
    return make_pose(
        random.uniform(-1, 1, 3), Rotation.from_quat(random.normal(size=4)).as_matrix()
    )


@given(seeds)
def test_a_pose_and_its_inverse_cancel(seed):
    pose = random_pose(np.random.default_rng(seed))
    assert np.allclose(pose @ invert(pose), np.eye(4))


@given(seeds)
def test_footprint_gap_agrees_with_sampled_outlines(seed):
    random = np.random.default_rng(seed)
    a, b = (
        Box(
            random.uniform(0, 0.3, 3),
            random.uniform((0.02, 0.02, 0), (0.2, 0.2, 0)),
            random.uniform(0, 6),
        )
        for _ in range(2)
    )
    outline_a, outline_b = a.shell(0.002, lid=False), b.shell(0.002, lid=False)
    nested = a.covers(outline_b).any() or b.covers(outline_a).any()
    sampled = 0 if nested else cdist(outline_a[:, :2], outline_b[:, :2]).min()
    assert a.footprint_gap(b) == pytest.approx(sampled, abs=0.002)


def test_the_home_pose_is_frankas_ready_pose(kinematics, profile):
    assert np.allclose(kinematics.forward(profile.home)[:3, 3], (0.307, 0, 0.487), atol=1e-3)


@given(st.floats(0.38, 0.68), st.floats(-0.9, 0.9), st.floats(0.01, 0.2), st.floats(-1.5, 1.5))
def test_paths_reach_the_table_within_limits_and_above_the_transit_height(
    kinematics, reach, bearing, z, twist
):
    position = (reach * np.cos(bearing), reach * np.sin(bearing), z)
    goal = top_down_pose(position, bearing - np.pi / 2 + twist)
    up, swing, down = next(transits(kinematics, kinematics.profile.home, goal, 0.3))
    across = swing.between(*ON_COURSE)
    assert pose_error(kinematics.forward(down[-1]), goal) < (1e-4, 1e-3)
    assert min(kinematics.forward(q)[2, 3] for q in across) > 0.3 - 1e-3
    assert all(np.allclose(kinematics.forward(q)[:2, 3], position[:2], atol=1e-3) for q in down)
    path = np.vstack([up, across, down])
    assert (path > kinematics.limits.lower).all() and (path < kinematics.limits.upper).all()


def test_a_pose_out_of_reach_is_refused(kinematics):
    with pytest.raises(UnreachableError, match=r"1\.10"):
        kinematics.inverse(top_down_pose((1.1, 0, 0.1), 0))


@given(seeds)
def test_transforms_chain_across_branches(seed):
    a, b, c = (random_pose(np.random.default_rng([seed, n])) for n in range(3))
    buffer = TransformBuffer()
    buffer.add(
        [Transform(None, "w", "a", a), Transform(None, "w", "b", b), Transform(2, "b", "c", c)]
    )
    assert np.allclose(buffer.lookup("a", ["c"], 2)["c"], invert(a) @ b @ c)


def test_transforms_are_interpolated_at_the_stamp_and_never_extrapolated():
    buffer = TransformBuffer()
    moved = make_pose((1, 0, 0), yaw_rotation(1))
    buffer.add([Transform(2, "base", "hand", moved), Transform(1, "base", "hand", np.eye(4))])
    between = buffer.lookup("base", ["hand"], 1.25)["hand"]
    assert np.allclose(between, make_pose((0.25, 0, 0), yaw_rotation(0.25)))
    with pytest.raises(TransformError, match=r"base to hand at 2\.100"):
        buffer.lookup("base", ["hand"], 2.1)
    with pytest.raises(TransformError, match="base to camera"):
        buffer.lookup("base", ["camera"], 1.5)


def test_the_clock_follows_the_least_delayed_stamp_and_notices_jumps():
    clock = ArmClock()
    assert not any(
        clock.observe(t, 100 + t + delay) for t, delay in ((0, 0.03), (0.1, 0), (0.2, 0.05))
    )
    assert clock.now(100.3) == pytest.approx(0.3)
    assert clock.observe(9.0, 100.3)
    assert clock.observe(0.0, 100.4)


def test_relations_of_a_desk():
    graph = desk()
    assert graph.edge(5, "inside", 4) and not graph.edge(4, "inside", 5)
    assert graph.edge(7, "on", 6) and graph.edge(6, "under", 7)
    assert graph.edge(3, "next_to", 2) and not graph.edge(3, "next_to", 1)
    # The user faces the robot, so their left is its right.
    assert graph.edge(2, "left_of", 1, "user") and graph.edge(1, "left_of", 2, "robot_base")
    assert graph.edge(4, "in_front_of", 6) and graph.edge(6, "behind", 4)


@given(st.floats(-0.4, 0.4), st.floats(-0.4, 0.4))
def test_a_relation_and_its_mirror_never_both_hold(x, y):
    edges = compute_edges([node(1, "mug", "red", 0, 0), node(2, "mug", "red", x, y)], USER)
    keys = [(edge.relation, edge.reference_frame) for edge in edges]
    assert len(keys) == len(set(keys))
