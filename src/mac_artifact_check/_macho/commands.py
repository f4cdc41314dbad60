"""Decodes a slice's load commands."""

import struct
from collections import defaultdict
from typing import NamedTuple

from macholib import mach_o

from mac_artifact_check._macho.encoding import MalformedError, read_string
from mac_artifact_check._macho.facts import Link
from mac_artifact_check._versions import FIRST_ARM64, MacOS

LINK_COMMANDS = {
    mach_o.LC_LOAD_DYLIB,
    mach_o.LC_LOAD_WEAK_DYLIB,
    mach_o.LC_REEXPORT_DYLIB,
    mach_o.LC_LOAD_UPWARD_DYLIB,
}
_FLAGGED_LINK_MARKER = 0x1A741800
_PLATFORMS = {
    1: "macOS",
    2: "iOS",
    3: "tvOS",
    4: "watchOS",
    6: "Mac Catalyst",
    7: "iOS-simulator",
    8: "tvOS-simulator",
    9: "watchOS-simulator",
    11: "visionOS",
    12: "visionOS-simulator",
}
_OLD_PLATFORM_COMMANDS = {
    mach_o.LC_VERSION_MIN_MACOSX: "macOS",
    mach_o.LC_VERSION_MIN_IPHONEOS: "iOS",
    mach_o.LC_VERSION_MIN_TVOS: "tvOS",
    mach_o.LC_VERSION_MIN_WATCHOS: "watchOS",
}
_LINKERS = {3: "ld", 4: "lld", 5: "zig"}


class Span(NamedTuple):
    offset: int = 0
    size: int = 0

    @property
    def end(self) -> int:
        return self.offset + self.size


class Section(NamedTuple):
    name: str
    memory: Span
    file_offset: int
    flags: int


class Segment(NamedTuple):
    name: str
    memory: Span
    file: Span
    protection: int
    flags: int
    sections: list[Section]


class Build(NamedTuple):
    platform: str
    minos: MacOS
    sdk: MacOS
    linker: str = ""


class Commands:
    def __init__(self, data: bytes, count: int) -> None:
        self.by_kind: dict[int, list[bytes]] = defaultdict(list)
        self.links: list[Link] = []
        self.size = len(data)
        offset = 0
        for _ in range(count):
            kind, size = struct.unpack_from("<2I", data, offset)
            if size < 8 or offset + size > len(data):
                raise MalformedError("a load command runs past the end of the load commands")
            command = data[offset : offset + size]
            self.by_kind[kind].append(command)
            if kind in LINK_COMMANDS:
                self.links.append(_link(kind, command))
            offset += size
        self.rpaths = [_path(command) for command in self.by_kind[mach_o.LC_RPATH]]
        self.install_name = next(map(_path, self.by_kind[mach_o.LC_ID_DYLIB]), None)
        self.segments = [_segment(command) for command in self.by_kind[mach_o.LC_SEGMENT_64]]

    def fields(self, kind: int, count: int) -> tuple[int, ...]:
        """The first 32-bit fields of the command of this kind, or zeros if there is none."""
        found = self.by_kind.get(kind)
        return struct.unpack_from(f"<{count}I", found[0], 8) if found else (0,) * count

    def span(self, kind: int) -> Span:
        return Span(*self.fields(kind, 2))

    def tables(self) -> dict[str, Span]:
        """Where dyld finds imports and exports. The symbol table is its last resort for both."""
        spans = {}
        for kind in (mach_o.LC_DYLD_INFO, mach_o.LC_DYLD_INFO_ONLY):
            if self.by_kind.get(kind):
                info = self.fields(kind, 10)
                spans = {
                    "bind": Span(*info[2:4]),
                    "lazy": Span(*info[6:8]),
                    "trie": Span(*info[8:]),
                }
        if self.by_kind.get(mach_o.LC_DYLD_EXPORTS_TRIE):
            spans["trie"] = self.span(mach_o.LC_DYLD_EXPORTS_TRIE)
        if (fixups := self.span(mach_o.LC_DYLD_CHAINED_FIXUPS)).size:
            spans["fixups"] = fixups
        if "trie" not in spans or not spans.keys() & {"bind", "fixups"}:
            start, count, *strings = self.fields(mach_o.LC_SYMTAB, 4)
            spans |= {"symbols": Span(start, 16 * count), "strings": Span(*strings)}
        return spans

    def builds(self) -> list[Build]:
        builds = [_build(command) for command in self.by_kind[mach_o.LC_BUILD_VERSION]]
        for kind, platform in _OLD_PLATFORM_COMMANDS.items():
            if self.by_kind.get(kind):
                minos, sdk = self.fields(kind, 2)
                builds.append(Build(platform, _version(minos), _version(sdk or minos)))
        builds.sort(key=lambda build: build.platform != "macOS")
        return builds or [Build("macOS", FIRST_ARM64, FIRST_ARM64)]


def _path(command: bytes) -> str:
    return read_string(command, struct.unpack_from("<I", command, 8)[0])


def _link(kind: int, command: bytes) -> Link:
    if struct.unpack_from("<2I", command, 8) == (28, _FLAGGED_LINK_MARKER):
        (flags,) = struct.unpack_from("<I", command, 24)
        return Link(_path(command), weak=flags & 3 == 1, reexport=bool(flags & 2))
    return Link(_path(command), kind == mach_o.LC_LOAD_WEAK_DYLIB, kind == mach_o.LC_REEXPORT_DYLIB)


def _name(padded: bytes) -> str:
    return read_string(padded + b"\0", 0)


def _segment(command: bytes) -> Segment:
    name, *spans, protection, count, flags = struct.unpack_from("<16s4Q4x3I", command, 8)
    if 72 + 80 * count > len(command):
        raise MalformedError("a segment counts more sections than it holds")
    sections = [
        Section(_name(title), Span(address, size), offset, kind)
        for title, address, size, offset, kind in struct.iter_unpack(
            "<16s16x2QI12xI12x", command[72 : 72 + 80 * count]
        )
    ]
    return Segment(_name(name), Span(*spans[:2]), Span(*spans[2:]), protection, flags, sections)


def _version(packed: int) -> MacOS:
    return MacOS(packed >> 16, packed >> 8 & 0xFF)


def _build(command: bytes) -> Build:
    platform, minos, sdk, count = struct.unpack_from("<4I", command, 8)
    linker = ""
    for tool, version in struct.iter_unpack("<2I", command[24 : 24 + 8 * count]):
        if tool in _LINKERS:
            number = f"{version >> 16}.{version >> 8 & 0xFF}.{version & 0xFF}"
            linker = f"{_LINKERS[tool]} {number.removesuffix('.0') if version else ''}".strip()
    name = _PLATFORMS.get(platform, f"platform {platform}")
    return Build(name, _version(minos), _version(sdk), linker)
