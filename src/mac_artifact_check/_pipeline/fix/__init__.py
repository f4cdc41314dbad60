"""The `fix` command: check, apply the faults' edits, and repeat until nothing changes."""
