"""Decides what a file is, by its name and then by its first bytes, and opens it as that."""

import re
from dataclasses import replace
from pathlib import Path

from mac_artifact_check._errors import UnreadableError
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Claims, Origin, Package
from mac_artifact_check._model import Target
from mac_artifact_check._platforms import platform_in

_CARRIES_NO_CODE = {
    "a checksum": r"\.(?:md5|sha\d*|b3|blake[23]b?)$|(?:check|sha\d*|md5|b[23])sums?$",
    "a signature": r"\.(?:asc|sig|minisig|sigstore|pem|crt|cert|pub|gpg|p7s|attestation)$",
    "metadata": r"\.(?:pom|module|metadata|jsonl?|xml|ya?ml|toml|spdx|sbom|blockmap|zsync)$",
    "text": r"\.(?:txt|md|rst|html?|pdf|log|csv|sh|ps1|bat|rb|py|js|h)$",
    # Before the version, such a word may be part of the name, so the contents decide.
    "a source archive": r"\d\.\d+[-_.](?:src|sources?|vendor(?:ed)?)\.(?:zip|t[\w.]+)$",
    "debug symbols": r"[-_.]dsyms?\.(?:zip|t[\w.]+)$|\.pdb$",
}
_SYSTEMS_BY_SUFFIX = {"linux": r"\.(?:deb|rpm|appimage|snap|flatpak)$", "windows": r"\.msix?$"}
_MAC_INSTALLER = re.compile(r"\.(?:dmg|m?pkg|xip)$")
_TAR = re.compile(r"\.(?:tar(?:\.(?:gz|bz2|xz|zst))?|t[gx]z|tbz2?|tzst)$")
_NPM = re.compile(r"-\d+\.\d+\.\d+(?:-(?:alpha|beta|rc|next|dev|canary)[\w.]*)?\.tgz$")
_CONDA = re.compile(r"(?:(?P<subdir>[^/]+)/)?(?P<project>[^/]+)-(?P<version>[^-/]+)-[^-/]+\.conda$")
_CONDA_BZ2 = re.compile(r"-\d[^-]*-(?:\w*h[0-9a-f]{7}\w*|py\w+_\d+|\d+)\.tar\.bz2$")


def open_file(origin: Origin, context: Context) -> Package:
    """Open a file of any format. A bad one raises UnreadableError, or its subclass LimitError."""
    try:
        return _open(origin, context.counting())
    except OSError as error:
        raise UnreadableError(f"it cannot be read ({error.strerror or error})") from None


def described_by_name(name: str) -> Package:
    """What the name says of a file that is not downloaded, for the table of platforms."""
    package = _named(Origin(Path(), name))
    return replace(package, skip_reason=package.skip_reason or "listed, but not downloaded")


def _open(origin: Origin, context: Context) -> Package:
    kind = _format_by_name(origin.name.lower())
    if kind not in ("wheel", "jar") and (named := _named(origin)).skip_reason:
        return named
    context.limits.enforce("file_bytes", origin.path.stat().st_size, "the file")
    if kind == "wheel":
        from mac_artifact_check._formats import wheel

        return wheel.open_package(origin, context)
    if kind == "jar":
        from mac_artifact_check._formats import jar

        return jar.open_package(origin, context)
    return _open_by_content(named, context)


def _open_by_content(named: Package, context: Context) -> Package:
    from mac_artifact_check._formats import archive, binary, compression, conda, npm, tar
    from mac_artifact_check._formats.zip import read_zip

    origin, name = named.origin, named.origin.name.lower()
    if name.endswith(".conda"):
        return conda.open_package(origin, context)
    if _MAC_INSTALLER.search(name) or name.endswith(".asar") or origin.path.is_dir():
        from mac_artifact_check._formats import mac_download

        return mac_download.open_package(named, context)
    with compression.unpacked(origin.path, context) as stream:
        head = stream.read(512)
    if tar.is_tar(head):
        contents = tar.read_tar(origin.path, context)
        if conda.is_package(contents):
            return conda.from_contents(origin, contents)
        if npm.is_package(contents, named.format == "npm"):
            return npm.from_contents(origin, contents)
        return archive.from_contents(named, contents, context)
    if (head.startswith(b"PK\x03\x04") and not stream.compressed) or name.endswith(".zip"):
        return archive.from_contents(named, read_zip(origin, context), context)
    if _TAR.search(name):
        raise UnreadableError("it is not a tar archive" if head.strip(b"\0") else "it is empty")
    return binary.open_package(named, head, stream.compressed, context)


def _format_by_name(name: str) -> str:
    if name.endswith((".whl", ".jar", ".war")):
        return "wheel" if name.endswith(".whl") else "jar"
    if name.endswith(".conda") or _CONDA_BZ2.search(name):
        return "conda"
    if _NPM.search(name):
        return "npm"
    return "archive" if _TAR.search(name) or name.endswith(".zip") else "binary"


def _named(origin: Origin) -> Package:
    """What the name alone says. It has a skip_reason if that settles the matter."""
    name = origin.name.lower()
    kind = _format_by_name(name)
    for reason, pattern in _CARRIES_NO_CODE.items():
        if kind not in ("wheel", "jar", "conda") and re.search(pattern, name.rpartition("/")[2]):
            return Package(origin=origin, format="other", skip_reason=reason)
    claims = _claims(origin, kind)
    foreign = claims.targets and not any(target.apple_silicon for target in claims.targets)
    reason = f"for {claims.targets[0].platform}" if foreign else ""
    return Package(origin=origin, format=kind, claims=claims, skip_reason=reason)


def _claims(origin: Origin, kind: str) -> Claims:
    if kind == "wheel":
        from mac_artifact_check._formats.wheel_tags import claims_in_name

        try:
            return claims_in_name(origin.name)
        except UnreadableError:
            return Claims()
    if kind == "jar":
        from mac_artifact_check._formats.jar_name import parse_name

        return parse_name(origin).claims
    if kind == "conda":
        return _conda_claims(origin.name)
    return _asset_claims(origin)


def _conda_claims(name: str) -> Claims:
    if not (parts := _CONDA.search(name.lower().replace(".tar.bz2", ".conda"))):
        return Claims()
    subdir = parts["subdir"] or ""
    known = re.fullmatch(r"[a-z]+-\w+", subdir) and platform_in(subdir.partition("-")[0]).systems
    targets = (Target("", subdir, subdir == "osx-arm64"),) if known else ()
    return Claims(parts["project"], parts["version"], targets)


def _asset_claims(origin: Origin) -> Claims:
    from mac_artifact_check._formats.asset_name import claims_in, stem_of

    name, stem = origin.name.lower(), stem_of(origin.name)
    claims = claims_in(stem)
    for system, pattern in _SYSTEMS_BY_SUFFIX.items():
        if re.search(pattern, name):
            claims = claims._replace(targets=(Target("", system, False),), arm64=False)
    if (_MAC_INSTALLER.search(name) or name.endswith(".app")) and not claims.targets:
        claims = claims_in(f"{stem}-macos")._replace(project=claims.project)
    return claims._replace(version=origin.version or claims.version)
