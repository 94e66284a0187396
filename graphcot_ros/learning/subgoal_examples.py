"""What GHOST's high level learns from: where a gripper, or a hand, next closed or opened."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from graphcot_ros.core.errors import BadInputError, PerceptionError
from graphcot_ros.core.geometry import Array
from graphcot_ros.core.observation import Sight
from graphcot_ros.learning.demonstration import Demonstration
from graphcot_ros.learning.examples import errand_stretches
from graphcot_ros.policy.learned.high_level import HighLevel, high_level_row
from graphcot_ros.policy.learned.keypoints import keypoints_of
from graphcot_ros.policy.learned.network import Batch, stacked
from graphcot_ros.policy.learned.patches import Patches, PatchLifter
from graphcot_ros.robot.kinematics import Kinematics

NEAREST, OTHERS = 14, 18  # patches in one example
GRASP_SHARE = 0.8  # of a batch: a place has room to spare, and a grasp has not
Asked = tuple[str, Array | None, Array]  # words, the gripper's keypoints if it holds, the answer
Seen = tuple[Sequence[Sight], Sequence[Asked]]


@dataclass(frozen=True, eq=False)
class SubgoalExample:
    patches: Patches
    words: str
    held: Array | None
    keypoints: Array


def seen_in(shown: Demonstration, kinematics: Kinematics) -> Iterator[Seen]:
    colors = [list(film.colors()) for film in shown.films]

    def gripper(frame: int, width: float) -> Array:
        return keypoints_of(kinematics.forward(shown.arm(frame).positions), width)

    for stretch in errand_stretches(shown):
        if stretch.event:
            first, holds = stretch.frames.start, stretch.after_grasp is not None
            sights = [
                film.sight(first, it[first]) for film, it in zip(shown.films, colors, strict=True)
            ]
            held = gripper(first, shown.states[first, -1]) if holds else None
            width = shown.states[stretch.event, -1]
            yield sights, [(stretch.subgoal.words, held, gripper(stretch.event, width))]


def lifted(seen: Iterable[Seen], lift: PatchLifter) -> Iterator[list[SubgoalExample]]:
    """Scene by scene."""
    for sights, asked in seen:
        try:
            patches = lift(sights) if asked else None
        except PerceptionError as error:
            raise BadInputError(f'The frame for "{asked[0][0]}" is of no use: {error}.') from None
        if patches:
            yield [SubgoalExample(patches, *each) for each in asked]


class SubgoalExamples:
    def __init__(self, examples: Sequence[SubgoalExample]) -> None:
        if not examples:
            raise BadInputError("The gripper never closes on anything in these demonstrations.")
        self._examples = examples
        grasps = np.array([each.held is None for each in examples])
        shares = np.where(grasps, GRASP_SHARE, 1 - GRASP_SHARE) / np.bincount(grasps)[grasps * 1]
        self._cumulative = np.cumsum(shares / shares.sum())

    def draw(self, random: np.random.Generator, count: int) -> Batch:
        rows = []
        for number in np.searchsorted(
            self._cumulative, random.random(count) * self._cumulative[-1]
        ):
            each = self._examples[number]
            gaps = np.linalg.norm((each.patches.points - each.keypoints[3])[:, :2], axis=1)
            # All round a container, and not only the nearest wall.
            gaps *= 1 if each.held is None else random.uniform(0.5, 1.5, len(gaps))
            near, far = np.resize(gaps.argsort(), NEAREST), random.integers(len(gaps), size=OTHERS)
            row = high_level_row(each.patches, np.concatenate([near, far]), each.words, each.held)
            rows.append(row | {"target": each.keypoints})
        return stacked(rows)


def errors_mm(network: HighLevel, examples: Sequence[SubgoalExample]) -> dict[str, float]:
    """Of the likeliest centre. Another way round a rim counts as an error too."""
    found: dict[str, list[float]] = {"grasp": [], "place": []}
    for each in examples:
        row = high_level_row(
            each.patches, np.arange(len(each.patches.points)), each.words, each.held
        )
        error = np.linalg.norm(network.modes(stacked([row]))[0][3] - each.keypoints[3])
        found["grasp" if each.held is None else "place"].append(1000 * float(error))
    return {
        f"{kind}_p{share}": round(float(np.percentile(errors, share)), 1)
        for kind, errors in found.items()
        for share in (50, 90)
        if errors
    }
