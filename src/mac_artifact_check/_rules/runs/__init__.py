"""The faults that a real run shows."""
