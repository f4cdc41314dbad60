"""Bytes to facts about one Java class."""
