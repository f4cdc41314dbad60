"""Typed edits, turned into shell lines or applied to an artifact."""
