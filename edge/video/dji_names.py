"""What DJI's file names say, as in DJI_20220602143532_0191_T.JPG."""

import re
from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from edge.video.camera_time import find_time

_LENSES = {
    **dict.fromkeys(("Z", "ZOOM"), "zoom"),
    **dict.fromkeys(("W", "WIDE"), "wide"),
    "V": "visible",
    **dict.fromkeys(("T", "R", "THRM"), "thermal"),
    **dict.fromkeys(("S", "SCRN"), "screen"),
}
# The rest of the name must be DJI's too: someone's own WTG07_R.jpg is the right side, not radiometric.
_NAME = re.compile(
    r"(?:DJI[_ ]|(?<!\d)(?=\d{14}_))(?:(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)_)?(\d{3,5})(?!\d)(?:_([A-Z]+))?"
)


class DjiName(NamedTuple):
    time: datetime | None = None
    number: int | None = None
    """Files that were taken together share it."""
    lens: str | None = None


def parse_name(path: PurePath) -> DjiName:
    """Text may come before and after DJI's part, as in a waypoint's photo or a renamed copy."""
    if not (match := _NAME.search(path.stem.upper())):
        return DjiName()
    time = find_time("{}-{}-{} {}:{}:{}".format(*match.groups()))
    return DjiName(time, int(match[7]), _LENSES.get(match[8]))
