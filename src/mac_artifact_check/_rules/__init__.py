"""Predictions and observations to faults. Each file here is one rule; helpers are in folders."""
