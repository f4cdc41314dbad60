"""A signed jar's signature, which no change to the jar survives."""

import re
from collections.abc import Iterable

_SIGNATURE_FILE = re.compile(r"META-INF/(?:[^/]+\.(?:SF|RSA|DSA|EC)|SIG-[^/]+)", re.IGNORECASE)


def signature_files(names: Iterable[str]) -> list[str]:
    """The members to delete to make a signed jar an unsigned one; none if it is not signed.

    The digests in the manifest may stay, since nothing reads them without these.
    """
    files = [name for name in names if _SIGNATURE_FILE.fullmatch(name)]
    return files if any(name.upper().endswith(".SF") for name in files) else []
