"""Libraries that only some files need.

A plain install has them all. The action starts without them, to start sooner, and sets
`installer` so that a group is added when a file first calls for it.
"""

from collections.abc import Callable

installer: Callable[[str], None] | None = None


def need_extra(group: str) -> None:
    """Call this in the main process, before importing one of the group's libraries."""
    if installer:
        installer(group)
