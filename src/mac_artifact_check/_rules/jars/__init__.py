"""The faults that come from following a jar's loader."""
