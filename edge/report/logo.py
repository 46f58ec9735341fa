"""The inspecting company's logo, as a picture that the report can hold."""

import io
from base64 import b64encode
from pathlib import Path

from PIL import Image, ImageOps

from edge.errors import HubwatchError

LARGEST_PX = 900, 300
LARGEST_SVG_BYTES = 2_000_000


def read_logo(path: Path) -> str:
    """A data URI. A browser runs no script in an SVG that is shown as a picture."""
    try:
        media_type, content = (
            ("svg+xml", _svg(path)) if path.suffix.lower() == ".svg" else ("png", _png(path))
        )
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise HubwatchError(
            f"Cannot use {path} as the logo: {error}. Give a PNG, JPEG or SVG file."
        ) from error
    return f"data:image/{media_type};base64,{b64encode(content).decode()}"


def _svg(path: Path) -> bytes:
    if path.stat().st_size > LARGEST_SVG_BYTES:
        raise ValueError(f"it is over {LARGEST_SVG_BYTES // 10**6} MB")
    if b"http://www.w3.org/2000/svg" not in (content := path.read_bytes()):
        raise ValueError("it is not SVG")
    return content


def _png(path: Path) -> bytes:
    with Image.open(path) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail(LARGEST_PX)
    upright.save(file := io.BytesIO(), "PNG")
    return file.getvalue()
