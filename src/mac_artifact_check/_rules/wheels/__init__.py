"""Helpers for the rules that report what a wheel's own Python code misses."""
