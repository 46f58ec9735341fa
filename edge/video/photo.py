"""Photos, upright and in 8-bit BGR however they were saved."""

import re
import warnings
from pathlib import Path

import cv2
import numpy as np
import simplejpeg
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture, Pixels

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"})
_RAW_SUFFIXES = (".dng", ".raw", ".arw", ".cr2", ".cr3", ".nef", ".orf", ".raf", ".rw2", ".iiq", ".3fr")
UNREAD_PHOTO_SUFFIXES = (*_RAW_SUFFIXES, ".heic", ".heif", ".hif", ".avif", ".jxl", ".jp2", ".gif", ".psd")
"""Pictures that have to be converted first."""
MAX_MEGAPIXELS = 160
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_END_OF_JPEG = b"\xff\xd9"
# libjpeg's words. Some cameras leave a few extraneous bytes in a sound photo.
_DAMAGE = re.compile(r"(?i)premature end|bad huffman|instead of RST|\d{3} extraneous bytes")
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
_DNG_VERSION_TAG = 50706

# Pillow warns from 89 megapixels, below what survey cameras give; MAX_MEGAPIXELS takes its place.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def list_photos(folder: Path) -> list[Path]:
    """The folder's photos, 2.jpg before 10.jpg, without hidden files such as the `._` twins of macOS."""
    photos = [p for p in folder.iterdir() if is_photo(p) and not p.name.startswith(".") and not p.is_dir()]
    return sorted(photos, key=natural_order)


def natural_order(path: Path) -> tuple[str, str]:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), path.name.lower()), path.name


def unread_photo(path: Path, kind: str | None = None) -> HubwatchError:
    kind = kind or path.suffix[1:].upper()
    return HubwatchError(f"{path} is a {kind} picture, which hubwatch cannot read: export it as JPEG")


def out_of_memory(path: Path) -> HubwatchError:
    return HubwatchError(f"there is not enough memory for {path}: allow more, or scale it down")


def read_photo(path: Path) -> PackedPicture:
    too_large = f"{path} has over {MAX_MEGAPIXELS} megapixels: scale it down"
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.format == "TIFF" and _DNG_VERSION_TAG in image.getexif():
                raise unread_photo(path, "DNG")  # Pillow would give its thumbnail.
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise HubwatchError(too_large)
            if isinstance(image, JpegImageFile) and (pixels := _read_jpeg(path, image)) is not None:
                return PackedPicture(pixels)
            if image.format == "PNG":
                with Image.open(path) as unread:
                    unread.verify()  # Decoding ignores the checksums, and may take zeros for pixels.
            ImageOps.exif_transpose(image, in_place=True)
            return PackedPicture(bgr_of(image))
    except Image.DecompressionBombError:
        raise HubwatchError(too_large) from None
    except MemoryError:
        raise out_of_memory(path) from None
    except UnidentifiedImageError:
        raise HubwatchError(f"{path} is not an 8- or 16-bit JPEG, PNG, BMP, TIFF or WebP") from None
    except (OSError, SyntaxError, ValueError) as error:
        if reason := getattr(error, "strerror", None):
            raise HubwatchError(f"cannot read {path}: {reason}") from None
        raise HubwatchError(f"{path} is cut off or damaged ({error}): copy it again") from None


def _read_jpeg(path: Path, image: JpegImageFile) -> Pixels | None:
    """None for a rare kind that only Pillow reads. Pillow and OpenCV pass over damage; this does not."""
    data = path.read_bytes()
    metadata_bytes = sum(len(segment) for _, segment in image.applist)  # Thumbnails have ends too.
    if data.rfind(_END_OF_JPEG, metadata_bytes + 4 * len(image.applist) + 2) < 0:
        raise ValueError("its end is missing")
    if image.mode == "CMYK":
        return None
    try:
        pixels = simplejpeg.decode_jpeg(data, "BGR", strict=True)
    except ValueError as error:
        if _DAMAGE.search(str(error)):
            raise
        return None
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation]) if orientation in _FLIPS else pixels


def bgr_of(image: Image.Image) -> Pixels:
    if image.mode == "F":
        raise UnidentifiedImageError  # Measurements, such as temperatures, with no scale to colours.
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)
