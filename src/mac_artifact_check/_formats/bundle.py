"""Unpacks a zip that only carries other artifacts, so that each is judged as it would be alone."""

import re
from posixpath import basename

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.detect import described_by_name
from mac_artifact_check._formats.package import Origin

_MAVEN_POM = re.compile(r"(?:.+/)?([^/]+)/([^/]+)/\1-\2\.pom|[^/]+\.pom")
_PACKAGE = re.compile(r"\.(?:whl|conda|zip|tar|t[gx]z|tar\.\w+|dmg|pkg)$", re.IGNORECASE)


def carried(origin: Origin, context: Context) -> list[Origin]:
    """The files in a Maven Central bundle or a zip of packages; for anything else, none."""
    if not origin.name.lower().endswith(".zip") or described_by_name(origin.name).claims.targets:
        return []
    from mac_artifact_check._formats.zip import member_names, read_zip

    names = member_names(origin.path, context)
    wanted = [name for name in names if described_by_name(name).format != "other"]
    is_maven = any(map(_MAVEN_POM.fullmatch, names))
    if not wanted or not (is_maven or all(map(_PACKAGE.search, wanted))):
        return []
    context.limits.enforce("nesting", context.depth + 1, origin.name)
    contents = read_zip(origin, context)
    return [Origin(contents.spool(name), basename(name), has_modes=False) for name in wanted]
