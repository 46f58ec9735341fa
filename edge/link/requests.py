"""What a subscriber may ask on the second port. Anything large travels only when asked for."""

import msgspec

from edge.link.messages import (
    Boot,
    Count,
    FindingMessage,
    Header,
    HealthMessage,
    LookMessage,
    PreviewMessage,
)

Cursors = dict[Boot, Count]
"""The highest `seq` of a finding, by boot."""


class Request(msgspec.Struct, frozen=True, omit_defaults=True):
    ask: str
    """One of "status", "index", "finding", "looks" and "preview"."""
    boot: Boot = ""
    after: Count = 0
    """The last `seq` that the asker has of that topic; for "status", of health."""
    stored: Cursors = {}
    """Findings that are safe on the ground, which the aircraft may prune."""
    before: Count = 2**53
    """For "looks": the first `seq` that is not wanted."""
    to: Boot = ""
    """Where a request reaches several aircraft: the boot that is to act on it."""

    @property
    def for_picture(self) -> bool:
        return self.ask in ("finding", "preview")


class Status(Header, frozen=True, kw_only=True, tag="status"):
    """The reply to "status" and "index", and to anything that cannot be given."""

    findings: Cursors = msgspec.field(default_factory=dict)
    """For "index", every boot in the journal, oldest first. Otherwise this boot alone."""
    preview: Count = 0
    health: HealthMessage | None = None
    busy: bool = False
    """The finding is still being read from the disk: ask again."""
    look: Count = 0
    """The `seq` of the newest look that can be fetched."""
    looks: tuple[LookMessage, ...] = ()


Reply = Status | FindingMessage | PreviewMessage
REQUESTS = msgspec.json.Decoder(Request)
REPLIES = msgspec.json.Decoder(Reply)
