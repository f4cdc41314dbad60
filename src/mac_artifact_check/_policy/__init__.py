"""Faults to findings: the one place that grades, groups and fingerprints them."""
