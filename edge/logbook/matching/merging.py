"""Which sightings are one defect. When unsure they stay apart: a wrong merge can hide a defect.

Two sightings join if they lie near each other on the hub and their evidence matches. Where the views differ
too much for that, a close place will do, but only if no other defect lies near.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product

from edge.imaging.box import Box
from edge.logbook.entries import Sighting
from edge.logbook.judging.defects import clearest, size_share, trust, usual_place
from edge.logbook.judging.reviews import ReviewState
from edge.logbook.matching.comparer import Comparer
from edge.logbook.matching.neighbours import NEAR_RADII, in_hub_box, near_pairs
from edge.logbook.matching.surface import (
    WELL_FACED,
    angle_between,
    mean_rotor_angle,
    rotor_step,
    sure,
    turned,
    turns_between,
    vector,
)
from edge.vision.geometry import Place

SAME_BOX_IOU = 0.5
PLAIN_RADII, PLAIN_IN_BOX = 0.45, 0.1
"""How close two marks with no pattern of their own must lie: by place, or else within the hub's box."""
SAME_PLACE_RADII = 0.35
ALIKE = 0.53
VERY_ALIKE = 0.65
ALL_BUT_EQUAL = 0.9
ALIKE_TURNED = 0.6
UNLIKE = 0.4
SAME_VIEW_DEGREES = 25
OTHER_SIDE_DEGREES = 95
"""Few places show in two views so far apart, so one of the two is probably misplaced."""
ROTOR_MOVED_DEGREES = 25
ROUNDS = 4
MOST_SPEAKERS = 30
MOST_FAILURES = 6
MOST_TURNED_PAIRS = 300


@dataclass(eq=False)
class _Cluster:
    sightings: list[Sighting] = field(default_factory=list)
    boxes: dict[tuple[str, int | None], Box] = field(default_factory=dict)
    """By picture."""
    is_settled: bool = False
    """The inspector has dealt with it as one defect."""
    is_dismissed: bool = False

    def add(self, sighting: Sighting, review: ReviewState) -> None:
        self.sightings.append(sighting)
        for outdated in "place", "rotor_angle":
            vars(self).pop(outdated, None)
        self.boxes[sighting.input, sighting.frame] = sighting.box
        self.is_settled |= review.group is not None
        self.is_dismissed |= review.verdict == "dismissed"

    @cached_property
    def place(self) -> Place | None:
        return usual_place(self.sightings)

    @cached_property
    def rotor_angle(self) -> float | None:
        return mean_rotor_angle(one.viewpoint for one in self.sightings)

    def is_beside(self, other: _Cluster) -> bool:
        """Whether one picture shows both, apart."""
        fewer, more = sorted((self.boxes, other.boxes), key=len)
        shared = (picture for picture in fewer if picture in more)
        return any(self.boxes[picture].iou(other.boxes[picture]) < SAME_BOX_IOU for picture in shared)


