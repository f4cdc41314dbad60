"""Edits to thin 64-bit Mach-O files, bytes in and bytes out.

Every edit renews the page hashes, so that it brings in one fault and no stale signature.
New load commands must fit in the header padding; the fixtures have 1 KiB of it.
"""

import hashlib
import struct

from macholib import mach_o

HEADER_SIZE = 32
LINK_COMMANDS = (
    mach_o.LC_LOAD_DYLIB,
    mach_o.LC_LOAD_WEAK_DYLIB,
    mach_o.LC_REEXPORT_DYLIB,
    mach_o.LC_LOAD_UPWARD_DYLIB,
)
HASHES = {1: "sha1", 2: "sha256", 3: "sha256", 4: "sha384"}


def kind_of(command):
    return struct.unpack_from("<I", command)[0]


def commands(data):
    """The load commands, each as its bytes."""
    found, offset = [], HEADER_SIZE
    for _ in range(struct.unpack_from("<I", data, 16)[0]):
        size = struct.unpack_from("<I", data, offset + 4)[0]
        found.append(data[offset : offset + size])
        offset += size
    return found


def find_command(data, kind):
    return next((command for command in commands(data) if kind_of(command) == kind), None)


def with_commands(data, new):
    old_end = HEADER_SIZE + struct.unpack_from("<I", data, 20)[0]
    head = data[:16] + struct.pack("<II", len(new), sum(map(len, new))) + data[24:HEADER_SIZE]
    head = b"".join([head, *new]).ljust(old_end, b"\0")
    assert not any(data[old_end : len(head)]), "no room for the new load commands"
    return resign(head + data[len(head) :])


def map_commands(data, edit):
    """Replace each command with `edit(command)`; None drops it."""
    return with_commands(data, [new for old in commands(data) if (new := edit(old))])


def add_command(data, command):
    return with_commands(data, [*commands(data), command])


def remove_commands(data, *kinds):
    return map_commands(data, lambda command: None if kind_of(command) in kinds else command)


def poke(data, offset, layout, *values):
    """Overwrite fields with `struct.pack(layout, *values)`. This alone does not re-sign."""
    packed = struct.pack(layout, *values)
    return data[:offset] + packed + data[offset + len(packed) :]


def poke_command(data, kind, offset, layout, *values):
    """Overwrite fields of every command of one kind."""
    return map_commands(
        data, lambda c: poke(c, offset, layout, *values) if kind_of(c) == kind else c
    )


def _named_command(kind, name, fields=b""):
    text = name.encode(errors="surrogateescape")
    start = 12 + len(fields)
    size = (start + len(text) + 8) & ~7
    return (struct.pack("<III", kind, size, start) + fields + text).ljust(size, b"\0")


def name_in(command):
    return command[struct.unpack_from("<I", command, 8)[0] :].split(b"\0")[0].decode()


def add_link(data, name, kind=mach_o.LC_LOAD_DYLIB):
    return add_command(data, _named_command(kind, name, bytes(12)))


def change_link(data, old, new=None, kind=None):
    """Give the link called `old` another name, another kind of command, or both."""
    matches = [c for c in commands(data) if kind_of(c) in LINK_COMMANDS and name_in(c) == old]
    assert matches, f"nothing links {old}"
    return map_commands(
        data,
        lambda c: _named_command(kind or kind_of(c), new or old, c[12:24]) if c in matches else c,
    )


def add_rpath(data, path):
    return add_command(data, _named_command(mach_o.LC_RPATH, path))


def set_rpaths(data, *paths):
    kept = [command for command in commands(data) if kind_of(command) != mach_o.LC_RPATH]
    return with_commands(data, kept + [_named_command(mach_o.LC_RPATH, path) for path in paths])


def set_install_name(data, name):
    old = find_command(data, mach_o.LC_ID_DYLIB)
    new = _named_command(mach_o.LC_ID_DYLIB, name, old[12:24])
    return map_commands(data, lambda command: new if command == old else command)


def _set_version(data, offset, version):
    major, _, minor = version.partition(".")
    packed = int(major) << 16 | int(minor or 0) << 8
    return poke_command(data, mach_o.LC_BUILD_VERSION, offset, "<I", packed)


def set_minos(data, version):
    return _set_version(data, 12, version)


def set_sdk(data, version):
    return _set_version(data, 16, version)


def set_platform(data, number):
    return poke_command(data, mach_o.LC_BUILD_VERSION, 8, "<I", number)


def rename_symbol(data, old, new):
    """Respell an import, or an export that shares no prefix with another, at the same length."""
    assert len(old) == len(new) and old.encode() + b"\0" in data
    return resign(data.replace(old.encode() + b"\0", new.encode() + b"\0"))


def resign(data):
    """Recompute the page hashes of every code directory. An unsigned file comes back as it is."""
    command = find_command(data, mach_o.LC_CODE_SIGNATURE)
    if command is None:
        return data
    signed = bytearray(data)
    start = struct.unpack_from("<I", command, 8)[0]
    for index in range(struct.unpack_from(">I", data, start + 8)[0]):
        slot, offset = struct.unpack_from(">II", data, start + 12 + 8 * index)
        if slot == 0 or 0x1000 <= slot <= 0x1004:
            _rehash(signed, start + offset)
    return bytes(signed)


def _rehash(data, directory):
    hashes, pages, limit, size, kind, shift = struct.unpack_from(">I8xIIBBxB", data, directory + 16)
    for index in range(pages):
        page = data[index << shift : min(index + 1 << shift, limit)]
        slot = directory + hashes + index * size
        data[slot : slot + size] = hashlib.new(HASHES[kind], page).digest()[:size]


def make_fat(*slices, alignment=1 << 14):
    """A universal file from thin ones."""
    table, body = struct.pack(">II", mach_o.FAT_MAGIC, len(slices)), b""
    for data in slices:
        body += bytes(-len(body) % alignment)
        cpu = struct.unpack_from("<II", data, 4)
        table += struct.pack(">5I", *cpu, alignment + len(body), len(data), 14)
        body += data
    return table.ljust(alignment, b"\0") + body
