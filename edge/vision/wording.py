"""Inspection's terms in a pilot's words, for the controller, the page and the report alike."""

from edge.vision.finding import FindingKind, ViewFlag

FLAG_WORDS: dict[str, tuple[str, str]] = {
    ViewFlag.THERMAL: ("Thermal picture", "Switch to the zoom camera"),
    ViewFlag.NO_HUB: ("No hub in view", "Point the camera at the hub"),
    ViewFlag.TOO_SMALL: ("Hub too small", "Move closer or zoom in"),
    ViewFlag.CUT_OFF: ("Hub cut off", "Centre it or zoom out"),
    ViewFlag.BLURRED: ("Picture blurred", "Hold still and refocus"),
    ViewFlag.OVEREXPOSED: ("Too bright", "Lower the exposure"),
    ViewFlag.UNDEREXPOSED: ("Too dark", "Raise the exposure"),
    ViewFlag.HAZY: ("Hazy", "Fly closer, or with the sun behind you"),
    ViewFlag.NOISY: ("Grainy", "Lower the ISO, or wait for more light"),
    ViewFlag.COMPRESSED: ("Too compressed", "Use the original picture, or a higher bit rate"),
    ViewFlag.UNSTEADY: ("Hub only glimpsed", "Hold it in view"),
}
"""What is wrong, and what to do about it. What must be mended first comes first."""
KINDS_WORST_FIRST = (
    FindingKind.BROKEN_SHELL,
    FindingKind.CRACK,
    FindingKind.LIGHTNING,
    FindingKind.MISSING_BOLT,
    FindingKind.CORROSION,
    FindingKind.PAINT_LOSS,
    FindingKind.STAIN,
)