class Merger:
    def __init__(
        self,
        sightings: Sequence[Sighting],
        reviews: Mapping[str, ReviewState],
        hubs: Mapping[str, int],
        comparer: Comparer,
    ) -> None:
        """`hubs` numbers the hub that each sighting is on, where an inspection may show several."""
        self._sightings, self._reviews, self._hubs, self._comparer = sightings, reviews, hubs, comparer
        groups: defaultdict[str, _Cluster] = defaultdict(_Cluster)
        self._cluster: dict[str, _Cluster] = {}
        for one in sightings:
            self._cluster[one.id] = groups[reviews[one.id].group or one.id]
            self._cluster[one.id].add(one, reviews[one.id])

    def defects(self) -> list[list[Sighting]]:
        """Each one's sightings, in their given order."""
        if len(self._clusters()) > 1:
            self._join_within_pictures()
            self._join_alike()
            self._join_across_turns()
            self._join_by_place()
        defects: defaultdict[_Cluster, list[Sighting]] = defaultdict(list)
        for sighting in self._sightings:
            defects[self._cluster[sighting.id]].append(sighting)
        return list(defects.values())

    def _clusters(self) -> list[_Cluster]:
        return list(dict.fromkeys(self._cluster.values()))

    def _may_join(self, one: _Cluster, other: _Cluster) -> bool:
        if one is other or (one.is_settled and other.is_settled) or one.is_beside(other):
            return False
        dismissed, rest = (one, other) if one.is_dismissed else (other, one)
        is_disputed = dismissed.is_dismissed and any(
            self._reviews[s.id].verdict == "confirmed" for s in rest.sightings
        )
        return not is_disputed

    def _join(self, first: Sighting, second: Sighting) -> None:
        smaller, larger = sorted(
            (self._cluster[first.id], self._cluster[second.id]), key=lambda one: len(one.sightings)
        )
        if self._may_join(smaller, larger):
            for sighting in smaller.sightings:
                larger.add(sighting, self._reviews[sighting.id])
                self._cluster[sighting.id] = larger

    def _join_within_pictures(self) -> None:
        """As when a card was inspected twice, by two bundles."""
        pictures: defaultdict[tuple[str, int | None], list[Sighting]] = defaultdict(list)
        for one in self._sightings:
            pictures[one.input, one.frame].append(one)
        for first, second in (pair for held in pictures.values() for pair in combinations(held, 2)):
            if first.box.iou(second.box) >= SAME_BOX_IOU:
                self._join(first, second)

    def _join_alike(self) -> None:
        tried: defaultdict[str, list[str]] = defaultdict(list)
        for _ in range(ROUNDS):
            numbers = {cluster: number for number, cluster in enumerate(self._clusters())}
            # A few sightings, from all along it, speak for a large cluster.
            ids = {
                one.id
                for each in numbers
                for one in each.sightings[:: 1 + len(each.sightings) // MOST_SPEAKERS]
            }
            speakers = [one for one in self._sightings if one.id in ids]
            groups = [numbers[self._cluster[one.id]] for one in speakers]
            failures: Counter[frozenset[_Cluster]] = Counter()
            for _, index, other in sorted(near_pairs(speakers, groups, self._hubs, tried)):
                first, second = speakers[index], speakers[other]
                both = self._cluster[first.id], self._cluster[second.id]
                if failures[frozenset(both)] >= MOST_FAILURES or second.id in tried[first.id]:
                    continue
                if self._may_join(*both):
                    tried[first.id].append(second.id)
                    tried[second.id].append(first.id)
                    if self._is_one(first, second):
                        self._join(first, second)
                    else:
                        failures[frozenset(both)] += 1
            if len(self._clusters()) == len(numbers):
                return

    def _is_one(self, first: Sighting, second: Sighting) -> bool:
        """The less their evidence proves, the closer they must lie."""
        likeness = self._comparer.likeness(first, second)
        if likeness.correlation < ALIKE:
            return False
        is_all_but_equal = likeness.correlation >= ALL_BUT_EQUAL
        radii = math.dist(vector(first.place), vector(second.place)) if first.place and second.place else None
        if likeness.is_distinctive:
            reach = NEAR_RADII if likeness.correlation >= VERY_ALIKE else PLAIN_RADII
            return radii is None or radii <= reach or is_all_but_equal
        is_close = (
            math.dist(in_hub_box(first), in_hub_box(second)) <= PLAIN_IN_BOX
            if radii is None
            else radii <= PLAIN_RADII
        )
        facts = [
            (one.kind, self._hubs[one.id], self._cluster[one.id].is_dismissed) for one in (first, second)
        ]
        return is_close and (facts[0] == facts[1] or is_all_but_equal)

    def _pairs(self) -> Iterator[tuple[_Cluster, _Cluster]]:
        """Of the most often seen, so that a folder of many hubs stays quick."""
        clusters = sorted(self._clusters(), key=lambda one: -len(one.sightings))[
            : math.isqrt(8 * MOST_TURNED_PAIRS)
        ]
        for one, other in combinations(clusters, 2):
            first, second = one.sightings[0], other.sightings[0]
            if self._hubs[first.id] == self._hubs[second.id] and self._may_join(one, other):
                yield one, other

    def _join_across_turns(self) -> None:
        """A hub's thirds look alike, so something must show that the rotor has turned meanwhile."""
        candidates = [
            (pair, has_turned) for pair in self._pairs() if (has_turned := _has_turned(*pair)) is not False
        ]
        beside = {
            one: {other for other in self._clusters() if one.is_beside(other)}
            for pair, _ in candidates
            for one in pair
        }
        alike = []
        for (one, other), has_turned in candidates[:MOST_TURNED_PAIRS]:
            if has_turned or (beside[one] and beside[other]):
                likeness = self._comparer.best_turned(one.sightings, other.sightings)
                if likeness.correlation >= ALIKE_TURNED and likeness.is_distinctive:
                    alike.append((likeness.correlation, one, other, has_turned))
        for _, one, other, has_turned in sorted(alike, key=lambda entry: -entry[0]):
            # Two neighbours that both match are proof enough.
            neighbours = (
                pair for _, first, second, _ in alike for pair in ((first, second), (second, first))
            )
            if has_turned or any(
                first in beside[one] and second in beside[other] for first, second in neighbours
            ):
                self._join(one.sightings[0], other.sightings[0])

    def _join_by_place(self) -> None:
        near = [
            (apart, one, other) for one, other in self._pairs() if (apart := _apart(one, other)) <= NEAR_RADII
        ]
        for apart, one, other in sorted(near, key=lambda entry: entry[0]):
            rivals = [
                far
                for far, *pair in near
                for third in pair
                if (one in pair and third.is_beside(other)) or (other in pair and third.is_beside(one))
            ]
            is_alone = min(rivals, default=math.inf) >= 2 * apart + 0.1
            if apart <= SAME_PLACE_RADII and is_alone and self._nothing_tells_apart(one, other):
                self._join(one.sightings[0], other.sightings[0])

    def _nothing_tells_apart(self, one: _Cluster, other: _Cluster) -> bool:
        if (
            self._cluster[one.sightings[0].id].is_dismissed
            != self._cluster[other.sightings[0].id].is_dismissed
        ):
            return False
        kinds, other_kinds = ({sighting.kind for sighting in cluster.sightings} for cluster in (one, other))
        smaller, larger = sorted(max(map(size_share, cluster.sightings)) for cluster in (one, other))
        if min(max(map(trust, cluster.sightings)) for cluster in (one, other)) < WELL_FACED:
            return False
        if kinds.isdisjoint(other_kinds) or larger > 2 * smaller:
            return False
        views = [
            (angle_between(first_view, second_view), first, second)
            for first, second in product(clearest(one.sightings, 20), clearest(other.sightings, 20))
            if (first_view := sure(first.viewpoint)) and (second_view := sure(second.viewpoint))
        ]
        if not views:
            return False
        angle, first, second = min(views, key=lambda view: view[0])
        if angle > OTHER_SIDE_DEGREES:
            return False
        return (
            angle > SAME_VIEW_DEGREES or not 0 < self._comparer.likeness(first, second).correlation < UNLIKE
        )


def _has_turned(one: _Cluster, other: _Cluster) -> bool | None:
    """Whether a turn of the rotor carries one onto the other. None where nothing says how it stood."""
    if not (one.place and other.place):
        return None
    turns = turns_between(one.rotor_angle, other.rotor_angle)
    if min(math.dist(vector(turned(one.place, turn)), vector(other.place)) for turn in turns) > NEAR_RADII:
        return False
    return _has_moved(one, other)


def _has_moved(one: _Cluster, other: _Cluster) -> bool | None:
    if one.rotor_angle is None or other.rotor_angle is None:
        return None
    return abs(rotor_step(one.rotor_angle, other.rotor_angle)) > ROTOR_MOVED_DEGREES


def _apart(one: _Cluster, other: _Cluster) -> float:
    if not (one.place and other.place) or _has_moved(one, other):
        return math.inf
    return math.dist(vector(one.place), vector(other.place))
