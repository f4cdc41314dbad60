"""Models of other libraries: helpers that are often not given, and loaders too big to follow."""
