"""Predictions and observations to findings."""
