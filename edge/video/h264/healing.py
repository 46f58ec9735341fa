"""Knowing when a stream without keyframes has healed.

Such a stream renews a strip of the picture in each frame, and says neither which strip nor how
long a sweep takes. So after a join or a loss a second decoder is started from a different, flat
picture. Wherever the two still differ, the picture depends on what was missed; once they agree
it doesn't. The second decoder runs only while no masks are being made, and in a thread of its own,
since one core may have no time for two.
"""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor

import cv2

from edge.video.h264.decoders import Decoder
from edge.video.h264.flat_frames import flat_reference
from edge.video.h264.splitter import CodedFrame
from edge.video.yuv import YuvPicture

_MAIN_LUMA, _SECOND_LUMA = 100, 200
_BLOCK_PX = 8
# Hardware decoders run on their own time, so one may be this many pictures ahead of the other.
_MAX_LEAD = 2
# Not 0, since some encoders let a trace of the old picture leak past the strip.
_AGREEMENT_LEVELS = 4
_CHECKS = (
    (32, (_BLOCK_PX, 1), _AGREEMENT_LEVELS * _BLOCK_PX),
    (1, (_BLOCK_PX, _BLOCK_PX), _AGREEMENT_LEVELS),
)
"""(every how many rows, block, greatest mean difference in a block); the second implies the first."""


def prime(main: Decoder, first: CodedFrame) -> None:
    """Or it would start from stale memory, which may hold an earlier second decoder's picture."""
    main.decode(first, flat_reference(first, _MAIN_LUMA))


class HealingCheck:
    def __init__(self, decoder_name: str, first: CodedFrame) -> None:
        self.decoder = Decoder(decoder_name, first)
        self.decoder.decode(first, flat_reference(first, _SECOND_LUMA))
        self._agreements = 0
        self._own: deque[YuvPicture] = deque(maxlen=_MAX_LEAD + 1)
        self._main = self._own.copy()
        self._thread = ThreadPoolExecutor(1, "second decoder")
        self._decoding: Future[list[YuvPicture]] = Future()

    def begin(self, frame: CodedFrame) -> None:
        """Start on a frame, ahead of `confirms`."""
        self._decoding = self._thread.submit(self.decoder.decode, frame)

    def close(self) -> None:
        self._thread.shutdown()
        self.decoder.close()

    def confirms(self, frame: CodedFrame, pictures: list[YuvPicture]) -> bool:
        """Whether the main decoder's `pictures` for `frame` end in a whole one, as all later ones will be."""
        self._own += self._decoding.result()
        self._main += pictures
        if self._own and pictures:
            pairs = [(own, pictures[-1]) for own in self._own] + [(self._own[-1], m) for m in self._main]
            self._agreements = self._agreements + 1 if any(_agree(*pair) for pair in pairs) else 0
        # Later frames may draw on any reference frame.
        return self._agreements >= max(1, frame.sequence.reference_frames)


def _agree(one: YuvPicture, other: YuvPicture) -> bool:
    # A few rows settle most pairs, for a fraction of the work.
    return all(
        cv2.blur(cv2.absdiff(one.luma[::step], other.luma[::step]), block).max() <= levels
        for step, block, levels in _CHECKS
    )
