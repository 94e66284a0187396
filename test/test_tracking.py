"""The graph over time."""

import numpy as np
from rigs import BASE, table

from graphcot_ros.core.geometry import invert, make_pose, yaw_rotation
from graphcot_ros.core.observation import Transform

AWAY = np.array([3, 3, -0.749])


def ids(rig, graph):
    return {index: node.id for index, node in rig.pairs(graph).items()}


def test_a_still_scene_does_not_flicker_and_runs_no_network(models):
    with table(models, "ten", 2) as rig:
        first, jobs = rig.look(3), rig.jobs
        for _ in range(25):
            graph = rig.look()
            assert graph.edges is first.edges and graph.nodes.keys() == first.nodes.keys()
            assert all(node.box is first.nodes[node.id].box for node in graph.nodes.values())
        assert rig.jobs == jobs


def test_only_what_moves_past_the_threshold_is_updated(models):
    with table(models) as rig:
        first = rig.look(3)
        known = ids(rig, first)
        rig.world.shift_object(1, (0.002, 0, 0))
        assert rig.look(2).nodes[known[1]].box is first.nodes[known[1]].box
        for _ in range(6):
            rig.world.shift_object(1, (-0.008, 0.012, 0))
            rig.assert_right(graph := rig.look(), 0.016)
            assert ids(rig, graph) == known
        assert [n.id for n in graph.nodes.values() if n.box is not first.nodes[n.id].box] == [
            known[1]
        ]
        untouched = [e for e in first.edges if known[1] not in (e.source, e.target)]
        assert set(untouched) <= set(graph.edges)


def test_a_removed_object_goes_and_keeps_its_id_when_it_comes_back_elsewhere(models):
    with table(models) as rig:
        known = ids(rig, rig.look(2))
        rig.world.shift_object(1, AWAY)
        graph = rig.look(3)
        assert graph.nodes.keys() == set(known.values()) - {known[1]}
        assert all(known[1] not in (edge.source, edge.target) for edge in graph.edges)
        rig.world.shift_object(1, (0.02, 0.12, 0) - AWAY)
        rig.assert_right(graph := rig.look(3))
        assert ids(rig, graph) == known and graph.nodes[known[1]].label == "mug"


def test_a_look_alike_in_the_same_place_is_not_taken_for_the_old_object(models):
    with table(models) as rig:
        known, (red, blue) = ids(rig, rig.look(2)), (rig.true[i].box.center for i in (1, 2))
        rig.world.shift_object(1, (blue - red) * (1, 1, 0))
        rig.world.shift_object(2, (red - blue) * (1, 1, 0))
        rig.assert_right(graph := rig.look(4))
        assert ids(rig, graph) == known and graph.nodes[known[1]].color == "red"


def test_what_is_hidden_stays_and_its_edges_lose_confidence(models):
    with table(models) as rig:
        first = rig.look(2)
        known, box = ids(rig, first), rig.pairs(first)[1].box

        def look_past_a_hand():
            frame = rig.shoot()
            corners = frame.camera.project((box.corners - rig.pose[:3, 3]) @ rig.pose[:3, :3])
            (left, top), (right, bottom) = (
                corners.min(0).astype(int) - 15,
                corners.max(0).astype(int) + 15,
            )
            frame.depth[top:bottom, left:right] = 0.15
            return rig.take(frame)

        def confidence(graph):
            return max(e.confidence for e in graph.edges if known[1] in (e.source, e.target))

        hidden = look_past_a_hand()
        rig.world.step(15000)
        later = look_past_a_hand()
        assert confidence(first) > confidence(hidden) > confidence(later) > 0
        again = rig.look()
        assert confidence(again) == confidence(first) and ids(rig, again) == known


def test_something_put_into_the_box_keeps_its_id_and_rides_along(models):
    with table(models) as rig:
        known = ids(rig, rig.look(2))
        rig.world.shift_object(
            1, (rig.true[0].box.center - rig.true[1].box.center) * (1, 1, 0) + (0, 0, 0.004)
        )
        graph = rig.look(4)
        assert ids(rig, graph) == known and graph.edge(known[1], "inside", known[0])
        for index in (0, 1):
            rig.world.shift_object(index, (0, -0.03, 0))
        rig.assert_right(graph := rig.look(4), 0.02)
        assert ids(rig, graph) == known and graph.edge(known[1], "inside", known[0])


def test_a_moving_camera_does_not_drag_the_graph(models):
    with table(models) as rig:
        known = ids(rig, rig.look(2))
        for angle in np.linspace(0, 1.2, 25):
            rig.assert_right(graph := rig.look(pose=rig.orbit(angle)))
            assert ids(rig, graph) == known


def test_two_cameras_give_one_graph(models):
    with table(models, "basic", 2) as rig:
        for _ in range(4):
            rig.look(name="left", pose=rig.orbit(-0.9))
            graph = rig.look(name="right", pose=rig.orbit(0.9))
        rig.assert_right(graph)
        known = ids(rig, graph)
        rig.world.shift_object(1, (0.03, 0, 0))
        for _ in range(3):
            rig.look(name="left", pose=rig.orbit(-0.9))
            graph = rig.look(name="right", pose=rig.orbit(0.9))
        rig.assert_right(graph)
        assert ids(rig, graph) == known


def test_a_moving_base_leaves_the_objects_where_they_are(models):
    with table(models) as rig:
        odometry_from_start = make_pose((7, -3, 0), yaw_rotation(2))
        for step in range(8):
            moved = make_pose((0.01 * step, 0.008 * step, 0), yaw_rotation(0.02 * step))
            base = rig.world.model.body(BASE)
            base.pos, base.quat = moved[:3, 3], (np.cos(0.01 * step), 0, 0, np.sin(0.01 * step))
            frame = rig.shoot(moved @ rig.pose, told=rig.pose)
            rig.perception.transforms.add(
                [Transform(frame.stamp, "odom", BASE, odometry_from_start @ moved)]
            )
            graph = rig.take(frame)
            if step == 0:
                first = graph
            assert graph.nodes.keys() == first.nodes.keys()
            for node in graph.nodes.values():
                expected = first.nodes[node.id].box.moved(invert(moved))
                assert np.allclose(node.box.center, expected.center, atol=0.008)


def test_a_pending_name_does_not_hold_up_the_others(models):
    with table(models) as rig:
        rig.world.shift_object(2, AWAY)
        mug = rig.pairs(rig.look(2))[1]
        rig.world.shift_object(2, -AWAY)
        unanswered = [job for _ in range(3) for job in rig.perception.process(rig.shoot())]
        rig.world.shift_object(1, (0, 0.03, 0))
        rig.perception.process(rig.shoot())
        graph = rig.perception.graph()
        assert unanswered and not graph.named
        assert graph.nodes[mug.id].box.center[1] - mug.box.center[1] > 0.02


def test_a_cable_is_looked_at_once(models):
    with table(models) as rig:
        rig.look(2)
        jobs = []
        for _ in range(7):
            frame = rig.shoot()
            frame.depth[420:424, 60:300] -= 0.022
            rig.take(frame)
            jobs.append(rig.jobs)
        assert jobs[-1] == jobs[3] > jobs[0]


def test_an_empty_table_gives_an_empty_graph(models):
    with table(models) as rig:
        rig.look()
        for index in range(len(rig.true)):
            rig.world.shift_object(index, AWAY)
        graph = rig.look(4)
        assert not graph.nodes and not graph.edges and graph.named
