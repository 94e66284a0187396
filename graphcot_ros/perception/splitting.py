"""Settles with SAM what geometry left in doubt: which pieces are one object, and which are two."""

from itertools import combinations

import cv2
import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.perception.color import color_shares, other_colors
from graphcot_ros.perception.joining import rejoin
from graphcot_ros.perception.pieces import FAINT, find_creases, spread_labels
from graphcot_ros.perception.proposals import MaskModel, Patch, Proposal, propose
from graphcot_ros.perception.segmentation import SMALLEST_OBJECT_M2, Group
from graphcot_ros.perception.storeys import storeys
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.view import View

FAIR_MASK, GOOD_MASK, SURE_MASK = 0.45, 0.8, 0.94
SMALLEST_PART_M2 = 0.033**2  # anything less is a cap or a knob sooner than an object
SMALLEST_FACE_M2 = 0.08**2
WIDEST_JOIN_M = 0.06  # pieces that only look adjacent lie far apart in depth
LARGEST_SCRAP_M2 = 0.05**2
_KERNEL = np.ones((3, 3), np.uint8)

Pairs = list[tuple[int, int]]


def split_groups(
    view: View, surface: Surface, groups: list[Group], model: MaskModel
) -> list[Array]:
    """The pixels of each object in the groups."""
    parts = []
    for group in groups:
        parts += [group.pixels] if group.single else _split(view, surface, group, model)
    whole = [np.concatenate([parts[i] for i in each]) for each in rejoin(view, surface, parts)]
    whole = [storey for part in whole for storey in storeys(view, part)]
    # Slivers along other objects' edges have area but no breadth.
    cores = (np.flatnonzero(_cleaned(view.mask(part))) for part in whole)
    return [
        p for p, core in zip(whole, cores, strict=True) if view.area(core) >= SMALLEST_OBJECT_M2 / 2
    ]


def _split(view: View, surface: Surface, group: Group, model: MaskModel) -> list[Array]:
    patch = Patch.around(view, group.pixels, group.pieces)
    proposals = propose(patch, surface.bare(view)[patch.window], model)
    faint = find_creases(patch.depth, patch.pieces > 0, view.camera.fx, surface.noise, FAINT)
    pieces, parted = _divide(patch, proposals, faint)
    labels = _unite(patch, pieces, proposals, parted)
    names, parts = np.unique(labels[labels > 0]), patch.parts(labels)
    for members in rejoin(view, surface, parts):
        labels[np.isin(labels, names[members])] = names[members[0]]
    kept = np.unique(labels[np.isin(pieces, parted)])
    return patch.parts(_absorb_scraps(patch, labels, proposals, kept))


def _divide(patch: Patch, proposals: list[Proposal], faint: Array) -> tuple[Array, Pairs]:
    """Cut a piece along a mask's edge, given more evidence than a label or a face would leave.

    Also returns the pairs of pieces that were cut apart as two objects.
    """
    pieces, near_crease = patch.pieces.copy(), cv2.dilate(faint.astype(np.uint8), _KERNEL) > 0
    parted = []
    for proposal in sorted(proposals, key=lambda each: -each.quality):
        number = pieces[proposal.seed]
        piece = pieces == number
        inside, rest = _cleaned(piece & proposal.mask), _cleaned(piece & ~proposal.mask)
        share = min(inside.sum(), rest.sum()) / piece.sum()
        if proposal.quality < FAIR_MASK or share < 0.15 or not _may_be_object(patch, inside):
            continue
        cut = (cv2.dilate(inside.astype(np.uint8), np.ones((5, 5))) > 0) & rest
        creased = not cut.any() or near_crease[cut].mean() > 0.6
        whole = max((each.quality for each in proposals if each.overlap(piece) > 0.8), default=0)
        preferred = proposal.quality > whole + 0.05
        recolored = _other_colors(patch, inside, rest)
        # A label leaves the rest on both sides of it; a lid leaves nothing on top.
        severed = _one_region(rest) and _may_be_object(patch, rest)
        by_looks = preferred and recolored and severed and share > 0.22
        by_looks = by_looks and (creased or all(_plain(patch, part) for part in (inside, rest)))
        by_depth = creased and proposal.quality > GOOD_MASK and (preferred or recolored)
        if by_looks or (by_depth and (severed or proposal.quality > SURE_MASK)):
            sides = spread_labels(inside + 2 * rest, patch.depth, piece, patch.pixel)
            pieces[sides == 1] = pieces.max() + 1
            parted += [(number, pieces.max())] if by_looks else []
    # Later cuts may have left nothing of a side but a lid.
    return pieces, [
        pair for pair in parted if all(_may_be_object(patch, pieces == n) for n in pair)
    ]


