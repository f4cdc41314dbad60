"""Lays an npm tarball out as npm installs it."""

import posixpath
from collections.abc import Iterable
from typing import Any

from mac_artifact_check._formats.asset_name import claims_in
from mac_artifact_check._formats.context import Contents
from mac_artifact_check._formats.members import vet_layout
from mac_artifact_check._formats.metadata import read_json, strings, table
from mac_artifact_check._formats.package import Claims, File, Origin, Package, Requirement
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import names_arm64, names_mac, names_other_platform

_RIGHT_TAG = '"os": ["darwin"], "cpu": ["arm64"]'
Manifest = dict[str, Any]


def is_package(contents: Contents, named_like_one: bool) -> bool:
    """Whether a tar is an npm package.

    npm allows any top folder, but a plain archive may have a package.json too, so then the file's
    name decides.
    """
    member = _manifest_member(contents.files)
    return member == "package/package.json" or (named_like_one and bool(member))


def read_manifest(package: Package) -> Manifest:
    return read_json(package.read_member, _manifest_member(package.files.values()))


def _manifest_member(files: Iterable[File]) -> str:
    return next((f.member for f in files if f.member.partition("/")[2] == "package.json"), "")


def from_contents(origin: Origin, contents: Contents) -> Package:
    vet_layout(contents.files)
    manifest = read_json(contents.read_member, _manifest_member(contents.files))
    claims = _claims(manifest)
    if not claims.bad_tag and not installs_on_apple_silicon(manifest):
        reason = f"for {claims.targets[0].platform}"
        return Package(origin=origin, format="npm", claims=claims, skip_reason=reason)
    folder = f"node_modules/{posixpath.normpath('/' + name_in(manifest)).strip('/') or 'package'}"
    commands = _commands(manifest)
    # npm leaves symlinks out.
    files = [_install(file, folder, commands) for file in contents.files if file.symlink is None]
    return Package(
        origin=origin,
        format="npm",
        claims=claims,
        files={file.path: file for file in files},
        read_member=contents.read_member,
        member_opener=contents.opener,
    )


def name_in(manifest: Manifest) -> str:
    return table(manifest).get("name", "")


def named_claims(name: str) -> Claims:
    """What a package's name says. A scope is spelled as in the file that `npm pack` writes."""
    return claims_in(name.removeprefix("@").replace("/", "-"))


def _commands(manifest: Manifest) -> set[str]:
    """The files, or the folder of files, that npm gives an exec bit."""
    paths = strings(manifest.get("bin")) or list(table(manifest.get("bin")).values())
    paths = paths or strings(table(manifest.get("directories")).get("bin"))
    return {posixpath.normpath(path) for path in paths}


def _install(file: File, folder: str, commands: set[str]) -> File:
    name = file.member.partition("/")[2] or file.member
    is_command = name in commands or posixpath.dirname(name) in commands
    mode = (file.mode or 0) | (0o111 if is_command else 0)
    return file._replace(path=f"{folder}/{name}", name=name, mode=mode)


def _allows(manifest: Manifest, field: str, value: str) -> bool:
    words = strings(manifest.get(field))
    wanted = [word for word in words if not word.startswith("!")]
    return f"!{value}" not in words and (not wanted or value in wanted or words == ["any"])


def installs_on_apple_silicon(manifest: Manifest) -> bool:
    return _allows(manifest, "os", "darwin") and _allows(manifest, "cpu", "arm64")


def _claims(manifest: Manifest) -> Claims:
    named, installs = named_claims(name_in(manifest)), installs_on_apple_silicon(manifest)
    systems, cpus = strings(manifest.get("os")), strings(manifest.get("cpu"))
    mac_only = len(systems) == 1 and names_mac(systems[0]) and "!" not in systems[0]
    arm64 = named.arm64 or (mac_only and any(names_arm64(cpu) and "!" not in cpu for cpu in cpus))
    platform = "-".join(filter(None, ("+".join(systems), "+".join(cpus)))) or "any"
    bad_tag = _why_never_installed(manifest) if arm64 else ""
    per_platform = systems or cpus or named.arm64
    return Claims(
        project=named.project if per_platform else name_in(manifest).lstrip("@").replace("/", "-"),
        version=table(manifest).get("version", ""),
        targets=(Target("", platform, installs and not bad_tag),),
        arm64=arm64,
        universal=named.universal,
        requirements=_requirements(manifest),
        bad_tag=bad_tag,
        right_tag=_RIGHT_TAG if bad_tag else "",
    )


def _why_never_installed(manifest: Manifest) -> str:
    for field, value in (("os", "darwin"), ("cpu", "arm64")):
        if not _allows(manifest, field, value):
            words = ", ".join(strings(manifest.get(field)))
            return f"its `{field}` field says {words}, where npm looks for {value}"
    if strings(manifest.get("libc")):
        return "it has a `libc` field, which npm matches only on Linux"
    return ""


def _requirements(manifest: Manifest) -> tuple[Requirement, ...]:
    fields = {"dependencies": False, "peerDependencies": True, "optionalDependencies": True}
    found = {
        name: Requirement(name, versions, optional and not named_claims(name).arm64)
        for field, optional in fields.items()
        for name, versions in table(manifest.get(field)).items()
        if not (optional and names_other_platform(name.rpartition("/")[2]))
    }
    return tuple(found.values())
