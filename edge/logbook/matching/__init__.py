"""Which sightings are one defect, and what has changed between inspections."""
