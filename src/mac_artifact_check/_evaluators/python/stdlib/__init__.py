"""Models of the parts of the standard library that loaders use."""
