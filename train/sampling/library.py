"""Draws the pictures that batches are cut from."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random

from edge.errors import HubwatchError
from edge.scoring.labels import Sample
from train.sampling.stills import (
    NEAR_HUB_PX,
    PhotoStills,
    Still,
    background_still,
    photo_stills,
    rendered_still,
)

CACHED_PHOTOS = 2000
HELD_RENDERS = 20000
"""About 10 GB, read before the workers fork so that they share it. The rest is read as it is drawn."""


class Library:
    def __init__(
        self,
        samples: list[Sample],
        renders: Path | None,
        rendered_share: float,
        classes: int = 2,
        backgrounds: Sequence[Path] = (),
    ) -> None:
        """`backgrounds` are further photos with no hub in them."""
        if renders and classes > 2:
            raise HubwatchError(
                "rendered turbines mark the hub alone: leave --renders out with further classes"
            )
        self._with_parts, self._backgrounds = classes > 2, backgrounds
        self._start_caches()
        with_hub = [sample for sample in samples if self._photo(sample, self._with_parts).near]
        if not with_hub:
            raise HubwatchError("no training mask marks a hub: check that the hub is not black in the masks")
        self._any_photos, self._hub_photos = _site_balanced(samples), _site_balanced(with_hub)
        large = [
            each
            for each in with_hub
            if self._photo(each, self._with_parts).close[0].hubs[0].long_side > NEAR_HUB_PX
        ]
        self._close_photos = _site_balanced(large or with_hub)
        self._rendered_share = rendered_share if renders else 0.0
        kinds = "near", "close", "wide", "backgrounds"
        self._pool = {kind: _list_pool(renders / kind) for kind in kinds if renders}
        held = [path for paths in self._pool.values() for path in paths][:HELD_RENDERS]
        with ThreadPoolExecutor() as threads:
            self._held = dict(zip(held, threads.map(rendered_still, held), strict=True))

    def __getstate__(self) -> dict[str, object]:
        """A spawned worker fills caches of its own, and holds no renders."""
        return {name: value for name, value in vars(self).items() if not callable(value)} | {"_held": {}}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        self._start_caches()

    def near(self, random: Random) -> Still:
        """A hub with its surroundings. Its first hub is its subject."""
        return self._rendered("near", random) or random.choice(self._draw(self._hub_photos, random).near)

    def close(self, random: Random) -> Still:
        """A hub or a part of one, in enough detail to zoom in on."""
        return self._rendered("close", random) or self._draw(self._close_photos, random).close[0]

    def wide(self, random: Random) -> Still:
        """A whole frame, with or without a hub."""
        return self._rendered("wide", random) or self._draw(self._any_photos, random).wide

    def background(self, random: Random) -> Still:
        if random.random() < 0.4 and self._pool:
            return self._render(random.choice(self._pool["backgrounds"]))
        if random.random() < 0.5 and self._backgrounds:
            return self._background(random.choice(self._backgrounds))
        return self._draw(self._any_photos, random).wide

    def _start_caches(self) -> None:
        self._photo = lru_cache(CACHED_PHOTOS)(photo_stills)
        self._background = lru_cache(CACHED_PHOTOS)(background_still)

    def _render(self, path: Path) -> Still:
        return self._held.get(path) or rendered_still(path)

    def _rendered(self, kind: str, random: Random) -> Still | None:
        return (
            self._render(random.choice(self._pool[kind])) if random.random() < self._rendered_share else None
        )

    def _draw(self, photos: tuple[list[Sample], list[float]], random: Random) -> PhotoStills:
        return self._photo(random.choices(photos[0], cum_weights=photos[1])[0], self._with_parts)


def _site_balanced(samples: list[Sample]) -> tuple[list[Sample], list[float]]:
    """A site counts by the root of its size, so that its one turbine doesn't drown the others."""
    sizes = Counter(sample.site for sample in samples)
    return samples, list(accumulate(sizes[sample.site] ** -0.5 for sample in samples))


def _list_pool(folder: Path) -> list[Path]:
    paths = sorted(path for path in folder.glob("*.*g") if path.stem.isdigit())
    if not paths:
        raise HubwatchError(
            f"{folder} holds no renders: run `python -m train.scenes pool --out {folder.parent}`"
        )
    return paths
