import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.made_up.cards import HEIGHT, NOON, WIDTH, card, flying, found, hear, look, photo
from benchmarks.made_up.messages import finding, mask, preview
from edge.imaging.box import Box
from edge.logbook.book import Logbook
from edge.logbook.storing.picture_files import decoded
from edge.report.tiles import tiles
from edge.report.views import marked_views
from edge.vision.inspection.evidence import evidence_region

RED = 0, 0, 255


def red_shares(jpeg):
    pixels = decoded(jpeg)
    box = cv2.boundingRect(cv2.inRange(pixels, (0, 0, 150), (120, 120, 255)))
    return np.divide(box, pixels.shape[1::-1] * 2)


def painted(folder, *boxes):
    """A card with a red mark in each photo."""
    photos = []
    for index, box in enumerate(boxes):
        entry, (line,) = photo(f"{index}.jpg", None, replace(found(), box=box, evidence=f"mark-{index}.jpg"))
        photos.append((entry, [replace(line, view=f"view-{index}.jpg")]))
    card(folder, photos)
    for index, box in enumerate(boxes):
        pixels = np.full((HEIGHT, WIDTH, 3), 200, np.uint8)
        pixels[box.slices] = RED
        evidence = pixels[evidence_region(box, Box(0, 0, WIDTH, HEIGHT)).slices]
        scale = min(1, 640 / max(evidence.shape))
        cv2.imwrite(str(folder / f"mark-{index}.jpg"), cv2.resize(evidence, None, fx=scale, fy=scale))
        cv2.imwrite(str(folder / f"view-{index}.jpg"), cv2.resize(pixels, (1280, 960)))
    return folder


def views_of(logbook):
    (inspection,) = logbook.inspections()
    return marked_views(logbook, inspection, logbook.defects(inspection.id), 12, 640, 90, outlines=True)


@pytest.mark.parametrize("box", [Box(900, 600, 40, 20), Box(0, 5, 30, 90), Box(1500, 1300, 500, 200)])
def test_the_box_and_the_marker_are_on_the_mark(tmp_path, box):
    with Logbook.of([painted(tmp_path, box)]) as logbook:
        (defect,) = logbook.defects(logbook.inspections()[0].id)
        (tile,), (view,) = tiles(logbook, [defect.best], 256, 90), views_of(logbook)
    assert red_shares(tile.jpeg) == pytest.approx(tile.mark, abs=0.015)
    x, y, width, height = red_shares(view.jpeg) * (view.region[2:] * 2)
    assert (view.region.x + x + width / 2, view.region.y + y + height / 2) == pytest.approx(box.centre, abs=6)
    assert '<circle cx="{:.1f}" cy="{:.1f}"'.format(*box.centre) in view.markers


def test_views_are_added_until_every_defect_has_a_marker(tmp_path):
    with Logbook.of([painted(tmp_path, Box(650, 350, 40, 20), Box(1200, 900, 20, 90))]) as logbook:
        assert [view.markers.count('class="marker"') for view in views_of(logbook)] == [1, 1]


def test_a_live_finding_is_marked_on_the_best_preview_of_that_moment():
    seen = look(None, track_id=1, hub_box=Box(0, 0, 30, 30))
    with Logbook() as logbook:
        logbook.start_inspection("T1", NOON)
        previews = [preview(mask("a", 4.9, ("too_small",), 20)), preview(mask("a", 7))]
        hear(logbook, [*flying("a", 0, 9), *previews, finding("a", 1, 5, look=seen)])
        (view,) = views_of(logbook)
    assert view.is_rough
    assert '<circle cx="5.0" cy="8.0"' in view.markers