def _cleaned(mask: Array) -> Array:
    """Without the slivers and specks that a mask leaves along edges."""
    core = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, _KERNEL)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(core)
    large = stats[:, cv2.CC_STAT_AREA] > 0.06 * np.count_nonzero(core)
    return np.asarray(large.take(np.asarray(regions, int)) & (core > 0))


def _may_be_object(patch: Patch, part: Array) -> bool:
    """A lone face must be as large as a book to count."""
    area = part.sum() * patch.pixel**2
    return bool(area > SMALLEST_PART_M2 and (area > SMALLEST_FACE_M2 or not patch.is_flat(part)))


def _one_region(mask: Array) -> bool:
    sizes = cv2.connectedComponentsWithStats(mask.astype(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return bool(sizes.max() > 0.9 * sizes.sum())


def _plain(patch: Patch, part: Array) -> bool:
    return max(color_shares(patch.colors[part]).values()) > 0.6


def _unite(patch: Patch, pieces: Array, proposals: list[Proposal], parted: Pairs) -> Array:
    """Join pieces that SAM sees as one thing, whichever of them it is pointed at."""
    count = pieces.max() + 1
    sizes = np.bincount(pieces.ravel(), minlength=count)
    covers, best = np.zeros((count, count)), np.zeros(count)
    for proposal in proposals:
        shares = np.bincount(pieces[proposal.mask], minlength=count) / np.maximum(sizes, 1)
        piece = pieces[proposal.seed]
        # A mask that takes in a part of some other piece has lost track of the objects.
        torn = np.sum(np.minimum(shares, 1 - shares) * sizes) / proposal.mask.sum()
        merit = proposal.quality - torn
        if shares[piece] > 0.6 and merit > best[piece]:
            covers[piece], best[piece] = shares, merit
    present = np.flatnonzero(sizes[1:]) + 1
    large_enough = [each for each in present if _may_be_object(patch, pieces == each)]
    own = {each: _own_quality(patch, pieces == each, proposals) for each in large_enough}
    # SAM's mask of a bowl often takes in the apple, and that of a stack both cans.
    apart = parted + [
        (a, b)
        for a, b in combinations(large_enough, 2)
        if max(own[a], own[b])
        > (GOOD_MASK if _other_colors(patch, pieces == a, pieces == b) else SURE_MASK)
    ]
    links = []
    for a, b in combinations(present, 2):
        large, small = (a, b) if sizes[a] > sizes[b] else (b, a)
        mutual = min(covers[a, b], covers[b, a]) > 0.6
        part = covers[large, small] > 0.7 and best[large] > max(0.7, best[small] - 0.03)
        if (mutual or part) and patch.gap(pieces == a, pieces == b) < WIDEST_JOIN_M:
            links.append((covers[a, b] + covers[b, a], a, b))
    owner = np.arange(count)
    for _, a, b in sorted(links, reverse=True):
        joined = np.where(owner == owner[b], owner[a], owner)
        if all(joined[first] != joined[second] for first, second in apart):
            owner = joined
    return np.asarray(owner[pieces])


def _absorb_scraps(patch: Patch, labels: Array, proposals: list[Proposal], kept: Array) -> Array:
    """A small part that SAM does not see as a thing of its own goes to what it is attached to."""
    areas = np.bincount(labels.ravel()) * patch.pixel**2
    scrap = np.zeros(len(areas), bool)
    for label in np.setdiff1d(np.unique(labels[labels > 0]), kept):
        part = labels == label
        small = areas[label] < LARGEST_SCRAP_M2 or not _may_be_object(patch, part)
        scrap[label] = small and _own_quality(patch, part, proposals) < GOOD_MASK
    spread = spread_labels(np.where(scrap[labels], 0, labels), patch.depth, labels > 0, patch.pixel)
    return np.where(spread > 0, spread, labels)


def _own_quality(patch: Patch, part: Array, proposals: list[Proposal]) -> float:
    """How sure SAM is that the part is a thing of its own."""
    if not _may_be_object(patch, part):
        return 0.0
    own = (each.quality for each in proposals if part[each.seed] and each.overlap(part) > 0.7)
    return max(own, default=0.0)


def _other_colors(patch: Patch, first: Array, second: Array) -> bool:
    return other_colors(patch.colors[first], patch.colors[second])
