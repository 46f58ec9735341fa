"""The grade that is suggested for a defect which no inspector has graded."""

from edge.logbook.matching.group import GRAVE_KINDS

BASE_GRADES = {"broken_shell": 5, "crack": 3, "missing_bolt": 3, "stain": 1}
LARGE_MM = 300
LARGE_SHARE = 0.1


def base_grade(kind: str) -> int:
    return BASE_GRADES.get(kind, 2)


def gravity(kind: str) -> tuple[int, bool]:
    return base_grade(kind), kind in GRAVE_KINDS


def suggested_grade(kind: str, part: str, size_mm: float | None, share: float | None) -> int:
    """By kind, one more if it is large, and one more for a crack at a blade's root."""
    is_large = size_mm >= LARGE_MM if size_mm else (share or 0) >= LARGE_SHARE
    return min(5, base_grade(kind) + is_large + (kind == "crack" and part == "root"))
