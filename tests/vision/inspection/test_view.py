import cv2
import numpy as np
import pytest

from benchmarks.spoiling import jpeg, noise
from edge.imaging.box import Box
from edge.imaging.frame import Frame
from edge.imaging.picture import PackedPicture
from edge.video.photo import read_photo
from edge.vision.finding import ViewFlag
from edge.vision.inspection.thermal import is_thermal
from edge.vision.inspection.view import MOST_ALLOWANCE, SMALLEST_HUB_PX, ViewMeter, score_allowance
from edge.vision.mask import HubMask
from tests.vision.inspection.hubs import blurred, drawn_hub


def first_view(picture, hub):
    return ViewMeter().step(Frame(0, picture, 0), hub, 0)


def test_a_good_view_has_no_flags_and_names_its_smallest_defect():
    picture, hub = drawn_hub(120)
    sharp, soft = first_view(picture, hub), first_view(blurred(picture, 1.6), hub)
    assert sharp.flags == soft.flags == ()
    assert 0 < sharp.smallest_defect_px < soft.smallest_defect_px


@pytest.mark.parametrize(
    ("drawing", "flag"),
    [
        ({"side": 60}, ViewFlag.TOO_SMALL),
        ({"paint": (255, 255, 255)}, ViewFlag.OVEREXPOSED),
        ({"paint": (16, 16, 16), "sky": (5, 3, 0)}, ViewFlag.UNDEREXPOSED),
        ({"sky": (40, 40, 40)}, ViewFlag.THERMAL),
    ],
)
def test_a_bad_view_cannot_be_inspected(drawing, flag):
    view = first_view(*drawn_hub(**drawing))
    assert view.flags == (flag,)
    assert view.smallest_defect_px is None


def test_a_hub_that_is_cut_off_is_flagged_and_still_inspected():
    view = first_view(*drawn_hub(centre=(60, 180)))
    assert view.flags == (ViewFlag.CUT_OFF,)
    assert view.smallest_defect_px is not None


@pytest.mark.parametrize("degrees", [0, 25, 45, 90, 150])
def test_motion_in_any_direction_is_blur(degrees):
    picture, hub = drawn_hub()
    streak = np.zeros((21, 21), np.float32)
    streak[10] = 1
    streak = cv2.warpAffine(streak, cv2.getRotationMatrix2D((10, 10), degrees, 1), (21, 21))
    moved = PackedPicture(cv2.filter2D(picture.pixels, -1, streak / streak.sum()))
    assert first_view(moved, hub).flags == (ViewFlag.BLURRED,)


@pytest.mark.parametrize(
    "box", [Box(0, 0, 1, 1), Box(639, 0, 1, 360), Box(0, 358, 640, 2), Box(0, 0, 640, 360)]
)
def test_a_degenerate_mask_is_judged_like_any_other(box):
    picture, _ = drawn_hub()
    assert ViewFlag.CUT_OFF in first_view(picture, HubMask(box, np.zeros((2, 2), np.uint8), 1.0)).flags


def watch(*drawings):
    meter = ViewMeter()
    return [meter.step(Frame(n, picture, 0), hub, n / 30) for n, (picture, hub) in enumerate(drawings)]


def test_a_frame_counts_as_inspected_only_once_the_hub_has_stayed_in_view():
    picture, hub = drawn_hub()
    views = watch(*((picture, mask) for mask in [hub, *[None] * 7] * 10 + [hub] * 12))
    inspected = [number for number, view in enumerate(views) if view.smallest_defect_px]
    assert inspected == [0, 89, 90, 91] and views[8].flags == (ViewFlag.UNSTEADY,)


def test_a_hub_hovering_at_the_limit_does_not_flicker():
    small, large = drawn_hub(SMALLEST_HUB_PX - 4), drawn_hub(SMALLEST_HUB_PX + 4)
    views = watch(*([small] * 20 + [large] * 20) * 2, *[drawn_hub()] * 20)
    assert {view.flags for view in views[:80]} == {(ViewFlag.TOO_SMALL,)}
    assert views[-1].flags == ()


def test_a_restart_judges_the_next_frame_at_once():
    meter, (picture, hub) = ViewMeter(), drawn_hub()
    meter.step(Frame(0, blurred(picture, 5), 0), hub, 0)
    meter.restart()
    assert meter.step(Frame(1, picture, 0), hub, 0.03).flags == ()


@pytest.mark.parametrize("palette", [None, cv2.COLORMAP_INFERNO, cv2.COLORMAP_JET, cv2.COLORMAP_RAINBOW])
def test_thermal_palettes_are_recognised(palette):
    heat = cv2.cvtColor(drawn_hub(sky=(0, 0, 0))[0].pixels, cv2.COLOR_BGR2GRAY)
    heat = np.maximum(heat, np.linspace(10, 130, len(heat)).astype(np.uint8)[:, None])
    pixels = cv2.cvtColor(heat, cv2.COLOR_GRAY2BGR) if palette is None else cv2.applyColorMap(heat, palette)
    assert is_thermal(PackedPicture(pixels))


