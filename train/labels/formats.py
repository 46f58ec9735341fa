"""Tells an export's format from its files, and pairs each label with its photo."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from edge.errors import HubwatchError
from train.labels.coco import read_coco_labels
from train.labels.folder import PhotoIndex, files_under
from train.labels.labelme import read_labelme
from train.labels.masks import MASK_ENDING, MASK_FOLDER, UNUSED_FOLDER, read_mask
from train.labels.names import USUAL_FILES, LabelMap, read_label_map
from train.labels.shapes import LabelledPhoto
from train.labels.yolo import read_yolo

Reader = Callable[[Path], Iterable[LabelledPhoto]]
NOT_LABELS = re.compile(r"(readme|licen[cs]e|notes).*|(train|val|valid|test|trainval|default)\.txt", re.I)


def read_export(
    source: Path, images: Path | None, label_map: Path | None, wanted_format: str | None
) -> tuple[list[LabelledPhoto], int]:
    """The labelled photos in `source`, a folder or one label file, and how many photos have no labels."""
    for path in filter(None, (source, images, label_map)):
        if not path.exists():
            raise HubwatchError(f"{path} does not exist: check its name")
    if source.suffix.lower() == ".zip":
        raise HubwatchError(f"{source} is an archive: unpack it, and give its folder")
    source = source.resolve()
    root = source if source.is_dir() else source.parent
    files = [path for path in files_under(root) if not UNUSED_FOLDER.fullmatch(path.parent.name)]
    photo_root = images.resolve() if images else root
    masks = {path for path in files if _is_mask(path, root, photo_root)}
    photos = PhotoIndex(
        [path for path in (files_under(photo_root) if images else files) if path not in masks]
    )

    by_format: dict[str, list[Path]] = {}
    for path in files if source.is_dir() else [source]:
        if path != (label_map and label_map.resolve()) and (name := _format_of(path, path in masks)):
            by_format.setdefault(name, []).append(path)
    chosen = _choose_format(source, list(by_format), wanted_format)
    names = _label_map(files, label_map) if chosen in ("yolo", "masks") else {}
    readers: dict[str, Reader] = {
        "coco": partial(read_coco_labels, photos=photos),
        "labelme": partial(read_labelme, photos=photos),
        "yolo": partial(read_yolo, photos=photos, names=names),
        "masks": partial(read_mask, photos=photos, names=names),
    }
    labelled: dict[Path, LabelledPhoto] = {}
    for each in (each for path in by_format[chosen] for each in readers[chosen](path)):
        if (first := labelled.setdefault(each.photo, each)) is not each:
            raise HubwatchError(f"{each.photo} is labelled in {first.labels} and in {each.labels}: keep one")
    return list(labelled.values()), len(photos.paths) - len(labelled)


def _is_mask(path: Path, root: Path, photo_root: Path) -> bool:
    if path.suffix.lower() != ".png":
        return False
    folders = path.relative_to(root).parts[:-1]
    is_apart_from_photos = not path.is_relative_to(photo_root)
    return (
        is_apart_from_photos
        or bool(MASK_ENDING.search(path.stem))
        or any(map(MASK_FOLDER.fullmatch, folders))
    )


def _format_of(path: Path, is_mask: bool) -> str | None:
    if is_mask:
        return "masks"
    if USUAL_FILES.fullmatch(path.name) or NOT_LABELS.fullmatch(path.name):
        return None
    if path.suffix.lower() == ".json":
        # Without its zeros UTF-16 is recognised too, and so gets its reader's message.
        text = path.read_bytes().replace(b"\0", b"")
        return "labelme" if b'"shapes"' in text else "coco" if b'"images"' in text else None
    return "yolo" if path.suffix.lower() == ".txt" and "ImageSets" not in path.parts else None


def _choose_format(source: Path, found: list[str], wanted: str | None) -> str:
    if not found or (wanted and wanted not in found):
        raise HubwatchError(
            f"{source} holds no {wanted or 'COCO, LabelMe, YOLO or mask'} labels: export one of those "
            "formats. Masks are PNGs in a folder named masks, or apart from the photos that --images names"
        )
    if len(found) > 1 and not wanted:
        raise HubwatchError(f"{source} holds labels as {' and as '.join(found)}: choose with --format")
    return wanted or found[0]


def _label_map(files: list[Path], given: Path | None) -> LabelMap:
    paths = [given] if given else [path for path in files if USUAL_FILES.fullmatch(path.name)]
    maps = [read_label_map(path) for path in paths]
    for path, other in zip(paths[1:], maps[1:], strict=True):
        if other != maps[0]:
            raise HubwatchError(f"{paths[0]} and {path} name classes differently: choose with --label-map")
    return maps[0] if maps else {}
