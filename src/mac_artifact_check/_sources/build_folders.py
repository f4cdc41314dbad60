"""Tells a build tool's working files from the ones that it releases.

Judged alone, a library in `target/classes` or in an unpacked copy of an archive has lost the files
around it, and would be blamed for that.
"""

import re
from collections.abc import Collection

from mac_artifact_check._platforms import platform_in

_MAVEN_WORK = re.compile(
    r"(?:test-)?classes|generated-.*|maven-.*|(?:surefire|failsafe).*|dependency|libs?|site"
    r"|apidocs|archive-tmp|original-.*\.jar|.*\.[jw]ar\.original"
)
_GRADLE_WORK = re.compile(
    r"classes|resources|generated|tmp|kotlin|reports|test-results|scripts|install|docs"
)
_ARCHIVE = re.compile(r"(.+?)\.(?:zip|war|t[gx]z|tar(?:\.\w+)?)")


def working_files(folders: Collection[str], files: Collection[str]) -> set[str]:
    """Those of one folder's subfolders and files that only serve the build."""
    packed = filter(None, map(_ARCHIVE.fullmatch, files))
    # cargo-dist leaves the folder that it packed beside each archive, and Maven beside a war.
    found = {
        archive[1]
        for archive in packed
        if archive[1] in folders and (archive[0].endswith(".war") or platform_in(archive[1]).cpus)
    }
    if "maven-archiver" in folders:
        found.update(filter(_MAVEN_WORK.fullmatch, (*folders, *files)))
    if "tmp" in folders and ("libs" in folders or "distributions" in folders):
        found.update(filter(_GRADLE_WORK.fullmatch, folders))
    return found
