"""What an object looks like, by which it is known again when its id has changed."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.scene.graph import Node

SAME_LOOK = 0.86  # cosine of two embeddings
SAME_COLORS = 0.6


def overlap(first: Mapping[str, float], second: Mapping[str, float]) -> float:
    """Of colour shares or label scores: from 0 for nothing in common to 1 for the same."""
    return sum(min(share, second.get(name, 0.0)) for name, share in first.items())


@dataclass(frozen=True, eq=False)
class Appearance:
    embedding: Array  # empty for a node of a scene file that has none
    color_shares: dict[str, float]
    longest_side: float

    @staticmethod
    def of(node: Node) -> "Appearance":
        embedding = np.empty(0) if node.embedding is None else node.embedding
        return Appearance(embedding, dict(node.color_shares), float(node.box.size.max()))

    @staticmethod
    def from_json(entry: dict[str, Any]) -> "Appearance":
        shares = {str(name): float(share) for name, share in entry["color_shares"].items()}
        embedding = np.array(entry["embedding"], np.float32).reshape(-1)
        return Appearance(embedding, shares, float(entry["longest_side"]))

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "embedding": self.embedding.astype(float).round(5).tolist()}

    def likeness(self, other: "Appearance") -> float:
        """The embedding knows the kind of thing; colours and size tell two of a kind apart."""
        sized = 0.8 * other.longest_side <= self.longest_side <= 1.25 * other.longest_side
        colored = self.color_shares == other.color_shares or (
            overlap(self.color_shares, other.color_shares) > SAME_COLORS
        )
        pictured = len(self.embedding) == len(other.embedding) > 0
        return (float(self.embedding @ other.embedding) if pictured else 1.0) * sized * colored
