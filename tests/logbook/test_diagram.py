import math
from itertools import combinations
from xml.etree import ElementTree

from msgspec.structs import replace

from benchmarks.made_up.cards import card, found, photo
from edge.logbook.assessing.diagram import CENTRE_X, HEIGHT, MARKER_RADIUS, MIDDLE_Y, WIDTH, hub_diagram
from edge.logbook.book import Logbook


def inspected(tmp_path, *photos):
    with Logbook.of([card(tmp_path, photos)]) as logbook:
        (inspection,) = logbook.inspections()
        return inspection, logbook.defects(inspection.id)


def discs(svg):
    return {
        int(marker.get("data-number")): (float(marker[0].get("cx")), float(marker[0].get("cy")))
        for marker in ElementTree.fromstring(svg).iterfind(".//*[@class='marker']")
    }


def test_each_side_says_in_words_whether_it_was_seen(tmp_path):
    inspection, _ = inspected(tmp_path, photo("a.jpg", 0), photo("b.jpg", 90, flags=("cut_off",)))
    labels = ElementTree.fromstring(hub_diagram(inspection.coverage)).iterfind(".//*[@data-side]")
    assert {"".join(label.itertext()) for label in labels} == {
        "Front ✓ seen",
        "Left partly seen",
        "Right not seen",
        "Top not seen",
        "Underside not seen",
    }


def test_a_marker_is_in_the_view_that_faces_its_defect(tmp_path):
    places = {"left": (0.5, -0.6, 0.7), "right": (0.0, 0.6, -0.8), "front": (1.2, 0.1, 0.7)}
    photos = [photo(f"{side}.jpg", 0, found(place)) for side, place in places.items()]
    inspection, defects = inspected(tmp_path, *photos)
    drawn = discs(hub_diagram(inspection.coverage, 0, defects))
    assert len(drawn) == 3
    for defect in defects:
        x, y = drawn[defect.number]
        assert min(CENTRE_X, key=lambda side: abs(CENTRE_X[side] - x)) + ".jpg" == defect.best.source
        assert (y < MIDDLE_Y) == (defect.place.up > 0)


def test_crowded_markers_stay_apart_and_dismissed_ones_are_left_out(tmp_path):
    inspection, (defect,) = inspected(tmp_path, photo("a.jpg", 90, found((0, -0.1, 1))))
    crowd = [replace(defect, number=number) for number in range(1, 41)]
    crowd += [replace(defect, number=41, verdict="dismissed"), replace(defect, number=42, place=None)]
    drawn = discs(hub_diagram(inspection.coverage, None, crowd))
    assert list(drawn) == list(range(1, 41))
    assert min(math.dist(*pair) for pair in combinations(drawn.values(), 2)) >= 2 * MARKER_RADIUS
    assert all(0 < x < WIDTH and 0 < y < HEIGHT for x, y in drawn.values())
