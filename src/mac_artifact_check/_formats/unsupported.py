"""The failure that leaves a container not checked, where damage would stop the check."""

from mac_artifact_check._errors import UnreadableError


class UnsupportedError(UnreadableError):
    """A file that may be sound is of a kind that cannot be opened: encrypted, for one."""
