"""How much of an untrusted input is read before it is refused."""

from typing import NamedTuple

from mac_artifact_check._errors import LimitError

_MIB = 1 << 20
_GIB = 1 << 30


class Limits(NamedTuple):
    """Raised with `--limit NAME=VALUE` or the config's `limits` table; `_` is spelled `-` there."""

    file_bytes: int = 4 * _GIB  # one artifact, as downloaded
    unpacked_bytes: int = 16 * _GIB  # all members of one artifact
    expansion: int = 200  # unpacked size over packed size, once past 64 MiB unpacked
    members: int = 250_000
    nesting: int = 3  # archives within archives
    read_bytes: int = 64 * _MIB  # a member held in memory: metadata, source, a class
    table_bytes: int = 128 * _MIB  # one table of a Mach-O file
    table_entries: int = 2_000_000  # imports or symbols of a Mach-O file
    load_commands: int = 4096
    cache_bytes: int = 5 * _GIB  # the cache, once a check has ended

    def enforce(self, name: str, value: int, subject: str) -> None:
        """Refuse `subject` if `value` is past the limit called `name`."""
        limit, setting = getattr(self, name), name.replace("_", "-")
        if value > limit:
            raise LimitError(
                f"{subject} is past the {setting} limit ({value:,} > {limit:,}); "
                f"raise it with --limit {setting}=N"
            )
