"""The report as a spreadsheet, in which text stays text: "007" keeps its zeros, and no note is a formula."""

from __future__ import annotations

import io
from collections.abc import Iterable
from datetime import datetime

import xlsxwriter

from edge.logbook.entries import Defect
from edge.logbook.wording import STATUS_WORDS, in_words
from edge.report.contents import Chapter, Report

AUTHOR = "hubwatch"
WIDEST_COLUMN = 60
Cells = dict[str, str | float | datetime | None]


def as_xlsx(report: Report) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        book.set_properties({"title": "Hub inspection report", "author": AUTHOR})
        heading = {in_words(name): text for name, text in vars(report.heading).items() if text}
        current = set(report.current)
        chapters = [(one, _when(one, one in current)) for one in report.chapters]
        _add_sheet(book, "Turbines", (when | _turbine(one) | heading for one, when in chapters))
        _add_sheet(
            book,
            "Defects",
            (when | row | {"Doubt": one.doubt} for one, when in chapters for row in _defects(one)),
        )
        _add_sheet(book, "Not read", ({"File": one.path, "Reason": one.reason} for one in report.problems))
    return file.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, name: str, cells: Iterable[Cells]) -> None:
    if not (rows := list(cells)):
        return
    sheet, as_text = book.add_worksheet(name), book.add_format({"num_format": "@"})
    sheet.write_row(0, 0, rows[0], book.add_format({"bold": True}))
    for column, title in enumerate(rows[0]):
        values = [row[title] for row in rows]
        sheet.set_column(
            column, column, min(WIDEST_COLUMN, 4 + max(len(str(one)) for one in [title, *values]))
        )
        for line, value in enumerate(values, 1):
            if isinstance(value, str):
                sheet.write_string(line, column, value, as_text)
            else:
                sheet.write(line, column, value)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.autofilter(0, 0, len(rows), len(rows[0]) - 1)
    sheet.freeze_panes(1, 1)
    sheet.repeat_rows(0)


def _when(chapter: Chapter, is_latest: bool) -> Cells:
    return {
        "Turbine": chapter.turbine.name,
        "Inspected": _local(chapter.utc_s),
        "Latest": "Yes" if is_latest else "No",
    }


def _turbine(chapter: Chapter) -> Cells:
    inspection, position = chapter.inspection, chapter.position
    return {
        "Result": STATUS_WORDS[chapter.status],
        "Why": " ".join(chapter.caveats) or None,
        "Signed off": "Yes" if inspection and inspection.checked_by_inspector else "No",
        "Worst grade": chapter.worst_grade or None,
        "Confirmed": inspection.confirmed if inspection else None,
        "To review": inspection.unreviewed if inspection else None,
        "Earlier, not checked": chapter.earlier_open,
        "Sides seen": ", ".join(inspection.sides_seen) if inspection else None,
        "Smallest visible defect (mm)": inspection.smallest_defect_mm if inspection else None,
        "Latitude": position.latitude if position else None,
        "Longitude": position.longitude if position else None,
    }


def _defects(chapter: Chapter) -> list[Cells]:
    found = [_defect(one, one.change) for one in chapter.defects]
    return found + [_defect(one.defect, one.state) for one in chapter.unseen]


def _defect(defect: Defect, change: str | None) -> Cells:
    is_suggested = defect.change_suggested and change == defect.change
    return {
        "Ref": defect.ref + " (provisional)" * defect.ref_is_provisional,
        "Kind": in_words(defect.kind),
        "State": in_words(defect.state),
        "Grade": defect.grade,
        "Graded by": "Inspector" if defect.severity else "Suggestion",
        "Action": defect.recommended_action if defect.is_open else None,
        "Size (mm)": defect.size_mm,
        "Size (% of hub)": defect.size_share and round(100 * defect.size_share, 1),
        "Change": in_words(change) + " (suggested)" * is_suggested if change else None,
        "Verdict": in_words(defect.verdict),
        "Component": in_words(defect.component),
        "Place": defect.place_words,
        "Note": defect.note or None,
        "Last seen": _local(defect.utc_s),
        "Score": None if defect.best.drawn_by else round(defect.score, 2),
        "Sightings": len(defect.sightings),
        "Best picture": defect.best.source,
    }


def _local(utc_s: float | None) -> datetime | None:
    return datetime.fromtimestamp(round(utc_s)) if utc_s else None
