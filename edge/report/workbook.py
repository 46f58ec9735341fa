"""The report as a spreadsheet, in which text stays text: "007" keeps its zeros, and no note is a formula."""

from __future__ import annotations

import io
from collections.abc import Iterable
from datetime import datetime

import xlsxwriter

from edge.logbook.entries import Defect
from edge.logbook.wording import RESULT_WORDS, in_words
from edge.report.contents import Chapter, Report, grade

AUTHOR = "hubwatch"
WIDEST_COLUMN = 60
Cells = dict[str, str | float | datetime | None]


def as_xlsx(report: Report) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        book.set_properties({"title": "Hub inspection report", "author": AUTHOR})
        heading = {in_words(name): text for name, text in vars(report.heading).items() if text}
        _add_sheet(book, "Turbines", (_turbine(chapter, report) | heading for chapter in report.chapters))
        _add_sheet(book, "Defects", (row for chapter in report.chapters for row in _defects(chapter, report)))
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


def _when(chapter: Chapter, report: Report) -> Cells:
    return {
        "Turbine": chapter.turbine.name,
        "Inspected": datetime.fromtimestamp(round(chapter.utc_s)) if chapter.utc_s else None,
        "Latest": "No" if chapter in report.superseded else "Yes",
    }


def _turbine(chapter: Chapter, report: Report) -> Cells:
    inspection, position = chapter.inspection, chapter.position
    return _when(chapter, report) | {
        "Result": RESULT_WORDS[chapter.result],
        "Why": " ".join([*chapter.reasons, *(inspection.doubts if inspection else ())]) or None,
        "Confirmed": inspection.confirmed if inspection else None,
        "To review": inspection.unreviewed if inspection else None,
        "Earlier, not checked": len(chapter.not_checked),
        "Sides seen": ", ".join(inspection.sides_seen) if inspection else None,
        "Smallest visible defect (mm)": inspection.smallest_defect_mm if inspection else None,
        "Latitude": position.latitude if position else None,
        "Longitude": position.longitude if position else None,
    }


def _defects(chapter: Chapter, report: Report) -> list[Cells]:
    when = _when(chapter, report)
    return [when | _defect(defect, defect.number, defect.change) for defect in chapter.defects] + [
        when | _defect(defect, None, state) for state, _, defect in chapter.absences
    ]


def _defect(defect: Defect, number: int | None, change: str | None) -> Cells:
    return {
        "Defect": number,
        "Kind": in_words(defect.kind),
        "Change": in_words(change) if change else None,
        "Grade": grade(defect),
        "Graded by": "Inspector" if defect.severity else "Suggestion",
        "Verdict": in_words(defect.verdict),
        "Size (mm)": defect.size_mm,
        "Place": defect.place_words,
        "Note": defect.note or None,
        "Score": None if defect.best.drawn_by else defect.best.score,
        "Sightings": len(defect.sightings),
        "Best picture": defect.best.source,
    }
