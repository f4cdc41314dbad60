"""Models of the parts of the JDK that loaders use, one file for each topic."""
