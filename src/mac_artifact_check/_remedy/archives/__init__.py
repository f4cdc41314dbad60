"""Writes an archive again with some members changed, and all else as it was."""
