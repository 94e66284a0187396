"""The sets of nodes that a person would see as "the three blue ones" or "the cluster"."""

import numpy as np

from graphcot_ros.core.geometry import Array
from graphcot_ros.reasoning.grounding.layout import Sets, rising

TIGHT = 1.2  # spacings; a link up to this long holds a group together in full
LOOSER = 0.5  # spacings; a group with a link that much longer is 1/e as likely meant
STANDS_OUT = 0.3  # spacings by which the way out of a group is longer than its longest link
PART = 0.3  # what is left of a counted group that is only a part of a larger one
WHOLE = 0.5  # "the green blocks" are all of them, however they lie
Groups = dict[frozenset[int], float]  # indices of the members -> from 0 to 1


def find_groups(distances: Array, named: Array, count: int) -> Groups:
    """Of `count` named nodes, or with 0, of any number."""
    members = np.flatnonzero(named)
    if len(members) <= max(count, 1):
        return {frozenset(members.tolist()): 1.0} if len(members) >= max(count, 1) else {}
    among = distances[np.ix_(members, members)]
    found = _counted(among, count) if count else _clusters(among)
    return {frozenset(members[list(group)].tolist()): fit for group, fit in found.items()}


def neighbour_groups(distances: Array, named: Array, count: int) -> set[frozenset[int]]:
    """For each node, the `count` named ones that are nearest to it."""
    apart = np.where((named == 0) | np.eye(len(named), dtype=bool), np.inf, distances)
    nearest = np.argsort(apart)[:, :count]
    return {
        frozenset(group.tolist())
        for row, group in zip(apart, nearest, strict=True)
        if len(group) == count and np.isfinite(row[group]).all()
    }


def as_sets(groups: Groups, nodes: int) -> tuple[Sets, Array]:
    sets = np.zeros((len(groups), nodes), dtype=bool)
    for row, group in zip(sets, groups, strict=True):
        row[list(group)] = True
    return sets, np.array(list(groups.values()))


def _counted(distances: Array, count: int) -> Groups:
    """Grown from each node by whichever is nearest to the group, and again without its nearest.

    That one may be the very thing that is said to be beside the group.
    """
    nodes = len(distances)
    inside, reach = np.tile(np.eye(nodes, dtype=bool), (2, 1)), np.tile(distances, (2, 1))
    rows, longest, passed_over = np.arange(2 * nodes), np.zeros(2 * nodes), np.zeros_like(inside)
    passed_over[rows[nodes:], np.where(inside, np.inf, reach).argmin(axis=1)[nodes:]] = True
    for _ in range(count - 1):
        nearest = np.where(inside | passed_over, np.inf, reach).argmin(axis=1)
        longest = np.maximum(longest, reach[rows, nearest])
        inside[rows, nearest] = True
        reach = np.minimum(reach, distances[nearest])
    way_out = np.where(inside, np.inf, reach).min(axis=1)
    distinct = PART + (1 - PART) * rising((way_out - longest) / STANDS_OUT)
    fits = distinct * np.exp(-np.maximum(longest - max(longest.min(), TIGHT), 0) / LOOSER)
    return {
        frozenset(np.flatnonzero(members).tolist()): float(fit)
        for members, fit in zip(inside, fits / fits.max(), strict=True)
    }


def _clusters(distances: Array) -> Groups:
    """Single linkage. A cluster counts by how long it lasts before it joins another."""
    cluster = [frozenset([node]) for node in range(len(distances))]
    longest: Groups = {}
    found: Groups = {}
    first, second = np.triu_indices(len(distances), 1)
    for pair in np.argsort(distances[first, second]):
        parts = cluster[first[pair]], cluster[second[pair]]
        if parts[0] is parts[1]:
            continue
        link, joined = float(distances[first[pair], second[pair]]), parts[0] | parts[1]
        for part in (part for part in parts if len(part) > 1):
            lasting = 1 - np.exp(-(link - longest[part]) / STANDS_OUT)
            found[part] = float(lasting**2 * (1 - 1 / len(part)))
        longest[joined] = link
        for node in joined:
            cluster[node] = joined
        if len(joined) == len(distances):
            break
    best = max(found.values(), default=0.0)
    return {part: fit / max(best, WHOLE) for part, fit in found.items()} | {
        cluster[0]: max(WHOLE, 1 - best)
    }
