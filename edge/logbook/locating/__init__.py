"""Which turbine, and which of its inspections, each picture belongs to."""
