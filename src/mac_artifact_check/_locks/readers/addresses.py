"""What an address in a lock says about a file. It is read as text, and never contacted."""

from urllib.parse import unquote, urlsplit

from mac_artifact_check._locks.pins import ADDRESS, FOLDER, GIT, SOME_INDEX


def file_name(address: str) -> str:
    return unquote(urlsplit(address).path.rpartition("/")[2])


def source_of(address: str) -> str:
    """The kind of place that an entry from outside any registry comes from."""
    if address.startswith(("git+", "git:", "git@", "github:", "ssh:")):
        return GIT
    return ADDRESS if "://" in address and not address.startswith("file:") else FOLDER


def host_of(address: str | None) -> str:
    return (urlsplit(address).hostname or SOME_INDEX) if address else ""
