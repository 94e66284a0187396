"""What a reference in a crowd may mean, with the relations that each score rests on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.grounding.layout import Layout, Sets

UNFIT = 0.01  # what a constraint leaves of a candidate that it does not fit
MOST_TRIED = 6  # groups or landmarks
SIDE_OF = {"left_of": "left", "right_of": "right", "in_front_of": "front", "behind": "back"}


@dataclass(frozen=True)
class Link:
    source: int
    relation: str
    target: int
    viewer: str


@dataclass
class Candidates:
    sets: Sets
    scores: Array
    # Each relation with its viewer, its landmarks and each candidate's choice among those.
    related: list[tuple[str, str, "Candidates", list[int]]] = field(default_factory=list)

    def likeliest(self) -> Iterator[tuple[Sets, float]]:
        for index in np.argsort(-self.scores)[:MOST_TRIED]:
            yield self.sets[index], float(self.scores[index])

    def links(self, index: int, layout: Layout) -> Iterator[Link]:
        for relation, viewer, landmarks, chosen in self.related:
            own, others = (
                np.flatnonzero(each) for each in (self.sets[index], landmarks.sets[chosen[index]])
            )
            if relation in SIDE_OF:  # the pair that is most nearly in line
                across = layout.points[:, int(SIDE_OF[relation] in ("front", "back"))]
                apart = np.abs(across[own, None] - across[others])
            else:
                apart = layout.gaps[np.ix_(own, others)]
            source, target = np.unravel_index(apart.argmin(), apart.shape)
            yield Link(layout.ids[own[source]], relation, layout.ids[others[target]], viewer)
            yield from landmarks.links(chosen[index], layout)


def softened(fits: Array) -> Array:
    return UNFIT + (1 - UNFIT) * fits
