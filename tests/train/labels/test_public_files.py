"""Against files that the labelling tools' own projects wrote."""

import json
import shutil

import cv2
import msgspec
import numpy as np
import pytest
from PIL import Image

from edge.errors import HubwatchError
from edge.scoring.coco import RunLengths, read_coco
from train.labels.classes import LabelClasses
from train.labels.coco import decode_run_lengths
from train.labels.formats import read_export
from train.labels.rasterizing import rasterize


@pytest.fixture
def formats(shared_data):
    return shared_data / "label-formats"


def painted(source, names, label_map=None, wanted_format=None):
    labelled, _ = read_export(source, None, label_map, wanted_format)
    return [rasterize(each, LabelClasses(names, ["*"]))[0] for each in labelled]


def test_compressed_run_lengths_have_cocoapi_s_areas_and_boxes(formats):
    given, expected = (
        json.loads((formats / "cocoapi" / f"fakesegm_first20{ending}.json").read_text())
        for ending in ("", ".expected")
    )
    for annotation, figures in zip(given, expected, strict=True):
        runs = msgspec.convert(annotation["segmentation"], RunLengths)
        mask = np.ascontiguousarray(decode_run_lengths(runs, runs.size[::-1], ""))
        assert (mask.sum(), list(cv2.boundingRect(mask))) == (figures["area"], figures["bbox"])


def test_datumaro_s_polygon_and_run_lengths(formats):
    folder = formats / "datumaro" / "coco_dataset" / "coco_instances"
    (labelled,), _ = read_export(folder / "annotations" / "instances_val.json", folder / "images", None, None)
    assert [shape.pixels.sum() for shape in labelled.shapes((5, 10))] == [2, 20]


def test_roboflow_s_boxes_are_refused(formats):
    with pytest.raises(HubwatchError, match="training needs outlines"):
        painted(formats / "datumaro" / "roboflow_dataset", ["label_0"])


def test_labelme_s_polygons_agree_with_its_own_class_picture(formats, tmp_path):
    for name in ("2011_000025.json", "2011_000025_class.png", "class_names.txt"):
        shutil.copy(formats / "labelme" / name, tmp_path)
    Image.new("RGB", (500, 375)).save(tmp_path / "2011_000025.jpg")
    (drawn,), (saved,) = (painted(tmp_path, ["bus", "car"], None, name) for name in ("labelme", "masks"))
    assert set(np.unique(saved)) == {0, 1, 2}
    assert (drawn == saved).mean() > 0.985
    assert len(read_coco(formats / "labelme" / "coco_annotations.json").images) == 3


def test_labelme_s_circle_and_mask(formats):
    (indices,) = painted(formats / "labelme" / "primitives.json", ["circle", "octagon"])
    assert (indices == 1).sum() == pytest.approx(np.pi * (30**2 + 41**2), rel=0.01)
    assert cv2.boundingRect((indices == 2).astype(np.uint8))[:2] == pytest.approx((417, 305), abs=2)
