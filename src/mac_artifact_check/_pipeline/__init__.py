"""Specs to a `Report`."""
