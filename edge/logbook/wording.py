"""The feed's terms in a pilot's words, for the page and the report alike."""

from edge.vision.finding import ViewFlag

FLAG_WORDS: dict[str, tuple[str, str]] = {
    ViewFlag.THERMAL: ("Thermal picture", "Switch to the zoom or wide camera"),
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
"""What is wrong, and what to do about it."""
RESULT_WORDS = {
    "findings_confirmed": "Findings confirmed",
    "findings_to_review": "Findings to review",
    "findings_missing": "Findings not delivered",
    "could_not_inspect": "Could not inspect",
    "partly_inspected": "Only partly inspected",
    "not_flown": "Not flown",
    "nothing_found": "Inspected, nothing found",
}
"""Worst first."""
GRADE_WORDS = {
    1: ("Cosmetic", "No action is needed."),
    2: ("Minor", "Watch it, and repair it along with other work."),
    3: ("Moderate", "Plan a repair."),
    4: ("Serious", "Repair it soon, and watch it until then."),
    5: ("Critical", "Act at once, and consider stopping the turbine."),
}
"""Its name, and what is usually done."""
SCORE_WORDS = (
    "The score estimates the chance that a finding is a real defect. "
    "It says nothing of how serious the defect is."
)


def in_words(term: str) -> str:
    """Also serves for terms that a later release adds."""
    return FLAG_WORDS[term][0] if term in FLAG_WORDS else term.replace("_", " ").capitalize()


def remedy(flag: str) -> str:
    return FLAG_WORDS.get(flag, ("", ""))[1]
