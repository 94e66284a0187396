from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from graphcot_ros.core.geometry import at_height, invert
from graphcot_ros.evaluation.scoring import score
from graphcot_ros.evaluation.suites import TrueGoal
from graphcot_ros.sim.camera import SensorNoise, base_from_optical
from graphcot_ros.sim.objects import KINDS
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import ARM, FINGER, ROOM, Truth, Witness
from graphcot_ros.sim.world import World


def test_scenes_repeat_by_seed_and_draw_on_every_kind():
    scenes = [make_scene("basic", seed) for seed in range(25)]
    assert {thing.kind for scene in scenes for thing in scene.objects} == KINDS.keys()
    assert np.array_equal(make_scene("basic", 3).objects[2].pose, scenes[3].objects[2].pose)
    assert not np.allclose(base_from_optical(0), base_from_optical(1), atol=0.02)
    for scene in scenes:
        assert min(a.box.footprint_gap(b.box) for a, b in combinations(scene.objects, 2)) >= 0.05


@pytest.mark.parametrize("seed", range(4))
def test_left_alone_nothing_moves(profile, kinematics, seed):
    world = World(profile, make_scene("basic", seed))
    world.step(1000)
    truth = Witness(world).snapshot()
    for pose, thing in zip(truth.objects, world.scene.objects, strict=True):
        assert np.allclose(np.array(pose)[:3, 3], thing.pose[:3, 3], atol=0.002)
    assert np.allclose(truth.tool, kinematics.forward(profile.home), atol=0.001)


def test_depth_has_noise_that_grows_with_range_and_holes_at_edges():
    depth = np.full((480, 640), 0.6, np.float32)
    depth[:, 320:] = 1.6
    measured = SensorNoise(0).depth(depth)
    near, far = (half[half > 0] for half in np.hsplit(measured, 2))
    assert 1 < near.std() < 2 < far.std() and near.mean() == pytest.approx(600, abs=0.5)
    assert 0 < np.mean(measured == 0) < 0.03 and np.mean(measured[:, 319:321] == 0) > 0.2


SCENE, GOAL = make_scene("demo", 0), TrueGoal("place", 1, "inside", 0)
START = Truth(0.0, [thing.pose.tolist() for thing in SCENE.objects], np.eye(4).tolist(), [], 0)
IN_BOX = at_height(SCENE.objects[0].pose, 0.003)


def moment(time, index, pose, *contacts):
    objects = [pose.tolist() if i == index else old for i, old in enumerate(START.objects)]
    return replace(START, time=time, objects=objects, contacts=[list(pair) for pair in contacts])


@pytest.mark.parametrize(
    ("moments", "success"),
    [
        ([moment(t, 1, IN_BOX, (0, 1)) for t in (5, 6.1)], True),
        ([moment(t, 1, IN_BOX, (0, 1)) for t in (5, 5.5)], False),  # not for a second
        ([moment(t, 1, IN_BOX, (0, 1)) for t in (61, 63)], False),  # too late
        ([moment(t, 1, IN_BOX, (0, 1), (FINGER, 1)) for t in (5, 7)], False),  # never let go
        ([moment(t, 1, at_height(IN_BOX, 0.085), (0, 1)) for t in (5, 7)], False),  # on the rim
        ([moment(t, 1, invert(IN_BOX), (ROOM, 1)) for t in (5, 7)], False),  # elsewhere
        ([moment(t, 2, IN_BOX, (0, 2)) for t in (5, 7)], False),  # the other mug
    ],
)
def test_the_scorer_tells_success_from_near_misses(moments, success):
    assert score(SCENE, [GOAL], [START, *moments], np.eye(4)).success is success


def test_the_scorer_counts_wrong_objects_and_collisions():
    lifted = moment(1, 2, at_height(SCENE.objects[2].pose, 0.1), (FINGER, 2), (ARM, ROOM))
    bumped = moment(2, 1, SCENE.objects[1].pose, (FINGER, 1), (1, 3), (0, 1))
    result = score(SCENE, [GOAL], [START, lifted, bumped], np.eye(4))
    assert (result.wrong_object, result.collisions) == (1, 3)
