"""The trials behind docs/findings.md. Each runs the code that flies, through predicted masks."""
