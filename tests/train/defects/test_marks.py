import json

import pytest

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.vision.finding import FindingKind
from train.defects.marks import read_marks
from train.defects.scores import match


def write_coco(folder, category="paint_loss", image_id=1, encoding="utf-8"):
    coco = {
        "images": [{"id": 1, "file_name": "images\\DJI_1.JPG"}],
        "categories": [{"id": 1, "name": "hub"}, {"id": 2, "name": category}],
        "annotations": [{"image_id": image_id, "category_id": n, "bbox": [1.2, 2, 30, 40]} for n in (1, 2)],
    }
    (folder / "annotations.json").write_text(json.dumps(coco), encoding=encoding)
    return folder


@pytest.mark.parametrize("category", ["paint_loss", "Paint Loss", " paint-loss"])
def test_marks_are_read_as_people_save_them(tmp_path, category):
    marks = read_marks(write_coco(tmp_path, category, encoding="utf-8-sig"))
    assert marks == {"dji_1": [(FindingKind.PAINT_LOSS, Box(1, 2, 30, 40))]}


@pytest.mark.parametrize("fault", [{"image_id": 7}, {"encoding": "utf-16"}])
def test_a_broken_file_is_named(tmp_path, fault):
    with pytest.raises(HubwatchError, match=r"annotations\.json"):
        read_marks(write_coco(tmp_path, **fault))


def test_one_finding_matches_one_mark():
    marks = [Box(0, 0, 10, 10), Box(10, 0, 12, 10), Box(90, 90, 10, 10)]
    assert match(marks, [Box(0, 0, 22, 10), Box(0, 0, 200, 200)]) == {1: 0}
