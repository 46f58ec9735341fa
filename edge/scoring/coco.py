"""COCO's JSON, as far as hubwatch reads and writes it."""

from pathlib import Path, PurePosixPath
from typing import Any

import msgspec

from edge.errors import HubwatchError


class LabelledViewpoint(msgspec.Struct):
    yaw: float
    pitch: float
    sure: bool = True


class CocoImage(msgspec.Struct, omit_defaults=True):
    id: int | str
    file_name: str
    width: int | None = None
    height: int | None = None
    site: str = ""
    """Our own addition: photos of one site can be left out of training together."""
    viewpoint: LabelledViewpoint | None = None

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.file_name.replace("\\", "/"))

    @property
    def stem(self) -> str:
        return self.path.stem.casefold()


class Category(msgspec.Struct):
    id: int | str
    name: str


class RunLengths(msgspec.Struct):
    size: tuple[int, int]
    """(height, width)"""
    counts: list[int] | str


class Annotation(msgspec.Struct, kw_only=True):
    id: int | str = 0
    image_id: int | str
    category_id: int | str
    segmentation: list[list[float]] | RunLengths | None = []
    bbox: list[float] | None = None
    area: float | None = None
    iscrowd: int | bool = 0


class Coco(msgspec.Struct):
    images: list[CocoImage]
    categories: list[Category] = []
    annotations: list[Annotation] = []
    info: Any = {}
    licenses: Any = []
    """Both are unused here, but some readers insist on them."""


def read_coco(path: Path) -> Coco:
    try:
        coco = msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=Coco, strict=False)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise HubwatchError(f"{path} is not COCO JSON in UTF-8 ({error}): mend or remove it") from error
    images, categories = ({each.id for each in listed} for listed in (coco.images, coco.categories))
    if len(images) < len(coco.images) or len(categories) < len(coco.categories):
        raise HubwatchError(f"{path} gives two images or two categories the same id: export it again")
    for annotation in coco.annotations:
        if annotation.image_id not in images or annotation.category_id not in categories:
            raise HubwatchError(
                f"{path} marks image {annotation.image_id} with category {annotation.category_id}, "
                "but does not list both: export it again"
            )
    return coco
