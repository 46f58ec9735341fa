"""Which colours the Jetson's hardware gives, found by comparing one of its frames with software's.

NVIDIA's converter may pass the stream's values on, or turn them into BT.601 or into limited range. It does
not say which, and taking one for the other would shift the colours by which rust is told from dirt.
"""

from contextlib import closing

import cv2

from edge.errors import HubwatchError
from edge.video.h264.decoders import HARDWARE, SOFTWARE, Decoder
from edge.video.h264.flat_frames import flat_keyframe
from edge.video.h264.splitter import CodedFrame
from edge.video.yuv import ColourSpace, YuvPicture

_GREEN_YUV = 150, 90, 70
"""Each other reading of it is off by more than a dozen levels."""
_TOLERANCE_LEVELS = 5


class WrongColours(HubwatchError):
    pass


def hardware_colours(first: CodedFrame) -> ColourSpace | None:
    """For the sequence that `first` belongs to. None if the two could not be compared."""
    if not first.sequence.ordinary:
        return None
    hardware, software = _green_from(HARDWARE, first), _green_from(SOFTWARE, first)
    if not (hardware and software):
        return None
    own, plain = first.sequence.colours, ColourSpace()
    errors = {
        colours: _difference(hardware.with_colours(colours), software)
        for colours in (own, plain, own._replace(full_range=False), own._replace(matrix=plain.matrix))
    }
    best = min(errors, key=errors.__getitem__)
    if errors[best] > _TOLERANCE_LEVELS:
        raise WrongColours(f"gives colours that are {errors[best]:.0f} levels from software's")
    return best


def describe_colours(found: ColourSpace | None, own: ColourSpace) -> str:
    if not found:
        return "its colours could not be compared with software's"
    reading = f" when read as {found.matrix}, {'full' if found.full_range else 'limited'} range"
    return f"its colours match software's{reading if found != own else ''}"


def _green_from(decoder_name: str, first: CodedFrame) -> YuvPicture | None:
    with closing(Decoder(decoder_name, first)) as decoder:
        pictures = decoder.decode(first, flat_keyframe(first.sequence, _GREEN_YUV)) or decoder.drain()
    return pictures[0] if pictures else None


def _difference(one: YuvPicture, other: YuvPicture) -> float:
    return cv2.norm(one.bgr(one.box, (1, 1)), other.bgr(other.box, (1, 1)), cv2.NORM_INF)