@pytest.mark.parametrize(
    ("paint", "sky"),
    [((225, 227, 228), (153, 150, 148)), ((30, 30, 200), (220, 110, 20)), ((90, 90, 90), (90, 90, 90))],
    ids=["white on grey", "red on deep blue", "inside a cloud"],
)
def test_plain_visible_pictures_are_not_thermal(paint, sky):
    picture, _ = drawn_hub(side=20 if paint == sky else 240, paint=paint, sky=sky)
    assert not is_thermal(picture)


def test_a_real_grey_hub_against_an_overcast_sky_is_not_thermal(shared_data):
    for name in ("dtu_0600", "dtu_0784", "dtu_0788"):
        photo = read_photo(shared_data / f"hubs/train/images/{name}.jpg")
        mask = cv2.imread(str(shared_data / f"hubs/train/masks/{name}.png"), cv2.IMREAD_GRAYSCALE)
        assert not is_thermal(PackedPicture(photo.pixels[Box(*cv2.boundingRect(mask)).slices]))


def as_thermal(pixels):
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def with_overlay(pixels):
    cv2.rectangle(pixels, (800, 350), (1200, 700), (0, 255, 0), 4)
    pixels[200:900, -120:-60] = cv2.applyColorMap(np.arange(700, dtype=np.uint8)[:, None], cv2.COLORMAP_JET)
    return cv2.putText(pixels, "MAX 41.2 C", (700, 500), cv2.FONT_HERSHEY_SIMPLEX, 2, (0, 0, 255), 5)


def with_chroma(pixels, level):
    planes = cv2.cvtColor(pixels, cv2.COLOR_BGR2YCrCb)
    planes[..., 1:] = level
    return cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)


def beside(left, right):
    return np.hstack([left, right])


SPOILED = {
    "nothing": (lambda pixels: pixels, None),
    "a smear across": (lambda pixels: cv2.blur(pixels, (25, 1)), ViewFlag.BLURRED),
    "a smear down": (lambda pixels: cv2.blur(pixels, (1, 9)), ViewFlag.BLURRED),
    "haze": (lambda pixels: cv2.convertScaleAbs(pixels, alpha=0.3, beta=120), ViewFlag.HAZY),
    "noise": (lambda pixels: noise(pixels, 35), ViewFlag.NOISY),
    "compression": (lambda pixels: jpeg(pixels, 12), ViewFlag.COMPRESSED),
    "glare": (lambda pixels: cv2.convertScaleAbs(pixels, alpha=3), ViewFlag.OVEREXPOSED),
    "thermal under an overlay": (lambda pixels: with_overlay(as_thermal(pixels)), ViewFlag.THERMAL),
    "thermal with chroma at 127": (lambda pixels: with_chroma(pixels, 127), ViewFlag.THERMAL),
    "a split screen": (lambda pixels: beside(as_thermal(pixels), pixels), ViewFlag.THERMAL),
    "a split screen in false colour": (
        lambda pixels: beside(cv2.applyColorMap(as_thermal(pixels), cv2.COLORMAP_INFERNO), pixels),
        ViewFlag.THERMAL,
    ),
    "a split screen's visible half": (lambda pixels: beside(pixels, as_thermal(pixels)), None),
}


@pytest.fixture(scope="module", params=["dtu_0724", "dtu_0982"])
def real_hub(request, shared_data):
    mask = cv2.imread(str(shared_data / f"hubs/val/masks/{request.param}.png"), cv2.IMREAD_GRAYSCALE)
    box = Box(*cv2.boundingRect(mask))
    photo = read_photo(shared_data / f"hubs/val/images/{request.param}.jpg")
    return photo.pixels, HubMask(box, mask[box.slices], 1.0)


@pytest.mark.parametrize("name", SPOILED)
def test_a_real_hub_is_flagged_for_what_spoils_it(real_hub, name):
    spoil, flag = SPOILED[name]
    view = first_view(PackedPicture(spoil(real_hub[0])), real_hub[1])
    assert (flag in view.flags, view.smallest_defect_px is None) == (bool(flag), bool(flag)), view


def test_a_picture_too_dark_to_show_any_hub_says_so():
    picture, _ = drawn_hub()
    assert first_view(PackedPicture(picture.pixels // 14), None).flags == (
        ViewFlag.UNDEREXPOSED,
        ViewFlag.NO_HUB,
    )


@pytest.mark.parametrize(("quantiser", "flags"), [(None, ()), (30, ()), (40, (ViewFlag.COMPRESSED,))])
def test_starved_video_is_searched_but_clears_nothing_however_clean_it_looks(quantiser, flags):
    picture, hub = drawn_hub()
    view = ViewMeter().step(Frame(0, picture, 0, quantiser=quantiser), hub, 0)
    assert view.flags == flags and view.quality
    assert (view.smallest_defect_px is None) == bool(flags)


def test_marks_get_an_allowance_only_as_the_view_nears_its_limits():
    picture, hub = drawn_hub()
    views = [first_view(each, hub) for each in (picture, blurred(picture, 1.7))]
    sharp, soft = (score_allowance(picture.box, hub, view.quality) for view in views)
    assert views[1].flags == () and 0 == sharp < soft < MOST_ALLOWANCE
