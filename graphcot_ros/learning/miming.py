"""Simulated hand tracks. No hand is drawn: one that takes the graph's best grasp is traced."""

import contextlib

import numpy as np

from graphcot_ros.calibration.stage import Calibrator
from graphcot_ros.core.geometry import Array, make_pose, yaw_of, yaw_rotation
from graphcot_ros.core.observation import Sight
from graphcot_ros.core.parameters import GraphParameters
from graphcot_ros.evaluation.graph_scoring import pair_nodes, true_nodes
from graphcot_ros.learning.hands import WORKED_M, Track
from graphcot_ros.perception.jobs import NamingJob, SplitJob
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.policy.learned.keypoints import keypoints_of
from graphcot_ros.reasoning.skills.leading import grasping_words, placing_words
from graphcot_ros.reasoning.skills.load import bearing_of
from graphcot_ros.reasoning.skills.workspace import ranked_grasps
from graphcot_ros.robot.hand import Hand
from graphcot_ros.scene.graph import Grasp, Node
from graphcot_ros.sim.layout import GRASPABLE
from graphcot_ros.sim.plant import Plant
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene

TRACKER_NOISE_M = 0.0007
CLEARANCE_M = 0.016


def glance(
    parameters: GraphParameters, models: Models
) -> tuple[Sight, list[tuple[Node, Node]], dict[int, NamingJob]]:
    """One frame of a scene; each object as a person knows it and as it was seen; and the crops."""
    scene = make_scene(parameters.simulated.scene, parameters.simulated.seed)
    plant, perception = Plant(parameters.simulated, scene), Perception(parameters.scene_graph)
    world, calibrator = plant.world, Calibrator(parameters.calibration)
    with contextlib.closing(RgbdRenderer(world.model, scene)) as renderer:
        frame = renderer.render(world.time, world.configuration())
    calibrator.mounting.hear(transforms := world.static_transforms + world.link_transforms())
    calibrator.on_frame(frame)
    perception.transforms.add([*transforms, *calibrator.mounting.published])
    jobs, crops = perception.process(frame), dict[int, NamingJob]()
    while jobs:  # naming is slow, and the person knows what things are
        crops |= {job.node_id: job for job in jobs if isinstance(job, NamingJob)}
        splits = models.run([job for job in jobs if isinstance(job, SplitJob)])
        jobs = [job for result in splits for job in perception.finish(result)]
    true, graph = true_nodes(scene, plant.snapshot()), perception.graph()
    paired = pair_nodes(true, graph) if graph else {}
    sight = perception.transforms.sight(world.profile.base_frame, frame)
    return sight, [(each, paired[each.id]) for each in true if each.id in paired], crops


def mime(parameters: GraphParameters, models: Models, hand: Hand) -> tuple[Sight, list[Track]]:
    """For each object that words can tell from the others, a hand that puts it in a container."""
    sight, objects, _ = glance(parameters, models)
    random = np.random.default_rng([parameters.simulated.seed, 12])
    words = [grasping_words(known) for known, _ in objects]
    containers = [pair for pair in objects if pair[0].label in ("box", "bowl") and pair[1].cavity]
    tracks = []
    for (known, seen), asked in zip(objects, words, strict=True):
        grasps = ranked_grasps(seen)
        fits = [
            it
            for it in containers
            if it[1].box.size[0] > 1.6 * seen.extent.size[:2].max() or it[0].label == "box"
        ]
        if known.label in GRASPABLE and grasps and fits and words.count(asked) == 1:
            named, container = fits[random.integers(len(fits))]
            path = _traced(grasps[0], _release(grasps[0], seen, container, hand))
            noisy = random.normal(path, TRACKER_NOISE_M).round(4)
            tracks.append(Track([asked, placing_words("inside", named)], noisy.tolist()))
    return sight, tracks


def _release(grasp: Grasp, load: Node, container: Node, hand: Hand) -> Array:
    """In the middle, with the fingers across it and the palm above its rim."""
    pose, box = grasp.base_from_tool, container.box
    along = box.yaw + np.pi / 2 * (box.size[1] > box.size[0])
    round_ = container.cavity and container.cavity.round
    facing = bearing_of(box.center) if round_ else along
    resting = pose[2, 3] - load.box.bottom + box.bottom
    height = max(resting, container.extent.top - hand.palm_setback) + CLEARANCE_M
    return make_pose((*box.center[:2], height), yaw_rotation(facing - yaw_of(pose)) @ pose[:3, :3])


def _traced(grasp: Grasp, release: Array) -> Array:
    up, closed = make_pose((0, 0, 0.15)), min(grasp.width, grasp.opening - 2 * WORKED_M)
    opened, taken = grasp.opening, grasp.base_from_tool
    stops = [(up @ taken, opened), (taken, opened), (taken, closed), (up @ taken, closed)]
    stops += [(up @ release, closed), (release, closed), (release, opened), (up @ release, opened)]
    return np.array([keypoints_of(*stop) for stop in stops])
