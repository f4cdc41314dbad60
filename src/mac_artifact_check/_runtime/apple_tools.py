"""Asks a Mac's own codesign and spctl about each app, disk image and installer.

Neither starts the app. codesign verifies the signature, and spctl gives Gatekeeper's verdict.
"""

from collections.abc import Iterator
from pathlib import Path

from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._loaders.apps.places import is_installed
from mac_artifact_check._model import Signing
from mac_artifact_check._runtime.observation import Opinion, Tool, Trial
from mac_artifact_check._runtime.sandbox import Sandbox

PROGRAMS = {Tool.CODESIGN: "/usr/bin/codesign", Tool.SPCTL: "/usr/sbin/spctl"}
_REFUSED = {Tool.CODESIGN: (1,), Tool.SPCTL: (1, 3)}  # any other exit status is the tool's trouble
_VERIFY = ("--verify", "--strict", "--deep", "--verbose=2")
_ASSESS = ("--assess", "--ignore-cache", "--no-cache", "-vv", "--type")
_GATEKEEPER_IS_OFF = "assessments disabled"  # it then accepts everything


def ask_apple_tools(package: Package, signed: tuple[Signing, ...], box: Sandbox) -> Trial:
    """The package must be unpacked in the sandbox."""
    opinions, gaps = [], []
    is_off = (
        bool(signed) and _GATEKEEPER_IS_OFF in box.run([PROGRAMS[Tool.SPCTL], "--status"]).output
    )
    for subject in signed:
        name = subject.path or package.origin.name
        if subject.kind == "app" and not _is_copied_whole(subject.path, package):
            gaps.append(f"codesign and spctl were not asked about {name}: its copy is incomplete")
            continue
        for tool, arguments in _questions(subject, package):
            if tool is Tool.SPCTL and is_off:
                gaps.append("spctl was not asked, because Gatekeeper is turned off on this Mac")
                continue
            ended = box.run([PROGRAMS[tool], *arguments, _place(subject, package, box)])
            if ended.status in (0, *_REFUSED[tool]):
                opinions.append(Opinion(tool, subject, ended.status == 0, ended.output))
            else:
                gaps.append(f"{tool.value} gave no answer about {name}: {ended.output.strip()}")
    return Trial(opinions=tuple(opinions), gaps=tuple(dict.fromkeys(gaps)))


def _questions(subject: Signing, package: Package) -> Iterator[tuple[Tool, tuple[str, ...]]]:
    if subject.kind == "installer":  # whose signature is not one that codesign reads
        yield Tool.SPCTL, (*_ASSESS, "install")
    elif subject.signature != "unsigned":
        yield Tool.CODESIGN, _VERIFY
    if subject.kind == "app" and not is_installed(subject.path, package):
        yield Tool.SPCTL, (*_ASSESS, "execute")


def _place(subject: Signing, package: Package, box: Sandbox) -> Path:
    return box.work / subject.path if subject.path else box.stage(package, "download")


def _is_copied_whole(app: str, package: Package) -> bool:
    """Signatures that are kept in extended attributes are not written out."""
    return not any(
        file.signed_by_attributes or file.content is Content.UNKNOWN
        for file in package.files.values()
        if file.path.startswith(f"{app}/")
    )
