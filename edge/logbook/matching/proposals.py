"""All that the rest of the logbook calls. A group is the sightings of one defect in one inspection."""

from edge.logbook.matching.clustering import merged
from edge.logbook.matching.comparing import Comparer
from edge.logbook.matching.comparison import Comparison, EarlierInspection, View
from edge.logbook.matching.inspected import InspectionEvidence
from edge.logbook.matching.lookalikes import Entry, LookAlikes, signature
from edge.logbook.matching.scoring import Score, scores

__all__ = [
    "Comparer",
    "Comparison",
    "EarlierInspection",
    "Entry",
    "InspectionEvidence",
    "LookAlikes",
    "Score",
    "View",
    "merged",
    "scores",
    "signature",
]
