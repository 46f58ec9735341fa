"""Puts stretches in order, and gathers one turbine's into inspections: one for each job."""

from __future__ import annotations

import math
from collections.abc import Sequence

from edge.logbook.locating.assignments import Assignment
from edge.logbook.locating.farm import natural_order

SAME_JOB_S = 7 * 86_400
"""From an inspection's first picture."""


def in_order(assignments: Sequence[Assignment]) -> list[Assignment]:
    """By time. What has no date comes after all that was given before it."""
    latest_s = 0.0
    for one in sorted(assignments, key=lambda one: (one.stretch.given, one.stretch.utc_s is None)):
        one.time_s = one.stretch.utc_s or latest_s
        if one.stretch.kind != "naming":
            latest_s = max(latest_s, one.time_s)

    def order(one: Assignment) -> tuple[float, int, list[tuple[int, str]], str, float]:
        stretch = one.stretch
        path = natural_order(f"{stretch.folder}/{stretch.name}")
        return one.time_s, 0 if stretch.utc_s else stretch.given, path, stretch.subject, stretch.from_s

    return sorted(assignments, key=order)


def times_beside(assignments: Sequence[Assignment]) -> dict[str, float]:
    """For each flight with no date, the time of the flight before it in its aircraft's record, or after."""
    flights = sorted(
        (one.stretch for one in assignments if one.stretch.kind == "flight"), key=lambda one: one.given
    )
    times_s: dict[str, float] = {}
    for order in reversed(flights), flights:
        last_s: dict[str, float] = {}
        for flight in order:
            if flight.utc_s:
                last_s[flight.name] = flight.utc_s
            elif flight.name in last_s:
                times_s[flight.subject] = last_s[flight.name]
    return times_s


def gather_jobs(group: Sequence[Assignment], beside_s: dict[str, float]) -> None:
    """The group is in order. What has no date joins the rest of its naming or its results folder."""
    times_s = {
        one: time_s for one in group if (time_s := one.stretch.utc_s or beside_s.get(one.stretch.subject))
    }
    inspection: list[Assignment] = []
    started_s, splits = -math.inf, {""}
    hosts: dict[str, list[Assignment]] = {}
    for one in sorted(times_s, key=times_s.__getitem__):
        if times_s[one] - started_s > SAME_JOB_S or one.split not in splits:
            inspection, started_s = [], times_s[one]
        splits.add(one.split)
        one.inspection = hosts[(one.stretch.naming or one.stretch.folder) + one.split] = inspection
    for one in group:
        if one not in times_s:
            own = hosts.setdefault(one.stretch.folder + one.split, [])
            one.inspection = hosts.get((one.stretch.naming or one.stretch.folder) + one.split, own)
