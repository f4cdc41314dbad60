"""Bytes to facts about one Mach-O file."""
