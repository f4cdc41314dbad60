"""Predicts whether packages load on an Apple Silicon Mac. The public interface is `api`."""

__version__ = "1.1.0"
