"""Dates as cameras write them."""

import re
from datetime import datetime, timedelta, timezone

FIRST_YEAR = 2005
"""A clock that was never set shows 1904, 1970, 1980 or 2000."""

_TIME = re.compile(
    r"(\d{4})[-:./](\d\d?)[-:./](\d\d?)[ T]+(\d\d?):(\d\d):(\d\d)[.,\d]* ?(?:(Z)|([-+])(\d\d):?([0-5]\d))?"
)


def find_time(text: str) -> datetime | None:
    """The first date and time in `text`. It has a zone only if the text names one."""
    if not (match := _TIME.search(text)):
        return None
    is_utc, sign, hours, minutes = match.groups()[6:]
    try:
        offset = timedelta(hours=int(sign + hours), minutes=int(sign + minutes)) if sign else timedelta()
        year, month, day, hour, minute, second = map(int, match.groups()[:6])
        time = datetime(
            year, month, day, hour, minute, second, 0, timezone(offset) if sign or is_utc else None
        )
    except ValueError:
        return None
    return time if FIRST_YEAR <= time.year < 2200 else None


def local_text(time: datetime | None) -> str | None:
    """For `Pose.local_time`."""
    return time.strftime("%Y-%m-%dT%H:%M:%S") if time else None
