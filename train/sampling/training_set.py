"""Draws the pictures that batches are cut from."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path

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
from train.scenes.chance import Chance

HELD_RENDERS = 20000
"""About 10 GB, read before the workers fork so that they share it. The rest is read as it is drawn."""


class TrainingSet:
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
        hub_px = {
            sample: close.hubs[0].long_side
            for sample in samples
            for close in photo_stills(sample, self._with_parts).close
        }
        with_hub = list(hub_px)
        if not with_hub:
            raise HubwatchError("no training mask marks a hub: check that the hub is not black in the masks")
        self._any_photos, self._hub_photos = _site_balanced(samples), _site_balanced(with_hub)
        large = [sample for sample in with_hub if hub_px[sample] > NEAR_HUB_PX]
        self._close_photos = _site_balanced(large or with_hub)
        self._rendered_share = rendered_share if renders else 0.0
        kinds = "near", "close", "wide", "backgrounds"
        self._pool = {kind: _list_pool(renders / kind) for kind in kinds if renders}
        held = [path for paths in self._pool.values() for path in paths][:HELD_RENDERS]
        with ThreadPoolExecutor() as threads:
            self._held = dict(zip(held, threads.map(rendered_still, held), strict=True))

    def __getstate__(self) -> dict[str, object]:
        """A spawned worker holds no renders."""
        return vars(self) | {"_held": {}}

    def near(self, chance: Chance) -> Still:
        """A hub with its surroundings. Its first hub is its subject."""
        return self._rendered("near", chance) or chance.choice(self._draw(self._hub_photos, chance).near)

    def close(self, chance: Chance) -> Still:
        """A hub or a part of one, in enough detail to zoom in on."""
        return self._rendered("close", chance) or self._draw(self._close_photos, chance).close[0]

    def wide(self, chance: Chance) -> Still:
        """A whole frame, with or without a hub."""
        return self._rendered("wide", chance) or self._draw(self._any_photos, chance).wide

    def background(self, chance: Chance) -> Still:
        if chance.odds(0.4) and self._pool:
            return self._render(chance.choice(self._pool["backgrounds"]))
        if chance.odds(0.5) and self._backgrounds:
            return background_still(chance.choice(self._backgrounds))
        return self._draw(self._any_photos, chance).wide

    def _render(self, path: Path) -> Still:
        return self._held.get(path) or rendered_still(path)

    def _rendered(self, kind: str, chance: Chance) -> Still | None:
        return self._render(chance.choice(self._pool[kind])) if chance.odds(self._rendered_share) else None

    def _draw(self, photos: tuple[list[Sample], list[float]], chance: Chance) -> PhotoStills:
        return photo_stills(chance.choices(photos[0], cum_weights=photos[1])[0], self._with_parts)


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
