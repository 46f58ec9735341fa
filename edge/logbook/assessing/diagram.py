"""The hub from its left, front and right as SVG: the sides seen, and a numbered marker at each defect.

It is styled by attributes alone, so it needs no style sheet and passes a strict content security policy.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from edge.logbook.entries import Defect, HubSide, SideCoverage
from edge.logbook.matching.surface import BLADE_STEP
from edge.vision.geometry import NOSE_FORWARD, Place
from edge.vision.sides import SIDES

Point = tuple[float, float]

WIDTH, HEIGHT = 420, 216
RADIUS = 40
MIDDLE_Y = 98
CENTRE_X: dict[HubSide, int] = {"left": 58, "front": 210, "right": 362}
NOSE_POINTS: dict[HubSide, int] = {"left": 1, "right": -1}
BACK, ROOT_RADIUS, ROOT_END = -0.85, 0.45, 1.55
"""In hub radii, as places are."""
NEAR_NOSE = 0.9
MARKER_RADIUS = 9
CLEAR_STEPS = 0.75
"""A number this far from a dot, in steps of the numbers' grid, leaves the dot in sight."""
INK, LINE = "#0a0f14", "#55606b"
STATES = {
    "seen": ("#b5d9f5", "✓ seen"),
    "ticked": ("#b5d9f5", "✓ ticked"),
    "too_coarse": ("#ffe58a", "too coarse"),
    "partly_seen": ("#ffe58a", "partly seen"),
    "not_seen": ("#fff", "not seen"),
}
"""Blue rather than green, since a side that was seen need not be sound."""
UNKNOWN = "#fff", "unknown"
MARKER_COLOURS = {"confirmed": ("#b80000", "#fff"), "unreviewed": ("#ffd21f", INK)}


def hub_diagram(
    coverage: Sequence[SideCoverage],
    rotor_angle: float | None = None,
    defects: Sequence[Defect] = (),
    can_tick: bool = False,
) -> str:
    """Defects that are dismissed, or have no place, get no marker.

    With `can_tick` there are looks from sides that nobody has named, so no side is called "not seen".
    """
    states: dict[str, tuple[str, str]] = dict.fromkeys(SIDES, STATES["not_seen"])
    states |= {side.side: STATES[side.state] for side in coverage}
    states |= {side.side: UNKNOWN for side in coverage if can_tick and side.state == "not_seen"}
    blades = [math.radians((rotor_angle or 0) + BLADE_STEP * blade) for blade in range(3)]
    root_style = f'fill="#eef1f3" stroke="{LINE}"' + (' stroke-dasharray="3 3"' * (rotor_angle is None))
    parts = [_front(states["front"][0], blades, root_style)]
    parts += [_side(side, states[side][0], blades, root_style) for side in NOSE_POINTS]
    parts += [_label(x, 182, side, states[side][1]) for side, x in CENTRE_X.items()]
    for side, y in ("top", 2), ("underside", HEIGHT - 22):
        fill, words = states[side]
        parts.append(f'<rect x="120" y="{y}" width="180" height="20" rx="10" fill="{fill}" stroke="{LINE}"/>')
        parts.append(_label(WIDTH // 2, y + 15, side, words))
    points = [(defect, _point(defect.place, defect.part)) for defect in defects if defect.place]
    parts.append(markers(points, MARKER_RADIUS, (0, 22, WIDTH, 170)))
    summary = ", ".join(f"{side} {words.removeprefix('✓ ')}" for side, (_, words) in states.items())
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="diagram" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" '
        f'aria-label="The hub: {summary}" font-size="13" text-anchor="middle">{"".join(parts)}</svg>'
    )


def markers(
    points: Sequence[tuple[Defect, Point]], radius: float, bounds: tuple[float, float, float, float]
) -> str:
    """A dot at each point, and the defect's number beside it, clear of the others and within the bounds."""
    shown = [(defect, point) for defect, point in points if defect.verdict in MARKER_COLOURS]
    left, top, right, bottom = bounds
    step = 2.1 * radius
    xs, ys = (
        step * np.arange(math.ceil((low + radius) / step), math.floor((high - radius) / step) + 1)
        for low, high in ((left, right), (top, bottom))
    )
    cells = (xs[:, None] + 1j * ys).ravel()
    for _, point in shown:
        cells = cells[abs(cells - complex(*point)) >= CLEAR_STEPS * step]
    lines, discs = [], []
    for defect, (x, y) in shown:
        at_x, at_y = x, y
        if cells.size:
            nearest = abs(cells - complex(x, y)).argmin()
            at_x, at_y, cells = cells[nearest].real, cells[nearest].imag, np.delete(cells, nearest)
        fill, ink = MARKER_COLOURS[defect.verdict]
        lines.append(
            f'<path d="M{x:.1f} {y:.1f}L{at_x:.1f} {at_y:.1f}"/>'
            f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius / 4:.1f}" fill="{fill}"/>'
        )
        size = radius * (1.3 if defect.number < 100 else 0.95)
        discs.append(
            f'<g class="marker" data-number="{defect.number}">'
            f'<circle cx="{at_x:.1f}" cy="{at_y:.1f}" r="{radius:.1f}" fill="{fill}"/>'
            f'<text x="{at_x:.1f}" y="{at_y + 0.36 * size:.1f}" font-size="{size:.1f}" fill="{ink}" '
            f'stroke="none">{defect.number}</text></g>'
        )
    style = f'stroke="{INK}" stroke-width="{radius / 9:.2f}" font-weight="700" text-anchor="middle"'
    return f"<g {style}>{''.join(lines + discs)}</g>" if shown else ""


