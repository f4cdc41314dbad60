"""Tells from paths alone whether a file lies in a sealed bundle."""

import re
from collections.abc import Container

SEAL_PATH = "_CodeSignature/CodeResources"
_INSIDE_BUNDLE = re.compile(r"/(?:Contents|Versions/[^/]+)$")


def sealed_bundle_of(path: str, paths: Container[str]) -> str | None:
    """Return the folder of the outermost sealed bundle that holds `path`, if there is one.

    Changing such a file, or signing it by itself, breaks the seal: the whole bundle must be
    signed again. `paths` are all the files of the artifact.
    """
    parts = path.split("/")
    for count in range(1, len(parts)):
        base = "/".join(parts[:count])
        if f"{base}/{SEAL_PATH}" in paths:
            return _INSIDE_BUNDLE.sub("", base)
    return None
