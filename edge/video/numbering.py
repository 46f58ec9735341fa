"""From decoded pictures to the frames that may be used."""

from edge.imaging.frame import Frame
from edge.video.changes import ChangeWatcher
from edge.video.reading import Decoded


class FrameNumbering:
    """Counts every picture, withholds damaged and frozen ones, and marks where following must restart."""

    def __init__(self, live: bool) -> None:
        self.count = 0
        self._live = live
        self._changes = ChangeWatcher()
        self._interrupted = True

    @property
    def frozen(self) -> bool:
        """Only a live source can freeze: a recording of a still scene is just that."""
        return self._live and self._changes.frozen

    def interrupt(self) -> None:
        self._interrupted = True

    def frame(self, decoded: Decoded) -> Frame | None:
        self.count += 1 + decoded.shed_before
        if not decoded.damaged:
            self._changes.see(decoded.picture, decoded.arrived_s)
        if decoded.damaged or self.frozen:
            self.interrupt()
            return None
        restart = self._interrupted or self._changes.cut or decoded.stands_alone
        self._interrupted = False
        return Frame(
            self.count - 1,
            decoded.picture,
            decoded.arrived_s,
            decoded.decode_ms,
            restart,
            decoded.position_s,
            decoded.pose,
            is_photo=decoded.stands_alone,
            quantiser=decoded.quantiser,
        )