def _point(place: Place, part: str) -> Point:
    """In the view that shows it best. Only the front tells one blade from another."""
    across = math.hypot(place.right, place.up)
    forward = min(NOSE_FORWARD, max(BACK, place.forward))
    # Makes differ in shape, so a place is drawn onto the outline of this one.
    reach = ROOT_END if part == "root" else math.sqrt(1 - (max(0.0, forward) / NOSE_FORWARD) ** 2)
    if part == "root" or forward > NEAR_NOSE:
        scale = RADIUS * min(1.0, max(reach, 0.9) / (across or 1))
        return CENTRE_X["front"] + scale * place.right, MIDDLE_Y - scale * place.up
    side: HubSide = "left" if place.right < 0 else "right"
    return (
        CENTRE_X[side] + NOSE_POINTS[side] * RADIUS * forward,
        MIDDLE_Y - 0.95 * RADIUS * reach * place.up / (across or 1),
    )


def _front(fill: str, blades: Sequence[float], root_style: str) -> str:
    half, end = ROOT_RADIUS * RADIUS, ROOT_END * RADIUS
    roots = "".join(
        f'<path d="M{-half:g} 0V{-end:g}H{half:g}V0" transform="rotate({math.degrees(blade):.0f})"/>'
        for blade in blades
    )
    return (
        f'<g transform="translate({CENTRE_X["front"]} {MIDDLE_Y})"><g {root_style}>{roots}</g>'
        f'<circle r="{RADIUS}" fill="{fill}" stroke="{INK}" stroke-width="1.5"/>'
        f'<path d="M-4 0H4M0 -4V4" stroke="{LINE}"/></g>'
    )


def _side(side: HubSide, fill: str, blades: Sequence[float], root_style: str) -> str:
    """Drawn with the nose to the right, and mirrored for the right side."""
    half, back, nose = ROOT_RADIUS * RADIUS, BACK * RADIUS, NOSE_FORWARD * RADIUS
    behind, seams = "", ""
    for blade in blades:
        up, towards = math.cos(blade), -NOSE_POINTS[side] * math.sin(blade)
        behind += f"M{-half:g} 0V{-up * ROOT_END * RADIUS:.0f}H{half:g}V0"
        if towards > 0.2:
            seams += f'<ellipse cy="{-0.85 * up * RADIUS:.0f}" rx="{half:g}" ry="{half * towards:.0f}"/>'
    return (
        f'<g transform="translate({CENTRE_X[side]} {MIDDLE_Y}) scale({NOSE_POINTS[side]} 1)">'
        f'<path d="{behind}M{back - 22:g} -34h22v68h-22" {root_style}/>'
        f'<path d="M0 {-RADIUS}A{nose:g} {RADIUS} 0 0 1 0 {RADIUS}H{back:g}V{-RADIUS}Z" fill="{fill}" '
        f'stroke="{INK}" stroke-width="1.5"/><g {root_style}>{seams}</g></g>'
    )


def _label(x: int, y: int, side: str, words: str) -> str:
    name = f'<tspan font-weight="700">{side.capitalize()}</tspan>'
    return f'<text x="{x}" y="{y}" fill="{INK}" data-side="{side}">{name} {words}</text>'
