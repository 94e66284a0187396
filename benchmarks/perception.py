"""Perception beside its peers, with ten objects: `python -m benchmarks.perception A:B`."""

import contextlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from benchmarks.peers import SamAndSiglip, open3d_boxes
from graphcot_ros.core.geometry import Array, invert, transform_points
from graphcot_ros.core.observation import RgbdFrame, Transform
from graphcot_ros.core.parameters import SceneGraphParameters
from graphcot_ros.evaluation.graph_scoring import pair_nodes, true_nodes
from graphcot_ros.perception.jobs import Job, NamingJob
from graphcot_ros.perception.models import Models
from graphcot_ros.perception.stage import Perception
from graphcot_ros.robot.profile import load_profile
from graphcot_ros.scene.graph import SceneGraph
from graphcot_ros.sim.camera import PINHOLE, base_from_optical
from graphcot_ros.sim.mount import CAMERA_OPTICAL_FRAME
from graphcot_ros.sim.rendering import RgbdRenderer
from graphcot_ros.sim.scenes import make_scene
from graphcot_ros.sim.truth import Witness
from graphcot_ros.sim.world import World

FRAMES = 20
STEP_M = 0.012  # per frame, for the object that moves
PARAMETERS = SceneGraphParameters()


@dataclass(frozen=True)
class Shot:
    frame: RgbdFrame
    transforms: list[Transform]


def film(world: World, mover: int | None) -> Iterator[Shot]:
    """The mover is slid to and fro. Transforms come on both sides of each frame, as when live."""
    camera = Transform(
        None, world.profile.base_frame, CAMERA_OPTICAL_FRAME, base_from_optical(world.scene.seed)
    )
    with contextlib.closing(RgbdRenderer(world.model, world.scene)) as renderer:
        for number in range(FRAMES):
            if mover is not None:
                world.shift_object(mover, (0, STEP_M * (1 if number % 2 else -1), 0))
            before = world.link_transforms()
            world.step(10)
            frame = renderer.render(world.time, world.configuration())
            world.step(10)
            yield Shot(frame, [camera, *before, *world.link_transforms()])


def refresh(perception: Perception, shot: Shot) -> tuple[list[Job], SceneGraph | None]:
    perception.transforms.add(shot.transforms)
    return perception.process(shot.frame), perception.graph()


def first_frame(perception: Perception, shot: Shot, models: Models) -> SceneGraph | None:
    models.run_to_end(perception, refresh(perception, shot)[0])
    return perception.graph()


def timed(times: list[float], work: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = work()
    times.append(1000 * (time.perf_counter() - start))
    return result


def measure(seed: int, models: Models, peer: SamAndSiglip, results: dict[str, list[float]]) -> None:
    world, pose = World(load_profile("fr3"), make_scene("ten", seed)), base_from_optical(seed)
    true, perception = true_nodes(world.scene, Witness(world).snapshot()), Perception(PARAMETERS)
    still, moving = list(film(world, None)), list(film(world, 1))
    graph = timed(results["first ours"], partial(first_frame, perception, still[0], models))
    paired = pair_nodes(true, graph)
    results["named ours"] += [
        i in paired and paired[i].label == n.label for i, n in enumerate(true)
    ]
    corners = (
        PINHOLE.project(transform_points(invert(pose), o.box.corners)) for o in world.scene.objects
    )
    boxes = np.array([[*each.min(axis=0), *each.max(axis=0)] for each in corners])
    embeddings = timed(
        results["first peer"], partial(peer.embed_objects, still[0].frame.color, boxes)
    )
    for node, embedding in zip(true, embeddings, strict=True):
        scores = models.meaning.label_scores(embedding, node.box.size, 0, bool(node.cavity))
        results["named peer"].append(max(scores, key=scores.__getitem__) == node.label)
    for name, shots in (("still", still[1:]), ("moving", moving)):
        for shot in shots:
            earlier, graph = (
                graph,
                timed(results[f"{name} ours"], partial(refresh, perception, shot))[1],
            )
            moved = sum(n.box is not earlier.nodes.get(i, n).box for i, n in graph.nodes.items())
            results[f"{name} updates"].append(moved)
        for shot in shots:
            timed(results[f"{name} peer"], partial(open3d_boxes, shot.frame, pose))
    crop: Array = still[0].frame.color[:100, :100]
    with ThreadPoolExecutor(1) as worker:  # as in the node
        naming = worker.submit(
            lambda: [models.run([NamingJob(0, crop, np.full(3, 0.1), 0, False)]) for _ in range(4)]
        )
        for shot in moving[::-1]:
            if not naming.done():
                timed(results["naming ours"], partial(refresh, perception, shot))


def main(seeds: range) -> list[dict[str, Any]]:
    models, peer = Models(PARAMETERS), SamAndSiglip()
    measure(0, models, peer, defaultdict(list))  # warms both sides up
    results: dict[str, list[float]] = defaultdict(list)
    for seed in seeds:
        measure(seed, models, peer, results)
    mean = {name: round(float(np.mean(values)), 3) for name, values in results.items()}

    def row(name: str, key: str, target: float, **more: float) -> dict[str, Any]:
        ours, baseline = mean[f"{key} ours"], mean[f"{key} peer"]
        ratio = round(baseline / ours, 2)
        return {
            "name": name,
            "ours": ours,
            "baseline": baseline,
            "ratio": ratio,
            "target": target,
            "met": ratio >= target,
            **more,
        }

    return [
        row("refresh, still scene (ms)", "still", 3, nodes_updated=mean["still updates"]),
        row(
            "refresh, one object moving (ms)",
            "moving",
            2,
            nodes_updated=mean["moving updates"],
            slowest_while_naming=round(max(results["naming ours"]), 1),
        ),
        row(
            "first frame with names (ms)",
            "first",
            4,
            accuracy=mean["named ours"],
            baseline_accuracy=mean["named peer"],
        ),
    ]


if __name__ == "__main__":
    first, last = map(int, (sys.argv[1] if sys.argv[1:] else "3000:3010").split(":"))
    print(json.dumps(main(range(first, last)), indent=2))
