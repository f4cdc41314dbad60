"""Evaluates code for a platform, without running it, to learn which files it opens."""
