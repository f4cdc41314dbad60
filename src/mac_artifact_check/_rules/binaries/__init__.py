"""Helpers for the rules about single binaries."""
