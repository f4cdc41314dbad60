"""Lays a conda package, of either format, out as its installer does."""

import re
from typing import Any

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Contents, Context
from mac_artifact_check._formats.members import vet_layout
from mac_artifact_check._formats.metadata import read_json, strings, table
from mac_artifact_check._formats.package import Claims, Content, File, Origin, Package, Requirement
from mac_artifact_check._formats.tar import read_tar
from mac_artifact_check._formats.zip import read_zip
from mac_artifact_check._macho.facts import Signature, SignatureState
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import names_arm64, names_mac
from mac_artifact_check._versions import FIRST_ARM64, MacOS

SUBDIR = "osx-arm64"
_INDEX, _PATHS = "info/index.json", "info/paths.json"
_REQUIREMENT = re.compile(r"\s*(?:\S+::)?([\w.-]+)\s*(.*)", re.DOTALL)
_LOWER_BOUND = re.compile(r">=?\s*(\d{1,3}(?:\.\d{1,3})?)")
# Packages that stand in for a system tool or SDK link to it.
_SYSTEM_FOLDERS = ("/bin/", "/usr/bin/", "/usr/lib/", "/System/", "/Library/", "/Applications/")
_MAIN_FILE = re.compile(r"(?:bin|lib)/[^/]+|lib/python[^/]+/site-packages/.+\.cpython-[^/]+\.so")


def is_package(contents: Contents) -> bool:
    return any(file.member == _INDEX for file in contents.files)


def open_package(origin: Origin, context: Context) -> Package:
    """Open a .conda file. It is a zip of two tars, and the small one gives the platform."""
    outer = read_zip(origin, context)

    def part(kind: str) -> Contents:
        for file in outer.files:
            if re.fullmatch(rf"{kind}-.*\.tar\.zst", file.name):
                return read_tar(outer.spool(file.member), context)
        raise UnreadableError(f"it is not a conda package: it has no {kind}-*.tar.zst")

    info = part("info")
    if not is_package(info):
        raise UnreadableError(f"it is not a conda package: it has no {_INDEX}")
    if (described := from_contents(origin, info)).skip_reason:
        return described
    payload, in_info = part("pkg"), {file.member for file in info.files}

    def read_member(name: str) -> bytes:
        return (info if name in in_info else payload).read_member(name)

    return from_contents(
        origin, payload._replace(files=info.files + payload.files, read_member=read_member)
    )


def from_contents(origin: Origin, contents: Contents) -> Package:
    claims = _claims(read_json(contents.read_member, _INDEX))
    if not claims.targets[0].apple_silicon and not claims.bad_tag:
        reason = f"for {claims.targets[0].platform}"
        return Package(origin=origin, format="conda", claims=claims, skip_reason=reason)
    files = [file for file in contents.files if not file.path.startswith("info/")]
    vet_layout(files, _SYSTEM_FOLDERS)
    files = _relocated(files, _placeholders(contents))
    # Sysroots and firmware are sound packages with nothing but another platform's code.
    has_code = any(f.content is not Content.OTHER and _MAIN_FILE.fullmatch(f.path) for f in files)
    return Package(
        origin=origin,
        format="conda",
        claims=claims._replace(arm64=claims.arm64 and has_code),
        files={file.path: file for file in files},
        read_member=contents.read_member,
        member_opener=contents.opener,
    )


def _claims(index: dict[str, Any]) -> Claims:
    text = table(index)
    subdir = text.get("subdir") or ("noarch" if index.get("noarch") else text.get("platform", "?"))
    misspelled = subdir != SUBDIR and names_mac(subdir) and names_arm64(subdir)
    depends, constrains = (_requirements(index.get(field)) for field in ("depends", "constrains"))
    bounds = (_LOWER_BOUND.search(r.versions) for r in depends + constrains if r.name == "__osx")
    minimum = max((MacOS.parse(bound[1]) for bound in bounds if bound), default=None)
    python = re.search(r"py(3\d+)", text.get("build", "")) if subdir != "noarch" else None
    return Claims(
        project=text.get("name", ""),
        version=text.get("version", ""),
        targets=(Target(f"cp{python[1]}" if python else "", subdir, subdir in (SUBDIR, "noarch")),),
        min_macos=minimum and max(minimum, FIRST_ARM64),
        arm64=subdir == SUBDIR or misspelled,
        requirements=tuple(each for each in depends if not each.name.startswith("__")),
        bad_tag=f"its subdir is {subdir}, where conda looks in {SUBDIR}" if misspelled else "",
        right_tag=SUBDIR if misspelled else "",
    )


def _requirements(field: object) -> list[Requirement]:
    matches = map(_REQUIREMENT.match, strings(field))
    return [Requirement(match[1].lower(), match[2].strip()) for match in matches if match]


def _placeholders(contents: Contents) -> dict[str, str]:
    """The build prefix that the installer replaces in each binary."""
    if not any(file.member == _PATHS for file in contents.files):
        return {}
    paths = read_json(contents.read_member, _PATHS).get("paths")
    entries = map(table, paths if isinstance(paths, list) else ())
    return {
        entry.get("_path", ""): entry["prefix_placeholder"]
        for entry in entries
        if entry.get("prefix_placeholder") and entry.get("file_mode") == "binary"
    }


def _relocated(files: list[File], placeholders: dict[str, str]) -> list[File]:
    return [
        _relocate(file, placeholders[file.path]) if file.path in placeholders else file
        for file in files
    ]


def _relocate(file: File, placeholder: str) -> File:
    """The file as conda installs it: linked to the environment, and signed again."""
    if not file.macho or not (image := file.image):
        return file
    environment = "@loader_path" + "/.." * file.path.count("/")

    def rewrite(path: str) -> str:
        inside = f"{path}/".startswith(f"{placeholder}/")
        return environment + path.removeprefix(placeholder) if inside else path

    image = image._replace(
        links=tuple(link._replace(name=rewrite(link.name)) for link in image.links),
        rpaths=tuple(map(rewrite, image.rpaths)),
        signature=Signature(SignatureState.VALID),
    )
    return file._replace(macho=file.macho._replace(image=image))
