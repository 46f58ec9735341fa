"""The feed's terms in a pilot's words, for the page and the report alike."""

from edge.vision.wording import FLAG_WORDS

STATUS_WORDS = {
    "findings_confirmed": "Findings confirmed",
    "findings_to_review": "Findings to review",
    "findings_missing": "Findings not delivered",
    "could_not_inspect": "Could not inspect",
    "partly_inspected": "Only partly inspected",
    "not_flown": "Not flown",
    "not_signed_off": "Nothing flagged, not yet checked",
    "nothing_found": "Inspected, nothing found",
}
"""The results as the page and the report show them, worst first."""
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
