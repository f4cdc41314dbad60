"""Works out the tags under which a wheel installs only where its code can load."""

import re

from mac_artifact_check._formats.package import Content
from mac_artifact_check._remedy.edits import Retag
from mac_artifact_check._rules.core.inspection import Inspection
from mac_artifact_check._versions import FIRST_ARM64, MacOS

_APPLE_SILICON_PLATFORM = re.compile(r"macosx_\d+_\d+_(?=arm64|universal2)")


def as_named(inspection: Inspection) -> tuple[Retag, ...]:
    """The tag in the wheel's name, which is the one that installers go by."""
    name = inspection.package.origin.name
    return (Retag((), name, "-".join(_tag_in(name))),)


def for_later_macos(inspection: Inspection, needed: MacOS) -> tuple[Retag, ...]:
    """A tag for macOS `needed` and later, if this is a wheel whose tag names an earlier one."""
    if not (inspection.ecosystem.built_per_python and inspection.package.claims.min_macos):
        return ()
    name, version = inspection.package.origin.name, _taggable(needed)
    python, abi, platforms = _tag_in(name)
    raised = _APPLE_SILICON_PLATFORM.sub(f"macosx_{version.major}_0_", platforms).split(".")
    return (Retag((), name, f"{python}-{abi}-{'.'.join(dict.fromkeys(raised))}", version),)


def for_apple_silicon_only(inspection: Inspection) -> tuple[Retag, ...]:
    """The tag of a universal wheel, without its claim to Intel Macs."""
    name, version = inspection.package.origin.name, inspection.package.claims.min_macos
    if not (inspection.ecosystem.built_per_python and version):
        return ()
    python, abi, platforms = _tag_in(name)
    if not all(platform.startswith("macosx_") for platform in platforms.split(".")):
        return ()
    return (Retag((), name, f"{python}-{abi}-macosx_{version.major}_0_arm64"),)


def for_one_python(inspection: Inspection, minor: str) -> tuple[Retag, ...]:
    """A tag for CPython 3.`minor` alone. A wheel tagged for any platform is tagged for Macs."""
    name, files = inspection.package.origin.name, inspection.package.files.values()
    *_, platforms = _tag_in(name)
    if platforms == "any":
        if any(file.content in (Content.ELF, Content.PE) for file in files):
            return ()  # it serves other systems too
        images = [file.arm64 for file in files if file.arm64]
        version = _taggable(max(image.minos or FIRST_ARM64 for image in images))
        has_intel = any(file.macho and "x86_64" in file.macho.architectures for file in files)
        platforms = f"macosx_{version.major}_0_{'universal2' if has_intel else 'arm64'}"
    return (Retag((), name, f"cp3{minor.removesuffix('t')}-cp3{minor}-{platforms}"),)


def _tag_in(file_name: str) -> list[str]:
    return file_name.rpartition(".")[0].split("-")[-3:]


def _taggable(needed: MacOS) -> MacOS:
    """Tags have no minor version, so code for macOS 13.3 is safe only under the tag for 14."""
    following = MacOS.parse(str(needed.major), upper=True).next()
    return max(following if needed.minor else needed, FIRST_ARM64)
