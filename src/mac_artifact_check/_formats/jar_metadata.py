"""What a jar says of itself under META-INF: its manifest, and the Maven projects inside it."""

import re
from typing import NamedTuple

from mac_artifact_check._formats.package import Package

_POM_PROPERTIES = re.compile(r"META-INF/maven/([^/]+)/([^/]+)/pom\.properties")


class MavenProject(NamedTuple):
    group: str
    artifact: str
    path: str  # of its pom.properties


def main_attributes(manifest: str) -> dict[str, str]:
    """Return the main attributes of a manifest's text, by lower-case name."""
    main = "\n".join(manifest.splitlines()).replace("\n ", "").partition("\n\n")[0]
    pairs = (line.partition(":") for line in main.splitlines())
    return {name.lower(): value.strip() for name, _, value in pairs}


def manifest(package: Package, jar: str = "") -> dict[str, str]:
    """Return a jar's main attributes. `jar` is a nested jar's path with its `!/`."""
    path = f"{jar}META-INF/MANIFEST.MF"
    data = package.read(path) if path in package.files else b""
    return main_attributes(data.decode("utf-8-sig", "replace"))


def maven_projects(package: Package, jar: str = "") -> list[MavenProject]:
    """Return the projects whose code Maven put into a jar: its own, and any that it shades."""
    start = f"{jar}META-INF/maven/"
    found = (_POM_PROPERTIES.fullmatch(p, len(jar)) for p in package.files if p.startswith(start))
    return [MavenProject(each[1], each[2], each.string) for each in found if each]


def coordinates(package: Package, project: MavenProject) -> str:
    """Return `group:artifact:version`, or only the first two if the version is not given."""
    version = re.search(rb"(?m)^version *= *([\w.+-]{1,80})", package.read(project.path))
    return f"{project.group}:{project.artifact}" + (f":{version[1].decode()}" if version else "")
