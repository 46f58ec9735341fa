import io
import math
from unicodedata import normalize

from pypdf import PdfReader

from benchmarks.made_up.cards import NOON, aimed, card, found, photo, spot
from edge.report import html
from edge.report.writing import write_report


def test_every_page_has_its_headings_its_turbine_and_its_pictures(tmp_path, page, monkeypatch):
    # As in the largest reports, whose pictures load late.
    monkeypatch.setattr(html, "DETAIL_UP_TO", {math.inf: html.DETAIL_UP_TO[math.inf]})
    marks = [found(at=(620 + 80 * index, 320 + 80 * index), pattern=index) for index in range(9)]
    card(tmp_path / "in", [photo("a.jpg", 0, *marks, pose=aimed(spot(0), utc_s=NOON))])
    rows = [f"WTG {index},{spot(500 * index).latitude},{spot(500 * index).longitude}" for index in range(50)]
    (tmp_path / "farm.csv").write_text("\n".join(["name,latitude,longitude", *rows]))
    write_report([tmp_path / "in"], tmp_path / "r.html", farm_list=tmp_path / "farm.csv")
    page.goto((tmp_path / "r.html").as_uri())
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    texts = ["".join(normalize("NFKC", one.extract_text()).split()) for one in pages]
    for body, head in ("Notflown", "Worstgrade"), ("sighting", "WTG0"):
        own = [text for text in texts if body in text]
        assert len(own) > 1
        assert all(head in text for text in own)
    own = [text for text in texts if "Page1-" in text]
    assert any("WTG0" in text and "1-1" in text for text in texts if "Worstgrade" in text)
    assert [f"Page1-{number}" in text for number, text in enumerate(own, 1)] == [True] * len(own) and own[1:]
    assert all(f"{number}of{len(texts)}" in text for number, text in enumerate(texts, 1))
    assert sum(len(one.images) for one in pages) == len(marks) + 1
