"""What an address in a lock says about a file. It is read as text, and never contacted."""

import re
from urllib.parse import unquote, urlsplit

from mac_artifact_check._locks.pins import ADDRESS, FOLDER, GIT, SOME_INDEX

# PyPI keeps its files on a host of their own, each under its hash. Its mirrors do the same.
_PUBLIC_PYTHON_FILE = re.compile(r"/packages/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/")


def file_name(address: str) -> str:
    return unquote(urlsplit(address).path.rpartition("/")[2])


def source_of(address: str) -> str:
    """The kind of place that an entry from outside any registry comes from."""
    if address.startswith(("git+", "git:", "git@", "github:", "ssh:")):
        return GIT
    return ADDRESS if "://" in address and not address.startswith("file:") else FOLDER


def host_of(address: str | None) -> str:
    """With its port, and without any credentials."""
    return (urlsplit(address).netloc.rpartition("@")[2].lower() or SOME_INDEX) if address else ""


def python_index_of(file_address: str | None) -> str:
    """The host that serves a Python package's file, or nothing if that is the public index."""
    return "" if _PUBLIC_PYTHON_FILE.search(file_address or "") else host_of(file_address)


def is_project_itself(path: object) -> bool:
    return path in (".", "./")
