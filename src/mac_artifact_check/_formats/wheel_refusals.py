"""The reasons for which pip refuses a wheel before it installs anything."""

import re

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents

_WHEEL_VERSION = re.compile(rb"^Wheel-Version:[ \t]*([0-9]{1,9})(?:\.[0-9]+)*\s*$", re.I | re.M)


def pip_refusal(cause: object) -> UnreadableError:
    return UnreadableError(f"pip cannot install it: {cause}")


def vet_dist_info(contents: Contents, project: str) -> None:
    """Raises unless the wheel has the one complete .dist-info folder that pip looks for."""
    members = {file.member for file in contents.files}
    tops = {member.partition("/")[0] for member in members}
    folders = sorted(top for top in tops if top.endswith(".dist-info"))
    if not folders:
        raise pip_refusal("it has no .dist-info folder")
    if len(folders) > 1:
        raise pip_refusal(f"it has more than one .dist-info folder ({', '.join(folders[:3])})")
    [folder] = folders
    if not _normalized(folder).startswith(_normalized(project)):
        raise pip_refusal(f"its file name says {project}, but it holds {folder}")
    for name in ("METADATA", "WHEEL", "RECORD"):
        if f"{folder}/{name}" not in members:
            raise pip_refusal(f"it has no {folder}/{name}")
    version = _WHEEL_VERSION.search(contents.read_member(f"{folder}/WHEEL"))
    if not version or int(version[1]) > 1:
        raise pip_refusal(f"{folder}/WHEEL has no line such as `Wheel-Version: 1.0`")


def _normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
