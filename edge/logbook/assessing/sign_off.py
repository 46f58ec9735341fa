"""The best picture of each side, and whether an inspector has looked at it."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec.structs import replace

from edge.logbook.entries import HubPicture, SideCoverage, SidePicture
from edge.logbook.storing.schema import PICTURES, Claim
from edge.logbook.storing.table import Database
from edge.vision.sides import sides_in_view

CLEARLY_FINER_RATIO = 1.25


def side_pictures(
    pictures: Sequence[HubPicture], coverage: Sequence[SideCoverage]
) -> tuple[SidePicture, ...]:
    best = {
        side: picture.id
        for picture in sorted(pictures, key=lambda one: one.merit)
        if picture.has_jpeg
        for side in sides_in_view(picture.viewpoint)
    }
    return tuple(SidePicture(one.side, best.get(one.side)) for one in coverage if one.required)


def checked(database: Database, side: SidePicture, claims: Sequence[Claim]) -> SidePicture:
    signs = [one for one in claims if one.claim == f"checked {side.side}"]
    return replace(side, checked=bool(signs) and signs[-1].holds and _stands(database, side, signs[-1].about))


def _stands(database: Database, side: SidePicture, signed_id: str) -> bool:
    if side.picture in (None, signed_id):
        return True
    signed, best = PICTURES.get(database, signed_id), PICTURES.get(database, side.picture)
    if not (signed and best and side.side in sides_in_view(signed.viewpoint)):
        return False
    return best.merit <= (*signed.merit[:-1], signed.merit[-1] * CLEARLY_FINER_RATIO)
