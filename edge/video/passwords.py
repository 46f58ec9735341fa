"""Keeping a stream's password out of logs, messages and records."""

import re
from base64 import b64encode
from urllib.parse import quote, unquote, unquote_to_bytes

_HIDDEN = "***"
# Up to the last @, since people leave @, / and spaces in a password unescaped.
_LOGIN = re.compile(r"(?P<before>:/+(?P<user>[^:/\s]*):)(?P<secret>(?:(?!://| ! ).)*)(?=@)")
# The same with no scheme before it. A colon in JSON, or one that a space follows, begins no password.
_BARE_LOGIN = re.compile(
    r"""(?P<before>(?<![^\s="'/])(?!gst:)[^:/\s="']*(?<!"):)"""
    r"""(?P<secret>(?![/\s])(?:(?!://| ! ).)*)(?=@)"""
)
_SETTING = re.compile(
    r"""(?P<before>[\w-]*(?:pass|passwd|password|passphrase|pwd?|token|secret|key|auth)\s*=\s*)"""
    r"""(?P<secret>"[^"]*"|'[^']*'|[^\s&]+)""",
    re.IGNORECASE,
)
_known: set[str] = set()


def remember_secrets(source: str) -> None:
    """Have `redact` also hide this source's secrets where a library quotes them out of their URL."""
    for pattern in (_LOGIN, _BARE_LOGIN, _SETTING):
        for match in pattern.finditer(source):
            secret = match["secret"].strip("\"'")
            if len(secret) > 3:  # Anything shorter turns up by chance in other words.
                _known.update({secret, unquote(secret), _escape(secret)})
    for match in _LOGIN.finditer(source):  # As it travels in an Authorization header.
        _known.add(b64encode(unquote_to_bytes(f"{match['user']}:{match['secret']}")).decode())


def redact(text: str) -> str:
    for pattern in (_LOGIN, _BARE_LOGIN, _SETTING):
        text = pattern.sub(rf"\g<before>{_HIDDEN}", text)
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, _HIDDEN)
    return text


def escape_password(url: str) -> str:
    """Otherwise a library takes part of a password such as `p@ss` for the host, and looks it up."""
    return _LOGIN.sub(lambda match: f"://{_escape(match['user'])}:{_escape(match['secret'])}", url, count=1)


def _escape(secret: str) -> str:
    return quote(unquote(secret), safe="")
