"""A labelled split: `images/`, `masks/STEM.png`, and optionally `annotations.json` naming each site."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import cv2

from edge.errors import HubwatchError
from edge.imaging.picture import PackedPicture, Pixels
from edge.scoring.coco import Coco, read_coco
from edge.video.photo import list_photos, read_photo
from edge.vision.geometry import Viewpoint

ANNOTATIONS_FILE = "annotations.json"
CLASSES_FILE = "classes.txt"
MOST_CLASSES = 32


@dataclass(frozen=True)
class Sample:
    image_path: Path
    mask_path: Path
    site: str
    viewpoint: Viewpoint | None = None
    """Only where the label is sure of it."""

    @property
    def name(self) -> str:
        return self.image_path.stem

    def mask(self) -> Pixels:
        """0 or 255, from a PNG that marks the hub with any value but black."""
        marked = read_photo(self.mask_path).pixels
        return cv2.bitwise_not(cv2.inRange(marked, (0, 0, 0), (0, 0, 0)))

    @property
    def parts_path(self) -> Path:
        """A split has `parts/` when it has classes besides the hub."""
        return self.mask_path.parent.with_name("parts") / self.mask_path.name

    def parts(self) -> Pixels:
        """Each pixel's class index."""
        return read_photo(self.parts_path).pixels[..., 0].copy()

    def classes(self) -> tuple[str, ...]:
        """The names of the indices in `parts`."""
        return read_classes(self.mask_path.absolute().parents[2])

    def read(self) -> tuple[PackedPicture, Pixels]:
        picture, mask = read_photo(self.image_path), self.mask()
        if mask.shape != (picture.height, picture.width):
            raise HubwatchError(
                f"{self.mask_path} is {mask.shape[1]}x{mask.shape[0]} but its photo is "
                f"{picture.width}x{picture.height}: save the mask at the photo's upright size"
            )
        return picture, mask


def read_classes(data: Path) -> tuple[str, ...]:
    """The names in `classes.txt`, one a line: the background, the class that is followed, then any others."""
    path = data / CLASSES_FILE
    if not path.exists():
        return "background", "hub"
    names = tuple(filter(None, map(str.strip, path.read_text(encoding="utf-8-sig").splitlines())))
    if not 2 <= len(set(names)) == len(names) <= MOST_CLASSES:
        raise HubwatchError(
            f"{path} needs from 2 to {MOST_CLASSES} different names: one a line, background first"
        )
    return names


def read_annotations(split: Path) -> Coco:
    path = split / ANNOTATIONS_FILE
    return read_coco(path) if path.exists() else Coco([])


def read_split(folder: Path) -> list[Sample]:
    images, masks = folder / "images", folder / "masks"
    if not (images.is_dir() and masks.is_dir()):
        raise HubwatchError(f"{folder} is not a labelled split: it needs the folders images/ and masks/")
    mask_paths = {path.stem.casefold(): path for path in list_photos(masks)}
    described = read_annotations(folder).images
    sites = {image.stem: image.site for image in described}
    viewpoints = {
        image.stem: Viewpoint(image.viewpoint.yaw, image.viewpoint.pitch, 1.0)
        for image in described
        if image.viewpoint and image.viewpoint.sure
    }
    samples = []
    for path in list_photos(images):
        stem = path.stem.casefold()
        if stem not in mask_paths:
            raise HubwatchError(
                f"{path} has no mask: add {masks / path.stem}.png, all black if it has no hub"
            )
        samples.append(Sample(path, mask_paths[stem], sites.get(stem, ""), viewpoints.get(stem)))
    if not samples:
        raise HubwatchError(f"{images} holds no photos")
    return samples


def without_sites(samples: list[Sample], left_out: Collection[str]) -> list[Sample]:
    sites = {sample.site for sample in samples}
    if unknown := set(left_out) - sites:
        raise HubwatchError(f"no site is named {min(unknown)!r}: choose from {sorted(sites)}")
    return [sample for sample in samples if sample.site not in left_out]
