"""Runs the editor on bytes, and takes a signed slice apart."""

import struct
import tempfile
import zipfile
from pathlib import Path

from macholib import mach_o
from wheel._commands import parser

from mac_artifact_check._macho.slices import read_slices
from mac_artifact_check._remedy.macho.editor import edit_binary
from tests.macho.support import image
from tests.support import macho_edit as edit

SYSTEM = "/usr/lib/libSystem.B.dylib"
LIBA = "@rpath/liba.dylib"


def edited_with_remarks(data, *steps, name="file", drop_signature=False):
    """Each step is a function of the editor and its arguments."""
    edits = [lambda draft, step=step: step[0](draft, *step[1:]) for step in steps]
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "old"), Path(folder, "new")
        source.write_bytes(data)
        remarks = edit_binary(source, target, name, edits, drop_signature=drop_signature)
        return target.read_bytes(), remarks


def edited(data, *steps, **options):
    return edited_with_remarks(data, *steps, **options)[0]


def slices_of(data):
    table = read_slices(data, len(data))
    return {each.architecture: data[each.span.offset : each.span.end] for each in table}


def providers(data):
    """The library that each import comes from, or its special ordinal."""
    found = image(data)
    names = dict(enumerate((link.name for link in found.links), 1))
    return {each.name: names.get(each.ordinal, each.ordinal) for each in found.imports}


def signature_offset(data):
    command = edit.find_command(data, mach_o.LC_CODE_SIGNATURE)
    return struct.unpack_from("<I", command, 8)[0] if command else len(data)


def blobs_of(data):
    """The parts of a thin file's signature, by slot."""
    signature = data[signature_offset(data) :]
    index = signature[12 : 12 + 8 * int.from_bytes(signature[8:12])]
    return {
        slot: signature[start : start + int.from_bytes(signature[start + 4 : start + 8])]
        for slot, start in struct.iter_unpack(">2I", index)
    }


def with_blobs(data, blobs):
    """A signed thin file whose signature holds these blobs too. Its page hashes stay right."""
    blobs, start = blobs_of(data) | blobs, signature_offset(data)
    index, offset = b"", 12 + 8 * len(blobs)
    for slot, blob in blobs.items():
        index, offset = index + struct.pack(">2I", slot, offset), offset + len(blob)
    header = struct.pack(">3I", 0xFADE0CC0, offset, len(blobs))
    data = data[:start] + b"".join([header, index, *blobs.values()])

    def resized(command):
        if command[8:18] != b"__LINKEDIT":
            return command
        file_offset = struct.unpack_from("<Q", command, 40)[0]
        return edit.poke(command, 32, "<3Q", 1 << 14, file_offset, len(data) - file_offset)

    sized = edit.poke_command(data, mach_o.LC_CODE_SIGNATURE, 12, "<I", offset)
    return edit.map_commands(sized, resized)


def blob(magic, body):
    return struct.pack(">2I", magic, 8 + len(body)) + body


def with_certificate(data):
    return with_blobs(data, {0x10000: blob(0xFADE0B01, b"stands in for a certificate chain")})


def first_section_offset(data):
    segments = (c for c in edit.commands(data) if edit.kind_of(c) == mach_o.LC_SEGMENT_64)
    offsets = (o for c in segments for (o,) in struct.iter_unpack("<48xI28x", c[72:]))
    return min(filter(None, offsets))


def with_room(data, room):
    """Fill the header with a harmless command until only `room` bytes are free."""
    size = first_section_offset(data) - 32 - sum(map(len, edit.commands(data))) - room
    size -= size % 8
    return edit.add_command(data, struct.pack("<2I", mach_o.LC_IDENT, size).ljust(size, b"\0"))


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def assert_unpacks(wheel):
    """`wheel unpack` verifies every hash in RECORD."""
    with tempfile.TemporaryDirectory() as folder:
        arguments = parser().parse_args(["unpack", "--dest", folder, str(wheel)])
        arguments.func(arguments)


def reasons(report):
    """Why each remaining finding was not mended."""
    details = (detail for finding in report.findings for detail in finding.details)
    return " ".join(text for label, text in details if label == "not mended")


def repairs(report):
    return " ".join(repair.description for repair in report.repairs)
