"""`graphcot collect`"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from graphcot_ros.cli.common import Console, seed_range
from graphcot_ros.cli.sessions import loaded_models
from graphcot_ros.core.errors import BadInputError
from graphcot_ros.core.observation import Sight
from graphcot_ros.core.parameters import ArmParameters, GraphParameters
from graphcot_ros.core.settings import require_known
from graphcot_ros.evaluation.suites import SUITES
from graphcot_ros.learning.bags import demonstrations_in
from graphcot_ros.learning.dataset import Dataset
from graphcot_ros.learning.demonstration import Demonstration
from graphcot_ros.learning.hands import HandFile, Track
from graphcot_ros.learning.workers import each_seed
from graphcot_ros.pipeline.arguments import LaunchArguments, resolve_parameters
from graphcot_ros.policy.learned.rig import Rig
from graphcot_ros.robot.profile import load_profile


def run(options: argparse.Namespace) -> int:
    require_known(options.suite, SUITES, "suite")
    console, out = Console(options.json), Path(options.out).expanduser()
    if options.bags and (options.hands or options.cluster):
        raise BadInputError(
            "--hands and --cluster are for simulation: leave them, or the bags, out."
        )
    if options.hands:
        return _collect_hands(options, out, console)
    dataset, added, skipped = Dataset(out, must_exist=False), 0, 0
    for source, robot, shown in (_from_bags if options.bags else _simulated)(options, dataset):
        if isinstance(shown, str):
            skipped += 1
            console.say(f"{source}  left out: {shown}")
            continue
        cameras = [film.camera for film in shown.films]
        dataset.append(shown, Rig.of(robot, load_profile(robot), cameras))
        added += 1
        console.say(f"{source}  {len(shown.states)} frames: {shown.task}")
    console.say(f"{out} has {len(dataset)} episodes; {added} are new, and {skipped} were left out.")
    console.result(
        {"dataset": str(out), "episodes": len(dataset), "added": added, "skipped": skipped}
    )
    return int(not len(dataset))


def _simulated(
    options: argparse.Namespace, dataset: Dataset
) -> Iterator[tuple[str, str, Demonstration | str]]:
    robot, known = options.robot or ArmParameters.robot, set(dataset.sources)
    if known:
        dataset.rig.require(Rig.of(robot, load_profile(robot)), f"The dataset {dataset.folder}")
    seeds = [seed for seed in seed_range(options.seeds) if f"{options.suite}:{seed}" not in known]
    results = each_seed(partial(_demonstrate, options), seeds, options.workers, options.cluster)
    for shown, seed in zip(results, seeds, strict=True):
        yield f"{options.suite}:{seed}", robot, shown


def _from_bags(
    options: argparse.Namespace, dataset: Dataset
) -> Iterator[tuple[str, str, Demonstration | str]]:
    for bag in options.bags:
        for source, robot, shown in demonstrations_in(Path(bag).expanduser(), options.robot):
            yield source, robot, "It is there already." if source in dataset.sources else shown


def _collect_hands(options: argparse.Namespace, out: Path, console: Console) -> int:
    file, tracks = HandFile(out), 0
    known = file.names()
    seeds = [seed for seed in seed_range(options.seeds) if f"{options.suite}_{seed}" not in known]
    results = each_seed(partial(_mime, options), seeds, options.workers, options.cluster)
    for (sight, mimed), seed in zip(results, seeds, strict=True):
        file.append(f"{options.suite}_{seed}", sight, mimed)
        tracks += len(mimed)
        console.say(f"{options.suite}:{seed}  {len(mimed)} simulated tracks")
    console.result({"file": str(file.path), "added": tracks})
    return 0


def _parameters(options: argparse.Namespace, seed: int) -> GraphParameters:
    robot = options.robot or ArmParameters.robot
    return resolve_parameters(LaunchArguments(robot=robot, scene=options.suite, seed=seed))


def _demonstrate(options: argparse.Namespace, seed: int) -> Demonstration | str:
    from graphcot_ros.learning.demonstrating import demonstrate

    parameters = _parameters(options, seed)
    return demonstrate(parameters, loaded_models(parameters.scene_graph))


def _mime(options: argparse.Namespace, seed: int) -> tuple[Sight, list[Track]]:
    from graphcot_ros.learning.miming import mime

    parameters = _parameters(options, seed)
    hand = load_profile(parameters.simulated.robot).hand
    return mime(parameters, loaded_models(parameters.scene_graph), hand)
