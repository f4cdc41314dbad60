"""What the command calls itself."""

from mac_artifact_check import __version__

PROGRAM = "mac-artifact-check"
VERSION_LINE = f"{PROGRAM} {__version__}"
