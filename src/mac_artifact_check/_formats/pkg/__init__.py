"""Installer packages, read without running them."""
