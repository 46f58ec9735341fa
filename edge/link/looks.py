"""Looks that the feed dropped: the aircraft keeps those that count, and a subscriber asks for them."""

from collections import deque
from itertools import islice

from edge.link.messages import LookMessage

MOST_KEPT = 2000
SAME_VIEW_S = 2.0
SAME_VIEW_DEGREES = 10
LOOKS_PER_REPLY = 8
MOST_GAPS = 1000


class KeptLooks:
    """This boot's conclusive looks, less those that repeat the one before. One thread adds, any reads."""

    def __init__(self) -> None:
        self._looks: deque[LookMessage] = deque(maxlen=MOST_KEPT)

    @property
    def newest_seq(self) -> int:
        return self._looks[-1].seq if self._looks else 0

    def add(self, message: LookMessage) -> None:
        if message.look.conclusive and not (self._looks and _repeats(message, self._looks[-1])):
            self._looks.append(message)

    def between(self, after: int, before: int) -> tuple[LookMessage, ...]:
        return tuple(islice((one for one in self._looks.copy() if after < one.seq < before), LOOKS_PER_REPLY))


def _repeats(new: LookMessage, old: LookMessage) -> bool:
    first, second = old.look.viewpoint, new.look.viewpoint
    turned = abs((first.yaw - second.yaw + 180) % 360 - 180) if first and second else 0
    return (
        (new.look.track_id, new.look.flags) == (old.look.track_id, old.look.flags)
        and new.captured_s - old.captured_s < SAME_VIEW_S
        and turned < SAME_VIEW_DEGREES
    )


class MissedLooks:
    """The gaps in one boot's looks, as a subscriber heard them."""

    def __init__(self) -> None:
        self.gaps: deque[tuple[int, int]] = deque(maxlen=MOST_GAPS)
        """Each lies between two values of `seq`."""
        self._newest = self._announced = 0

    def heard(self, seq: int) -> bool:
        """Whether this look on the feed is news."""
        self._miss_up_to(seq - 1)
        news, self._newest = seq > self._newest, max(seq, self._newest)
        return news

    def announced(self, seq: int) -> None:
        """A status may overtake the feed, so its look is missed only if it hasn't come by the next."""
        self._miss_up_to(self._announced)
        self._announced = seq

    def fetched(self, looks: tuple[LookMessage, ...]) -> None:
        """The answer for the first gap."""
        after, before = self.gaps.popleft()
        if len(looks) == LOOKS_PER_REPLY and looks[-1].seq > after:
            self.gaps.appendleft((looks[-1].seq, before))

    def _miss_up_to(self, seq: int) -> None:
        if seq > self._newest:
            self.gaps.append((self._newest, seq + 1))
            self._newest = seq
