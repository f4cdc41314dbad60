"""The faults of a release as a whole, by itself or against a baseline."""
