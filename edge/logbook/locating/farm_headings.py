"""Which column of a farm's list holds what, in the main European languages."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

LONGEST_HEADING = 80

_TURBINE = (
    "(wind|vind|wiatr)?(turbin[aey]?|wtg|wea|wka|wec|wt|anlagen?|einheit|asset|unit|mølle|molen|verk|voimala"
    "|eolienne|aerogen(erador|erateur|eratore)|aerogerador|турбин[аы]|вэу)"
)
_NAME = "(name|label|title|nom|nombre|nome|naam|navn|namn|nazwa|nazev|nimi|bezeichnung|ad|название|имя)"
_ID = (
    "(id|fid|objectid|caseid|identity|identifier|identifiant|ref|code|codigo|no|nr|num|number|nummer|numero)"
)
_OF = "(der|de|del|du|do|di|la|l|of|anzeige|display|mastr)*"
_LATITUDE = (
    "(y?lat|latitude?|latitudine|breite|breitengrad|breedte(graad)?|bredde?grad|szerokosc|enlem|широта)"
)
_LONGITUDE = (
    "(x?long?|lng|longitude?|longitudine|la?e?nge(ngrad)?|lengte(graad)?|l[æae]ng(de)?grad|długosc|boylam"
    "|долгота)"
)
_ASIDE = (
    "(gps|turbine|wtg|position|point|center|[ck]oord(inat[ea]?s?|enadas?|onnees?)?|geogra(ph|f)(ische|iczna)"
    r"|deg(rees)?|dd|dms|de[cz]imal|min(utes)?|sec(onds)?|wgs|etrs|euref|epsg|utm|zone|lambert|\d|n|e|m)*"
)
_PATTERNS = {
    "name": [
        f"{_TURBINE}{_NAME}?|{_OF}{_NAME}{_OF}{_TURBINE}",
        _NAME,
        f"{_TURBINE}{_ID}|{_OF}{_ID}{_OF}{_TURBINE}",
        _ID,
    ],
    "latitude": [f"{_ASIDE}{word}{_ASIDE}" for word in (_LATITUDE, "(y|northing|nord(wert)?|hochwert)")],
    "longitude": [f"{_ASIDE}{word}{_ASIDE}" for word in (_LONGITUDE, "(x|easting|ost(wert)?|rechtswert)")],
    "point": ["wkt|(the)?geom(etry)?|gps|latlo?ng?|(gps)?[ck]oord(inate[sn]|onnees|enadas)"],
    "hub": ["((hub|spinner)(size|diameter|dia|width)?|(naben|spinner)durchmesser)(m|cm|mm)?"],
}
"""Without case, accents, spaces, punctuation or what stands in brackets. The likeliest comes first."""


class Columns(NamedTuple):
    """For each field, the columns that may hold it."""

    name: list[int]
    latitude: list[int]
    longitude: list[int]
    point: list[int]
    """Both coordinates in one cell."""
    hub: list[int]

    @classmethod
    def of(cls, headings: Sequence[str]) -> Columns:
        plain = {at: _plain(text) for at, text in enumerate(headings) if 0 < len(text) <= LONGEST_HEADING}
        found = {}
        for field, patterns in _PATTERNS.items():
            ranks = [[at for at, text in plain.items() if re.fullmatch(one, text)] for one in patterns]
            # X and Y beside a latitude and a longitude are another system's.
            found[field] = list(chain(*ranks)) if field == "name" else next(filter(None, ranks), [])
        return cls(**found)

    @property
    def missing(self) -> list[str]:
        needed = ["name"] if self.point else ["name", "latitude", "longitude"]
        return [field for field in needed if not getattr(self, field)]


def _plain(heading: str) -> str:
    bare = re.sub(r"\(.*?\)|\[.*?\]|[¹²³]|\d\)$", "", heading.casefold())
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", bare))
