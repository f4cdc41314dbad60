"""Lays a wheel out as pip installs it."""

import re
import stat
from typing import TYPE_CHECKING

from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.nested import open_jars
from mac_artifact_check._formats.package import File, Origin, Package
from mac_artifact_check._formats.wheel_refusals import pip_refusal, vet_dist_info
from mac_artifact_check._formats.wheel_tags import claims_in_name, runtimes
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._formats.zip_stream import DamagedZipError

if TYPE_CHECKING:
    from packaging.metadata import RawMetadata

ANY_PYTHON = "python3.x"
_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")


def open_package(origin: Origin, context: Context) -> Package:
    claims = claims_in_name(origin.name)
    if not claims.arm64 and not any(target.apple_silicon for target in claims.targets):
        reason = "built for another platform"
        return Package(origin=origin, format="wheel", claims=claims, skip_reason=reason)
    try:
        contents = read_zip(origin, context)
    except DamagedZipError as damage:
        raise pip_refusal(damage) from None
    vet_dist_info(contents, claims.project)
    exact = [re.fullmatch(r"cp3(\d+t?)", runtime) for runtime in runtimes(claims.targets)]
    python = f"python3.{exact[0][1]}" if len(exact) == 1 and exact[0] else ANY_PYTHON
    files = [_install(file, python, claims.project) for file in contents.files]
    return Package(
        origin=origin,
        format="wheel",
        claims=claims,
        files={file.path: file for file in files},
        read_member=contents.read_member,
        member_opener=contents.opener,
        nested=open_jars(files, contents, context),
    )


def _install(file: File, python: str, project: str) -> File:
    site_packages = f"lib/{python}/site-packages/"
    name, path = file.member, site_packages + file.member
    top, _, rest = name.partition("/")
    if top.endswith(".data") and rest:
        scheme, _, name = rest.partition("/")
        folders = {"scripts": "bin/", "headers": f"include/site/{python}/{project}/", "data": ""}
        if not name or scheme not in (*folders, "purelib", "platlib"):
            raise pip_refusal(f"{file.member} is in no install scheme")
        path = folders.get(scheme, site_packages) + name
        name = path if scheme in folders else name
    # pip writes a symlink out as a text file, and gives a file with no mode no exec bit.
    mode = file.mode if file.mode and file.symlink is None else stat.S_IFREG | 0o644
    return File(path, name, file.member, file.size, file.content, mode, None, file.macho)


def metadata_member(wheel: Package) -> str | None:
    return next((f.member for f in wheel.files.values() if _METADATA.fullmatch(f.member)), None)


def read_metadata(wheel: Package) -> "RawMetadata":
    """Parsed on demand: a sound wheel never needs it, and the parser is slow to import."""
    from packaging.metadata import parse_email

    member = metadata_member(wheel)
    return parse_email(wheel.read_member(member).removeprefix(b"\xef\xbb\xbf"))[0] if member else {}
