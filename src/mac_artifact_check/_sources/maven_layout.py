"""The coordinates of a file in a folder laid out as a Maven repository."""

import re
from pathlib import Path

_POM_BYTES = 1 << 20


def coordinates_of(path: Path, root: Path) -> tuple[str, str, str]:
    """Project, version and classifier of `ARTIFACT/VERSION/ARTIFACT-VERSION[-CLASSIFIER].TYPE`.

    All are empty for any other path. The POM tells where the group's folders begin; without one,
    they are taken to begin at `root`, the folder that was named.
    """
    artifact, version = path.parent.parent.name, path.parent.name
    if not (artifact and path.name.startswith(f"{artifact}-")):
        return "", "", ""
    stamped = re.escape(version).replace("SNAPSHOT", r"(?:SNAPSHOT|\d{8}\.\d{6}-\d+)")
    match = re.fullmatch(
        rf"({re.escape(artifact)}-{stamped})(?:-(.+?))?(?:\.[A-Za-z][A-Za-z0-9]*)+", path.name
    )
    if not match or path.suffix.lower() in (".whl", ".conda", ".tgz"):
        return "", "", ""
    group = _group(path.with_name(f"{match[1]}.pom"))
    if not group and path.suffix.lower() not in (".jar", ".war", ".aar"):
        return "", "", ""  # downloads/tool/1.0/tool-1.0-macos.zip is no Maven artifact
    group = group or ".".join(path.parts[len(root.parts) : -3])
    return f"{group}:{artifact}" if group else "", version, match[2] or ""


def _group(pom: Path) -> str:
    """The group that the POM names and the folders spell."""
    try:
        with pom.open(encoding="utf-8", errors="replace") as file:
            groups: list[str] = re.findall(r"<groupId>\s*([\w.-]+)\s*<", file.read(_POM_BYTES))
    except OSError:
        return ""
    folders = "." + ".".join(pom.parts[:-3])
    return max((group for group in groups if folders.endswith(f".{group}")), key=len, default="")
