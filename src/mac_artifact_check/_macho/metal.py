"""Reads the header of a compiled Metal library, which holds programs for the GPU."""

import struct

from mac_artifact_check._macho.facts import METAL_ARCHITECTURE, FileType, Image, MachO
from mac_artifact_check._versions import MacOS

_MAGIC = b"MTLB"
_HEADER = struct.Struct("<11xB2H")  # the target system, and its major and minor version
_FOR_MACOS = 0x81


def is_metal_library(head: bytes) -> bool:
    return head.startswith(_MAGIC) and len(head) >= _HEADER.size


def read_metal_library(head: bytes) -> MachO:
    """Describes it as a binary that dyld never loads. Old compilers record no target system."""
    system, major, minor = _HEADER.unpack_from(head)
    image = Image(METAL_ARCHITECTURE, FileType.OTHER)
    if system == _FOR_MACOS:
        # Some compilers still call macOS 26 by the number that it had before its release.
        minos = MacOS(26 if major == 16 else major, minor)
        image = image._replace(platforms=("macOS",), minos=minos)
    return MachO((METAL_ARCHITECTURE,), image)
