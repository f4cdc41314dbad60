"""This machine, and which packages are meant for it."""

import platform
import re
from typing import NamedTuple

from packaging.tags import platform_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._runtime import mac
from mac_artifact_check._versions import MacOS

_SYSTEM_WORDS = {"Darwin": "darwin|mac|osx|apple", "Linux": "linux"}
_PROCESSOR_WORDS = ("arm64|aarch_?64", "x86[-_]64|amd64|x64|(?:linux|osx)-?64")
_RARE_PLATFORMS = "musl|ppc|s390|riscv|loong|i[36]86|x86(?![-_]64)|ia32|arm(?!64)"
_MACHO_MAGICS = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_ELF_MACHINES = {"x86_64": 62, "aarch64": 183}
_INSTALLERS = (".deb", ".rpm", ".snap", ".flatpak")
_RUNNABLE = ("wheel", "jar", "npm", "conda", "archive", "binary")


class Host(NamedTuple):
    system: str  # as uname spells it
    processor: str
    macos: MacOS | None = None

    def __str__(self) -> str:
        return f"{f'macOS {self.macos}' if self.macos else self.system} {self.processor}"

    @property
    def apple_silicon(self) -> bool:
        return self.system == "Darwin" and self.processor == "arm64"

    def is_processor(self, name: str) -> bool:
        """Whether a program that reports this architecture runs as this process does."""
        return name == self.processor or bool(re.fullmatch(self._processor_words, name))

    @property
    def _processor_words(self) -> str:
        known = (words for words in _PROCESSOR_WORDS if re.match(words, self.processor))
        return next(known, re.escape(self.processor))

    def is_own_binary(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is meant for this system."""
        if self.system == "Darwin":
            return head.startswith(_MACHO_MAGICS)
        machine = int.from_bytes(head[18:20], "little")
        return head.startswith(b"\x7fELF") and machine == _ELF_MACHINES.get(self.processor, machine)

    def fits(self, package: Package) -> bool:
        if package.format == "wheel":
            return _installs(package.origin.name)
        if package.format not in _RUNNABLE or package.origin.name.endswith(_INSTALLERS):
            return False
        if self.apple_silicon:
            return not package.skip_reason
        if package.skip_reason:
            return self._is_named_by(package)
        if self.system == "Darwin":
            return package.claims.universal or not package.claims.arm64
        contents = {file.content for file in package.files.values()}
        mac_only = Content.MACHO in contents and Content.ELF not in contents
        return not package.claims.arm64 and not mac_only

    def _is_named_by(self, package: Package) -> bool:
        platforms = (target.platform for target in package.claims.targets)
        name = " ".join([package.origin.name, *platforms]).lower()
        if not re.search(_SYSTEM_WORDS.get(self.system, self.system.lower()), name):
            return False
        others = [words for words in _PROCESSOR_WORDS if words != self._processor_words]
        return not re.search(rf"(?<![a-z])(?:{'|'.join([*others, _RARE_PLATFORMS])})", name)


def _installs(wheel: str) -> bool:
    try:
        tags = parse_wheel_filename(wheel)[3]
    except InvalidWheelFilename:
        return False
    return not {tag.platform for tag in tags}.isdisjoint(["any", *platform_tags()])


def this_host() -> Host:
    if platform.system() == "Darwin":
        return Host("Darwin", mac.processor(), mac.version())
    return Host(platform.system(), platform.machine())
