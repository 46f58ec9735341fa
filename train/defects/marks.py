"""The defect boxes of a labelled split: COCO annotations whose category is a kind of finding."""

from collections import defaultdict
from pathlib import Path

from edge.imaging.box import Box
from edge.scoring.labels import read_annotations
from edge.vision.finding import FindingKind
from train.labels.classes import finding_kind

LabelledMark = tuple[FindingKind, Box]


def read_marks(split: Path) -> dict[str, list[LabelledMark]]:
    """By the photo's stem in lower case. A photo that is not listed has none."""
    coco = read_annotations(split)
    stems = {image.id: image.stem for image in coco.images}
    kinds = {category.id: finding_kind(category.name) for category in coco.categories}
    marks: dict[str, list[LabelledMark]] = defaultdict(list)
    for annotation in coco.annotations:
        if (kind := kinds[annotation.category_id]) and annotation.bbox:
            marks[stems[annotation.image_id]].append((kind, Box(*map(round, annotation.bbox[:4]))))
    return marks
