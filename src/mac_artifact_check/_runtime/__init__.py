"""A package to what really happened when it was installed and loaded on this machine."""
