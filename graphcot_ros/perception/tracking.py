"""Follows the objects from frame to frame, and works only on what the known ones do not explain."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from graphcot_ros.core.errors import PerceptionError
from graphcot_ros.core.geometry import Array, transform_points
from graphcot_ros.perception.association import Sighting, match, recognize
from graphcot_ros.perception.crop import object_crop
from graphcot_ros.perception.inventory import Inventory
from graphcot_ros.perception.jobs import Job, NamingJob, Split, SplitJob
from graphcot_ros.perception.segmentation import SMALLEST_OBJECT_M2, Group, segment
from graphcot_ros.perception.shell import Shell
from graphcot_ros.perception.surface import Surface
from graphcot_ros.perception.track import Track, weigh_evidence
from graphcot_ros.perception.view import View

HELD_PADDING_M = 0.03
GONE_FRAMES = 2
AT_REST_M = 0.008  # between two frames, for something new to be looked at closely
MOST_OBJECTS = 100


class Tracker:
    def __init__(self, inventory: Inventory, split_everything: bool) -> None:
        self._inventory = inventory
        self._split_everything = split_everything
        self._being_split: Shell | None = None
        self._litter: list[Shell] = []  # too thin to be objects; not to be split again and again
        self._to_name: WeakKeyDictionary[Track, tuple[View, Array]] = WeakKeyDictionary()
        self._newcomers: dict[str, list[Array]] = {}  # by camera, where they were a frame ago

    @property
    def complete(self) -> bool:
        return not self._being_split

    def update(
        self, view: View, surface: Surface, standing: Array, is_arm: Callable[[Array], Array]
    ) -> list[Job]:
        """Take the pixels of one frame that are on the surface."""
        inventory = self._inventory
        inventory.forget_lost(view.frame.stamp)
        self._litter = [shell for shell in self._litter if not _seen_through(shell, view, surface)]
        tracks = inventory.resting
        evidence = dict(zip(tracks, weigh_evidence(tracks, view, surface), strict=True))
        loose = [t for t in tracks if evidence[t].disturbed or t.just_placed]
        still = [track for track in tracks if track not in loose]
        for track in tracks:
            track.note_sighting(view, evidence[track].seen)
        unexplained, arm = self._unexplained(view, standing, still, is_arm)
        groups = {Sighting(view, g.pixels): g for g in segment(view, surface, unexplained)}
        # Not while it moves: its pictures would queue up faster than they are named.
        rested = [track for track in still if track in self._to_name]
        jobs: list[Job] = [_naming_job(track, *self._to_name.pop(track)) for track in rested]
        found, sightings = recognize(groups, loose)
        by_arm = _hidden_by(view, arm, [*found.values(), *sightings])
        for track, sighting in sorted(found.items(), key=lambda pair: pair[0].node.box.bottom):
            if sighting not in by_arm:  # or else wait for a clear view
                self._follow(track, sighting, surface, standing)
            loose.remove(track)
        for track in tracks:
            track.misses = track.misses + 1 if track in loose and evidence[track].gone else 0
            if track.misses >= GONE_FRAMES:
                inventory.remove(track)
        fresh = {
            s: g for s, g in self._at_rest(view, sightings).items() if s not in by_arm or _large(s)
        }
        fresh = {s: g for s, g in fresh.items() if not self._extend(s, still, surface, standing)}
        return jobs + self._admit(view, surface, list(fresh.values()), standing)

    def finish_split(self, split: Split) -> list[Job]:
        self._being_split = None
        view, surface = split.job.view, split.job.surface
        taken = np.concatenate([np.empty(0, int), *split.objects])
        for group in split.job.groups:
            left = np.setdiff1d(group.pixels, taken)
            if view.area(left) >= SMALLEST_OBJECT_M2:
                self._litter = [*self._litter, Sighting(view, left).shell][-MOST_OBJECTS:]
        return self._adopt(view, surface, split.objects, surface.standing(view)[0])

    def _unexplained(
        self, view: View, standing: Array, still: list[Track], is_arm: Callable[[Array], Array]
    ) -> tuple[Array, Array]:
        """The pixels of neither a still object nor the arm; and those of arm and load."""
        points, left = view.points(standing), np.ones(len(standing), bool)
        for shell in (
            *(track.shell for track in still),
            *self._litter,
            *filter(None, [self._being_split]),
        ):
            left[shell.near(points)] = False
        pixels, points = standing[left], points[left]
        on_arm = is_arm(points)
        for track in self._inventory.tracks:
            if track.node.held and track.upright_from_held is not None:
                upright = transform_points(track.upright_from_held, points)
                on_arm |= track.node.extent.contains(upright, HELD_PADDING_M)
        return pixels[~on_arm], pixels[on_arm]

    def _follow(self, track: Track, sighting: Sighting, surface: Surface, standing: Array) -> None:
        """Refit a known object where it now is."""
        before, placed = track.node, track.just_placed
        if (
            placed
            and track.candidates
            and sighting.cropped > 0.25
            and _within(sighting, track, 0.008)
        ):
            track.just_placed = False  # a glimpse that agrees is worth less than the known shape
            track.shell = sighting.shell
            return
        self._inventory.refit(track, sighting, surface)
        # What the arm put down is not in doubt. Anything else may be another thing by now.
        if not placed and track.node.box is not before.box:
            self._to_name[track] = sighting.view, standing

    def _at_rest(self, view: View, sightings: dict[Sighting, Group]) -> dict[Sighting, Group]:
        """Those that were there a frame ago. A camera's first frame is taken as it is."""
        centers = {sighting: sighting.shell.points.mean(axis=0) for sighting in sightings}
        earlier = self._newcomers.get(view.frame.frame_id, list(centers.values()))
        self._newcomers[view.frame.frame_id] = list(centers.values())
        return {
            sighting: group
            for sighting, group in sightings.items()
            if any(np.linalg.norm(centers[sighting] - center) < AT_REST_M for center in earlier)
        }

    def _extend(
        self, sighting: Sighting, still: list[Track], surface: Surface, standing: Array
    ) -> bool:
        """If the sighting is more of a known object, newly in view, add it to that one."""
        view = sighting.view
        for track in still:
            if not track.node.extent.contains(sighting.shell.points, 0.02).any():
                continue
            belongs = _within(sighting, track, 0.012)
            if not belongs and track.cropped > 0.05:
                own = standing[track.shell.near(view.points(standing))]
                together = segment(view, surface, np.union1d(own, sighting.pixels))
                belongs = len(own) > 0 and len(together) == 1 and together[0].in_one_piece
            if belongs:
                self._inventory.refit(track, sighting, surface, track.shell.joined(sighting.shell))
                return True
        return False

    def _admit(
        self, view: View, surface: Surface, groups: list[Group], standing: Array
    ) -> list[Job]:
        # While a split is under way, these may be other sides of its objects. They will keep.
        if not groups or self._being_split:
            return []
        if len(self._inventory.tracks) + len(groups) > MOST_OBJECTS:
            raise PerceptionError(f"there are more than {MOST_OBJECTS} objects: clear some away")
        if all(group.single for group in groups) and not self._split_everything:
            return self._adopt(view, surface, [group.pixels for group in groups], standing)
        self._being_split = Sighting(view, np.concatenate([g.pixels for g in groups])).shell
        return [SplitJob(view, surface, groups)]

    def _adopt(
        self, view: View, surface: Surface, objects: list[Array], standing: Array
    ) -> list[Job]:
        """Each is one object: one that has moved, one that was lost, or a new one."""
        inventory, adopted = self._inventory, []
        # From the bottom up, so that what an object rests on is known when it is fitted.
        sightings = [Sighting(view, pixels) for pixels in objects]
        sightings.sort(key=lambda sighting: round(sighting.box.bottom, 2))
        tracks = inventory.resting
        verdicts = zip(tracks, weigh_evidence(tracks, view, surface), strict=True)
        loose = [track for track, evidence in verdicts if evidence.disturbed or track.just_placed]
        known = match(sightings, loose + inventory.lost)
        for sighting in sightings:
            if track := known.get(sighting):
                inventory.refit(track, sighting, surface)
                track.node = replace(track.node, label_scores={})  # it may be a look-alike
            else:
                track = inventory.add(sighting, surface)
            adopted.append(track)
        for track in loose:
            # Something else is where it was, so it is not.
            if (
                track not in known.values()
                and not track.just_placed
                and any(
                    track.node.box.contains(sighting.box.center[None])[0] and not track.node.cavity
                    for sighting in sightings
                )
            ):
                inventory.remove(track)
        return [_naming_job(track, view, standing) for track in adopted]


