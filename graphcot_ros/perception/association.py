"""Decides which known object a set of pixels shows."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.color import color_shares
from graphcot_ros.perception.outlines import fit_box
from graphcot_ros.perception.segmentation import SMALLEST_OBJECT_M2, Group
from graphcot_ros.perception.shell import Shell
from graphcot_ros.perception.track import Track
from graphcot_ros.perception.view import View
from graphcot_ros.scene.appearance import overlap
from graphcot_ros.scene.box import Box

OCCLUDER_M = 0.02
NUDGE_M = 0.04
SAME_COLOR = 0.5
_NEVER = 1e6


@dataclass(frozen=True, eq=False)
class Sighting:
    view: View
    pixels: Array

    @cached_property
    def shell(self) -> Shell:
        return Shell(self.view.points(self.pixels), self.view.colors(self.pixels))

    @cached_property
    def color_shares(self) -> dict[str, float]:
        # Pixels at the edge mix with the background, more so where depth and colour disagree.
        inner = cv2.erode(self.view.mask(self.pixels), np.ones((3, 3))).take(self.pixels) > 0
        return color_shares(self.shell.colors[inner] if inner.mean() > 0.3 else self.shell.colors)

    @cached_property
    def box(self) -> Box:
        """Of what is seen, and no more."""
        return fit_box(self.shell.points, float(self.shell.points[:, 2].min()))

    @cached_property
    def cropped(self) -> float:
        """The share of its outline that a nearer thing, or the image's edge, cuts off."""
        mask, depth = self.view.mask(self.pixels), self.view.depth
        edge = cv2.erode(mask, np.ones((3, 3)), borderValue=(0,)).take(self.pixels) == 0
        outline = self.pixels[edge]
        rows, columns = np.divmod(outline, mask.shape[1])
        cut = (np.minimum(rows, mask.shape[0] - 1 - rows) < 2) | (
            np.minimum(columns, mask.shape[1] - 1 - columns) < 2
        )
        for step in (-2, 2, -2 * mask.shape[1], 2 * mask.shape[1]):
            beside = depth.take(outline + step, mode="clip")
            foreign = mask.take(outline + step, mode="clip") == 0
            cut |= foreign & (beside > 0) & (beside < depth.take(outline) - OCCLUDER_M)
        return float(cut.mean())


def recognize(
    groups: dict[Sighting, Group], loose: list[Track]
) -> tuple[dict[Track, Sighting], dict[Sighting, Group]]:
    """Where the objects that have moved now are, and the groups that are none of them."""
    found = {
        track: sighting
        for sighting, track in match(list(groups), loose).items()
        if groups[sighting].in_one_piece and same_size(sighting, track)
    }
    missing = [track for track in loose if track not in found]
    shares: dict[Track, list[Array]] = {}
    strangers = {}
    for sighting, group in groups.items():
        if sighting in found.values():
            continue
        owners = _owners(sighting, group.pieces, missing)
        if np.mean(owners >= 0) < 0.7:
            strangers[sighting] = group
            continue
        for number in np.unique(owners[owners >= 0]):
            shares.setdefault(missing[number], []).append(group.pixels[owners == number])
    for track, parts in shares.items():
        view, pixels = next(iter(groups)).view, np.concatenate(parts)
        if view.area(pixels) >= SMALLEST_OBJECT_M2:
            found[track] = Sighting(view, pixels)
    return found, strangers


def _owners(sighting: Sighting, pieces: Array, tracks: list[Track]) -> Array:
    """For each pixel, the track that was just there and looks like it; -1 for none.

    What is known of a nudged box and the mug in it parts them better than any new look could.
    """
    owners, shell = np.full(len(pieces), -1), sighting.shell
    if not tracks:
        return owners
    gaps = np.array([t.shell.distances(shell.points, NUDGE_M) for t in tracks])
    for piece in np.unique(pieces):
        index = np.flatnonzero(pieces == piece)
        shares = color_shares(shell.colors[index])
        unlike = np.array([overlap(shares, t.node.color_shares) < 0.15 for t in tracks])
        nearest = np.where(unlike[:, None], np.inf, gaps[:, index])
        choice = np.where(np.isfinite(nearest.min(axis=0)), nearest.argmin(axis=0), -1)
        votes = np.bincount(choice + 1)
        owners[index] = votes.argmax() - 1 if votes.max() > 0.7 * len(index) else choice
    return owners


def match(sightings: list[Sighting], tracks: list[Track]) -> dict[Sighting, Track]:
    """Pair them up with the least movement overall. Some of either may stay alone."""
    if not (sightings and tracks):
        return {}
    costs = np.array([[_cost(sighting, track) for track in tracks] for sighting in sightings])
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return {sightings[s]: tracks[t] for s, t in pairs if costs[s, t] < _NEVER}


def same_size(sighting: Sighting, track: Track) -> bool:
    """By length and height, which one side of an object shows in full."""
    seen, known = sighting.box, track.node.extent
    length, height = seen.size[:2].max(), seen.size[2] - known.size[2]
    return bool(
        0.68 * track.node.box.size[:2].max() < length < 1.3 * known.size[:2].max()
        and -0.012 - 0.35 * known.size[2] < height < 0.012
    )


def _cost(sighting: Sighting, track: Track) -> float:
    node = track.node
    likeness = overlap(sighting.color_shares, node.color_shares)
    distance = float(np.linalg.norm(sighting.box.center - node.box.center))
    # In the same place it may have toppled or be half hidden; elsewhere it must look the same.
    in_place = distance < 0.5 * node.extent.size.max() + (0.04 if track.just_placed else 0.01)
    if likeness < SAME_COLOR or not (in_place or same_size(sighting, track)):
        return _NEVER
    return distance + 0.1 * (1 - likeness)
