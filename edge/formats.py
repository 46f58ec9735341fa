"""Every stored or sent format has a version, and one from a later release is refused, not misread."""

import msgspec

from edge.errors import HubwatchError


class _Versioned(msgspec.Struct):
    format_version: int


def check_format(
    subject: object, version: float, newest: int, error: type[HubwatchError] = HubwatchError
) -> None:
    if version > newest:
        formats = f"format {version}, where this one reads up to {newest}"
        raise error(f"{subject} is from a newer hubwatch ({formats}): upgrade to read it")


def check_json_format(subject: object, document: str | bytes, newest: int) -> None:
    """Reads `format_version` alone, since the rest of a newer document may not fit today's types."""
    check_format(subject, msgspec.json.decode(document, type=_Versioned).format_version, newest)
