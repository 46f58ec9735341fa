"""Which aircraft a station serves, when more than one calls it."""

import math
from dataclasses import dataclass

from edge.link.messages import Stamped

RESTART_S = 3.0
"""A new boot under the same name is a restart if the old one is silent for this long."""
HANDOVER_S = 30.0
"""Another aircraft is served once the first has been silent for this long, which a fade is not."""
CALLING_S = 3.0


@dataclass
class _Caller:
    name: str
    boot: str
    first_s: float
    last_s: float


class Callers:
    """The first aircraft keeps the station. Two may share a name, as Jetsons flashed from one image do."""

    def __init__(self) -> None:
        self._served = _Caller("", "", -math.inf, -math.inf)
        self._others: dict[str, _Caller] = {}

    def admit(self, message: Stamped, connections: int, now_s: float) -> bool:
        """Whether the message is from the aircraft that is served."""
        served = self._served
        if message.boot == served.boot and message.aircraft == served.name:
            served.last_s = now_s
            return True
        caller = self._others.get(message.boot) or _Caller(message.aircraft, message.boot, now_s, now_s)
        caller.last_s = now_s
        others = {boot: one for boot, one in self._others.items() if now_s - one.last_s < CALLING_S}
        patience_s = HANDOVER_S if caller.name != served.name else RESTART_S if connections > 1 else 0.0
        if takes_over := now_s - served.last_s >= patience_s:
            self._served = caller
            others.pop(caller.boot, None)
        self._others = others if takes_over else others | {caller.boot: caller}
        return takes_over

    def unserved(self, now_s: float) -> tuple[str, ...]:
        """Their names. One of the served aircraft's name counts only once both have been heard."""
        served = self._served
        return tuple(
            other.name
            for other in self._others.values()
            if now_s - other.last_s < CALLING_S
            and (other.name != served.name or served.last_s > other.first_s)
        )

    def problem(self, now_s: float) -> str | None:
        if not (names := self.unserved(now_s)):
            return None
        return (
            f"A second aircraft ({', '.join(names)}) is calling, and this station serves only the first"
            f" ({self._served.name}). Its findings wait on board. Start another station on another port, and"
            " set that aircraft's link.publish to it."
        )
