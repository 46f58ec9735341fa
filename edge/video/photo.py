"""Photos, upright and in 8-bit BGR however they were saved."""

import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture, Pixels

PHOTO_SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"})
MAX_MEGAPIXELS = 160
_FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
_END_OF_JPEG = b"\xff\xd9"

# Pillow warns from 89 megapixels, below what survey cameras give; MAX_MEGAPIXELS takes its place.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def list_photos(folder: Path) -> list[Path]:
    """The folder's photos, 2.jpg before 10.jpg, without hidden files such as the `._` twins of macOS."""
    photos = [p for p in folder.iterdir() if is_photo(p) and not p.name.startswith(".") and not p.is_dir()]
    return sorted(photos, key=lambda p: (re.sub(r"\d+", lambda n: n[0].zfill(20), p.name.lower()), p.name))


def read_photo(path: Path) -> PackedPicture:
    too_large = f"{path} has over {MAX_MEGAPIXELS} megapixels: scale it down"
    try:
        with Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise HubwatchError(too_large)
            if (pixels := _read_plain_jpeg(path, image)) is not None:
                return PackedPicture(pixels)
            ImageOps.exif_transpose(image, in_place=True)
            return PackedPicture(_bgr(image))
    except Image.DecompressionBombError:
        raise HubwatchError(too_large) from None
    except UnidentifiedImageError:
        raise HubwatchError(f"{path} is not an 8- or 16-bit JPEG, PNG, BMP, TIFF or WebP") from None
    except (OSError, SyntaxError, ValueError) as error:
        if reason := getattr(error, "strerror", None):
            raise HubwatchError(f"cannot read {path}: {reason}") from None
        raise HubwatchError(f"{path} is cut off or damaged ({error}): copy it again") from None


def _read_plain_jpeg(path: Path, image: Image.Image) -> Pixels | None:
    """OpenCV is over twice as fast as Pillow, but would fill a cut-off JPEG with grey."""
    if not isinstance(image, JpegImageFile) or image.mode != "RGB":
        return None
    data = path.read_bytes()
    metadata_bytes = sum(len(segment) for _, segment in image.applist)  # Thumbnails have ends too.
    if data.find(_END_OF_JPEG, metadata_bytes + 4 * len(image.applist) + 2) < 0:
        return None
    if image.getexif().get(ExifTags.Base.Orientation, 1) != 1:
        return None
    return cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)


def _bgr(image: Image.Image) -> Pixels:
    if image.mode == "F":
        raise UnidentifiedImageError  # Measurements, such as temperatures, with no scale to colours.
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.mode != "RGB":
        image = image.convert("RGB")
    return np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, image.width, 3)
