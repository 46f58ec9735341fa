"""What an inspection comes to: its coverage, its defects as reviewed, and its result."""
