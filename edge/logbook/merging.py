"""Which sightings are one defect. When unsure they stay apart: a wrong merge can hide a defect."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from edge.logbook.defects import size_share
from edge.logbook.entries import Sighting
from edge.logbook.reviews import ReviewState
from edge.logbook.surface import vector

SAME_BOX_IOU = 0.5
SAME_PLACE_RADII = 0.35
SIZE_RATIO = 2.0


@dataclass(eq=False)
class _Cluster:
    sightings: list[Sighting]
    group: str | None
    verdicts: set[str]


def merge_sightings(
    sightings: Sequence[Sighting], reviews: Mapping[str, ReviewState], hubs: Mapping[str, int]
) -> list[list[Sighting]]:
    """Each defect's sightings, in their given order."""
    groups: defaultdict[str, list[Sighting]] = defaultdict(list)
    for one in sightings:
        groups[reviews[one.id].group or one.id].append(one)
    clusters: dict[str, _Cluster] = {}
    for members in groups.values():
        cluster = _Cluster(
            members, reviews[members[0].id].group, {reviews[one.id].verdict for one in members}
        )
        clusters |= {one.id: cluster for one in members}

    for _, first, second in sorted(_links(sightings, hubs)):
        one, other = clusters[first], clusters[second]
        if one is not other and _may_join(one, other):
            one.sightings += other.sightings
            one.group, one.verdicts = one.group or other.group, one.verdicts | other.verdicts
            clusters |= {sighting.id: one for sighting in other.sightings}
    defects: defaultdict[_Cluster, list[Sighting]] = defaultdict(list)
    for sighting in sightings:
        defects[clusters[sighting.id]].append(sighting)
    return list(defects.values())


def _links(sightings: Sequence[Sighting], hubs: Mapping[str, int]) -> Iterator[tuple[float, str, str]]:
    for index, one in enumerate(sightings):
        for other in sightings[:index]:
            if one.picture and one.picture == other.picture:
                if one.box.iou(other.box) >= SAME_BOX_IOU:
                    yield -1, other.id, one.id
            elif one.place and other.place and one.kind == other.kind and hubs[one.id] == hubs[other.id]:
                apart = math.dist(vector(one.place), vector(other.place))
                smaller, larger = sorted(map(size_share, (one, other)))
                if apart <= SAME_PLACE_RADII and larger <= SIZE_RATIO * smaller:
                    yield apart, other.id, one.id


def _may_join(one: _Cluster, other: _Cluster) -> bool:
    if (one.group and other.group) or ("dismissed" in one.verdicts) != ("dismissed" in other.verdicts):
        return False
    boxes = {(sighting.input, sighting.frame): sighting.box for sighting in one.sightings}
    return all(
        boxes.get((sighting.input, sighting.frame), sighting.box).iou(sighting.box) >= SAME_BOX_IOU
        for sighting in other.sightings
    )
