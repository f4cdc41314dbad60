"""The GitHub Action. action.yml runs `install.py`, and then this package twice."""
