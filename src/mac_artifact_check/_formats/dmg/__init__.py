"""Disk images, read without mounting them."""
