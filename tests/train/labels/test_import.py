import json
from functools import partial

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from edge.errors import HubwatchError
from edge.imaging.box import Box
from edge.scoring.labels import read_classes, read_split
from edge.vision.finding import FindingKind
from tests.train.labels import exports
from tests.train.labels.exports import COUNT, HEIGHT, NAMES, WIDTH, coco, labelme, masks, truth, yolo
from train.cli import app
from train.defects.marks import read_marks

CVAT_MAP = "labelmap.txt", "# label:color_rgb:parts:actions\nbackground:0,0,0::\nhub:250,50,83::\n"
FORMATS = {
    "COCO polygons": coco,
    "COCO compressed": partial(coco, outline=exports.compressed),
    "COCO uncompressed": partial(coco, outline=exports.uncompressed, file_name="C:\\day 1\\{}.jpg"),
    "Roboflow": exports.roboflow,
    "YOLO": yolo,
    "YOLO with a list of names": partial(yolo, names="names: [hub]", number=0),
    "YOLO with no names": partial(yolo, names=None, number=0),
    "LabelMe": labelme,
    "0 and 1": partial(masks, draw=exports.grey(1)),
    "0 and 255": partial(masks, draw=exports.grey(255), subfolder="images", ending="_mask"),
    "one bit": partial(masks, draw=lambda mask: Image.fromarray(mask > 0)),
    "white in RGBA": partial(masks, draw=lambda mask: exports.grey(255)(mask).convert("RGBA")),
    "smoothed": partial(masks, draw=exports.smoothed),
    "numbers": partial(
        masks, draw=exports.grey(2), label_map=("_classes.csv", "Pixel Value, Class\n2\thub,")
    ),
    "palette": partial(masks, draw=exports.palette, label_map=("class_names.txt", "_background_\nhub\n")),
    "palette by colour": partial(masks, draw=exports.palette, label_map=CVAT_MAP),
    "colours": partial(masks, draw=exports.coloured, subfolder="SegmentationClass", label_map=CVAT_MAP),
    "CamVid": partial(masks, draw=exports.coloured, label_map=("label_colors.txt", "250 50 83 hub")),
}


@pytest.fixture
def source(tmp_path):
    return tmp_path / "my export"


