"""A file to a `Package`."""