def _within(sighting: Sighting, track: Track, margin: float) -> bool:
    """Whether the sighting lies in the object's material, which a container's inside is not."""
    points, node = sighting.shell.points, track.node
    within = node.extent.contains(points, margin)
    if node.cavity and not track.just_placed:
        within &= ~node.cavity.box.covers(points, -0.012)
    return bool(within.mean() > 0.85)


def _seen_through(shell: Shell, view: View, surface: Surface) -> bool:
    pixels, past = view.sight(shell.probes[0])
    return bool(np.mean(past > surface.tolerance(view.depth.take(pixels))) > 0.3)


def _large(sighting: Sighting) -> bool:
    """Scraps next to the arm are more likely the arm than something new."""
    return sighting.view.area(sighting.pixels) > 5 * SMALLEST_OBJECT_M2


def _hidden_by(view: View, arm: Array, sightings: list[Sighting]) -> set[Sighting]:
    if not (sightings and len(arm)):
        return set()
    depth = np.full(view.depth.shape, np.inf, np.float32)
    depth.flat[arm] = view.depth.take(arm)
    nearest = cv2.erode(depth, np.ones((7, 7), np.uint8))
    return {
        s
        for s in sightings
        if np.sum(nearest.take(s.pixels) < view.depth.take(s.pixels) + 0.03) > 2
    }


def _naming_job(track: Track, view: View, standing: Array) -> NamingJob:
    own, others = (view.full_size(view.mask(pixels)) for pixels in (track.pixels, standing))
    crop = object_crop(view.frame.color, own, others > own)
    return NamingJob(
        track.node.id,
        crop,
        track.node.extent.size,
        track.cropped,
        bool(track.node.cavity),
    )
