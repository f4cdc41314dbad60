"""Reads the checksums in `latest-mac.yml`, which electron-builder writes for an app's updater."""

import base64
import re
from contextlib import suppress

from mac_artifact_check._extras import need_extra
from mac_artifact_check._formats.checksums import StatedChecksum

_NAME = re.compile(r"-mac(?:-\w+)?\.yml$")  # the first word is the update channel
_SHA512_DIGITS = 128


def is_update_manifest(name: str) -> bool:
    return bool(_NAME.search(name))


def read_update_manifest(content: bytes) -> list[StatedChecksum]:
    """The checksums of its zip files, or none if it is some other YAML file.

    A Mac updates itself from the zip alone. The disk image is often stapled after the manifest is
    written, and its stale entry does no harm.
    """
    need_extra("yaml")
    import yaml

    with suppress(yaml.YAMLError, RecursionError, LookupError, TypeError, ValueError):
        entries = yaml.load(content, yaml.BaseLoader)["files"]
        stated = (StatedChecksum(e["url"], base64.b64decode(e["sha512"]).hex()) for e in entries)
        return [e for e in stated if e.path[-4:] == ".zip" and len(e.digest) == _SHA512_DIGITS]
    return []
