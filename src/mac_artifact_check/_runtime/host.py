"""This machine, and which packages are meant for it."""

import platform
from typing import NamedTuple

from packaging.tags import mac_platforms, platform_tags
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from mac_artifact_check._formats.package import Content, Package
from mac_artifact_check._platforms import Cpu, System, platform_in
from mac_artifact_check._runtime import mac
from mac_artifact_check._versions import MacOS

_SYSTEMS = {"Darwin": System.MACOS, "Linux": System.LINUX}
_MACHO_MAGICS = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_ELF_MACHINES = {"x86_64": 62, "aarch64": 183}
_INSTALLERS = (".deb", ".rpm", ".snap", ".flatpak")


class RuntimeHost(NamedTuple):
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
        cpus = platform_in(name).cpus
        return name == self.processor or cpus == self._cpus != {Cpu.OTHER}

    @property
    def _cpus(self) -> frozenset[Cpu]:
        return platform_in(self.processor).cpus or frozenset([Cpu.OTHER])

    def is_own_binary(self, head: bytes) -> bool:
        """Whether a file that starts with these bytes is meant for this system."""
        if self.system == "Darwin":
            return head.startswith(_MACHO_MAGICS)
        machine = int.from_bytes(head[18:20], "little")
        return head.startswith(b"\x7fELF") and machine == _ELF_MACHINES.get(self.processor, machine)

    def wheel_platforms(self) -> list[str]:
        """The platform tags that install here, best first."""
        if not self.macos:
            return list(platform_tags())
        # packaging would ask platform.mac_ver(), which says 16 on macOS 26 to an older Python.
        processor = "arm64" if self.apple_silicon else "x86_64"
        return list(mac_platforms((self.macos.major, self.macos.minor), processor))

    def fits(self, package: Package) -> bool:
        """Whether the package is meant for this machine, and can be tried without an installer."""
        if package.origin.name.endswith(_INSTALLERS):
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
        named = platform_in(name)
        if _SYSTEMS.get(self.system) not in named.systems or "musl" in name:
            return False
        # With no processor, a name such as conda's `linux-64` means Intel.
        cpus = named.cpus - {Cpu.UNIVERSAL} or (
            {Cpu.X86_64} if "64" in name[named.start : named.end] else self._cpus
        )
        return cpus == self._cpus != {Cpu.OTHER}

    def installs_wheel(self, wheel: str) -> bool:
        try:
            tags = parse_wheel_filename(wheel)[3]
        except InvalidWheelFilename:
            return False
        return not {tag.platform for tag in tags}.isdisjoint(["any", *self.wheel_platforms()])


def this_host() -> RuntimeHost:
    if platform.system() == "Darwin":
        return RuntimeHost("Darwin", mac.processor(), mac.version())
    return RuntimeHost(platform.system(), platform.machine())