def run_import(source, *options):
    arguments = ["import", str(source), "--out", str(source.with_name("data")), *map(str, options)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def imported(source):
    splits = [read_split(source.with_name("data") / split) for split in ("train", "val", "test")]
    return [sample for split in splits for sample in split]


def assert_true_masks(source):
    samples = imported(source)
    assert [sample.name[:8] for sample in samples] == NAMES
    for number, sample in enumerate(samples):
        np.testing.assert_array_equal(sample.read()[1], truth(number) * 255)


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_the_same_masks(source, name):
    FORMATS[name](source)
    assert "train: 6 photos, 5 with a hub" in run_import(source)
    assert_true_masks(source)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (partial(coco, outline=lambda _: []), "with a box or a line, and training needs outlines"),
        (partial(yolo, line="1 0.5 0.5 0.2 0.2"), "with a box or a line"),
        (partial(labelme, shape_type="rectangle"), "with a box or a line"),
        (partial(coco, size=(640, 480)), "is for a 640x480 photo but .* is 64x48"),
        (partial(masks, draw=lambda mask: Image.fromarray(mask[::2, ::2])), "is for a 32x24 photo"),
        (partial(coco, outline=lambda _: [[0, 0, 1e9, 0, 5, 5]]), "far outside its 64x48 photo"),
        (partial(coco, outline=lambda _: {"size": [48, 64], "counts": [5, 5]}), "do not fill its photo"),
        (partial(coco, outline=lambda _: {"size": [48, 64], "counts": "0ooo"}), "do not fill its photo"),
        (partial(coco, name="spinner"), "unknown class 'spinner'.*--class 'hub=spinner'"),
        (partial(masks, draw=exports.coloured), "unknown class '250,50,83'"),
        (partial(masks, draw=exports.grey(1), label_map=("_classes.csv", "blade,1")), "names no class"),
        (partial(yolo, number=7), "unknown class '7'"),
        (partial(yolo, line="1 10 10 40 10 40 30"), "line 1 of .* x y pairs from 0 to 1"),
        (partial(coco, file_name="other_{}.jpg"), "other_DJI_0000, which is not there"),
        (partial(coco, numbers=range(3)), "only 2 photos show a hub"),
        (lambda folder: (coco(folder), masks(folder, exports.grey(1))), "choose with --format"),
        (exports.write_photos, "holds no COCO, LabelMe, YOLO or mask labels"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(source, write, message):
    write(source)
    with pytest.raises(HubwatchError, match=message):
        run_import(source)
    assert list(source.parent.iterdir()) == [source]


def test_a_class_may_have_another_name_in_the_labels(source):
    masks(source, exports.coloured)
    run_import(source, "--class", "hub=250,50,83")
    assert_true_masks(source)


def test_one_file_with_its_photos_elsewhere_keeps_defects_and_ignores_what_it_is_told_to(source):
    content = exports.coco_of()
    content["annotations"] += [{"image_id": 2, "category_id": n, "bbox": [8, 9, 5, 4]} for n in (0, 4)]
    coco(source, content)
    file = (source / "annotations" / "instances_default.json").rename(source.with_name("labels.json"))
    run_import(file, "--images", source / "images", "--ignore", "*")
    assert_true_masks(source)
    assert read_marks(source.with_name("data") / "train") == {
        "dji_0002": [(FindingKind.PAINT_LOSS, Box(8, 9, 5, 4))]
    }


def test_a_photo_with_no_label_file_is_not_taken_for_one_with_no_hub(source):
    labelme(source)
    (source / f"{NAMES[3]}.json").unlink()
    assert "1 photos have no labels" in run_import(source)
    assert NAMES[3] not in [sample.name for sample in imported(source)]


@pytest.mark.parametrize("drawn_upright", [True, False])
def test_a_rotation_tag_is_honoured_whether_or_not_the_labelling_tool_did(source, drawn_upright):
    turn = partial(np.rot90, k=-1)
    masks(source, lambda mask: Image.fromarray(turn(mask) if drawn_upright else mask))
    for path in (source / "images").iterdir():
        (exif := Image.Exif())[0x0112] = 6
        Image.new("RGB", (WIDTH, HEIGHT)).save(path.with_suffix(".jpg"), exif=exif)
        path.unlink()
    run_import(source)
    np.testing.assert_array_equal(imported(source)[2].read()[1], turn(truth(2)) * 255)


@pytest.mark.parametrize("tool", ["Label Studio", "one that ignores the tag"])
def test_polygons_at_the_stored_size_land_on_the_hub(source, tool):
    def outline(number):
        x, y = np.transpose(exports.corners(number))
        stored = (x * HEIGHT / WIDTH, y * WIDTH / HEIGHT) if tool == "Label Studio" else (y, WIDTH - x)
        return [np.ravel(stored, "F").tolist()]

    coco(source, exports.coco_of(outline=outline, size=(HEIGHT, WIDTH)) | {"info": {"contributor": tool}})
    (exif := Image.Exif())[0x0112] = 6
    for path in source.rglob("*.JPG"):
        Image.new("RGB", (HEIGHT, WIDTH)).save(path, exif=exif)
    run_import(source)
    assert_true_masks(source)


def test_a_users_defect_names_are_mapped_onto_ours(source):
    content = exports.coco_of()
    content["categories"] += [{"id": 5, "name": "Rust spot"}, {"id": 6, "name": "Öl"}]
    content["annotations"] += [{"image_id": 2, "category_id": n, "bbox": [n, 9, 5, 4]} for n in (4, 5, 6)]
    coco(source, content)
    with pytest.raises(HubwatchError, match="--defect 'stain=Rust spot'"):
        run_import(source)
    with pytest.raises(HubwatchError, match="the kinds are crack, corrosion"):
        run_import(source, "--defect", "rust spot=corrosion")
    run_import(source, "--defect", "Corrosion=rust_spot", "--defect", "stain=o\N{COMBINING DIAERESIS}l")
    marks = read_marks(source.with_name("data") / "train")["dji_0002"]
    assert [(kind.value, box.x) for kind, box in marks] == [("paint_loss", 4), ("corrosion", 5), ("stain", 6)]


def test_flights_with_the_same_file_names_keep_their_own_labels(source):
    labelme(source / "monday")
    labelme(source / "tuesday")
    emptied = json.loads((source / "monday" / f"{NAMES[0]}.json").read_text("utf-8-sig"))
    (source / "monday" / f"{NAMES[1]}.json").write_text(json.dumps(emptied))
    run_import(source)
    samples = imported(source)
    assert [sample.site for sample in samples] == ["monday"] * COUNT + ["tuesday"] * COUNT
    assert [samples[n].mask().any() for n in (1, COUNT + 1)] == [False, True]


def test_further_classes_are_kept_beside_the_followed_one(source):
    masks(source, lambda mask: Image.fromarray(np.where(mask, 2, np.eye(HEIGHT, WIDTH)).astype(np.uint8)))
    run_import(source, "--class", "Tower=2", "--class", "blade=1")
    sample = imported(source)[1]
    assert read_classes(source.with_name("data")) == ("background", "tower", "blade")
    np.testing.assert_array_equal(sample.mask(), truth(1) * 255)
    np.testing.assert_array_equal(sample.parts(), np.where(truth(1), 1, 2 * np.eye(HEIGHT, WIDTH)))


def test_an_earlier_data_set_is_not_overwritten(source):
    coco(source)
    run_import(source)
    with pytest.raises(HubwatchError, match="not empty"):
        run_import(source)
