"""The 70/15/15 split. Neighbouring frames are near-duplicates, so it cuts only twice, at wide gaps."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import PurePath

from edge.errors import HubwatchError

SPLITS = ("train", "val", "test")
CUTS = (0.7, 0.85)
LEEWAY = 0.07
"""How far a cut may move to fall between flights."""
LAYOUT_FOLDERS = re.compile(r"(train|val|valid|test)\d*|images?|jpegimages|default|obj_\w+_data", re.I)
ROBOFLOW_ENDING = re.compile(r"(_[a-z]{3,4})?\.rf\.[0-9a-f]+$", re.I)

SortKey = tuple[tuple[str, int], ...]


def flight_folders(photo: PurePath) -> list[str]:
    """A relative path's folders, less those that only say how another tool laid it out or split it."""
    return [part for part in photo.parts[:-1] if not LAYOUT_FOLDERS.fullmatch(part)]


def split_photos(photos: Sequence[PurePath], has_hub: Sequence[bool]) -> list[str]:
    """Each photo's split. The shares count photos with a hub, so that every split gets some."""
    keys = [_sort_key(photo) for photo in photos]
    order = sorted(range(len(photos)), key=keys.__getitem__)
    hubs_before = [0, *accumulate(has_hub[index] for index in order)]
    total, cuts = hubs_before[-1], [0]

    def fitness(cut: int, share: float) -> tuple[float, ...]:
        miss = abs(hubs_before[cut] / total - share)
        return -max(miss, LEEWAY), *_gap(keys[order[cut - 1]], keys[order[cut]]), -miss

    for splits_to_come, share in zip((2, 1), CUTS, strict=True):
        possible = [
            cut
            for cut in range(1, len(order))
            if hubs_before[cuts[-1]] < hubs_before[cut] <= total - splits_to_come
            and keys[order[cut - 1]] != keys[order[cut]]
        ]
        if not possible:
            raise HubwatchError(f"only {total} photos show a hub, too few to split: label a few dozen")
        cuts.append(max(possible, key=lambda cut: fitness(cut, share)))
    by_photo = {index: SPLITS[sum(rank >= cut for cut in cuts[1:])] for rank, index in enumerate(order)}
    return [by_photo[index] for index in range(len(photos))]


def _sort_key(photo: PurePath) -> SortKey:
    """Sorts in the order of flying: the folder, then the name's words and numbers."""
    stem = ROBOFLOW_ENDING.sub("", photo.stem).casefold()
    pairs = [(word, int(digits or -1)) for word, digits in re.findall(r"(\D*)(\d*)", stem)]
    return ("/".join(flight_folders(photo)).casefold(), 0), *pairs


def _gap(first: SortKey, second: SortKey) -> tuple[float, float]:
    """The earlier two names part, and the further apart their numbers, the wider."""
    for depth, ((word, number), (other_word, other_number)) in enumerate(zip(first, second, strict=False)):
        if (word, number) != (other_word, other_number):
            return -depth, abs(other_number - number) if word == other_word else float("inf")
    return -len(first), 0
