"""Slow work that perception hands out. Its result comes back whenever it is ready."""

from dataclasses import dataclass

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.segmentation import Group
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View


@dataclass(frozen=True, eq=False)
class SplitJob:
    view: View
    surface: Surface
    groups: list[Group]


@dataclass(frozen=True, eq=False)
class NamingJob:
    node_id: int
    crop: Array
    size: Array  # (3,) m
    hidden: float  # share of the outline
    hollow: bool


@dataclass(frozen=True, eq=False)
class Split:
    job: SplitJob
    objects: list[Array]  # the pixels of each


@dataclass(frozen=True, eq=False)
class Name:
    node_id: int
    embedding: Array
    label_scores: dict[str, float]
    picture: bytes  # the crop, as JPEG


Job = SplitJob | NamingJob
Result = Split | Name
