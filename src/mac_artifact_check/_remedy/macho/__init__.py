"""Edits and signs Mach-O files. Code and data are never changed or moved."""
