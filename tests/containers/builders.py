"""Disk images, installers and Electron archives made on any system.

A tree is a dict from a path to its bytes, or to a `Link`. Mach-O files get mode 0755.
"""

import bz2
import gzip
import hashlib
import itertools
import json
import lzma
import plistlib
import stat
import struct
import subprocess
import tempfile
import zlib
from pathlib import Path
from xml.sax.saxutils import escape

import lzfse

from mac_artifact_check._macho.slices import is_macho
from tests.formats.support import Link
from tests.support.tools import need


def mode_of(content):
    if isinstance(content, Link):
        return stat.S_IFLNK | 0o755
    return stat.S_IFREG | (0o755 if is_macho(content) else 0o644)


def write_tree(folder, tree):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in tree.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Link):
            path.symlink_to(content.target)
        else:
            path.write_bytes(content)
            path.chmod(mode_of(content) & 0o777)
    return folder


def disk_of_folder(folder):
    """A disk with an Apple partition map and an HFS+ volume, written by xorriso."""
    command = [need("xorriso"), "-as", "mkisofs", "-quiet", "-input-charset", "utf-8", "-r"]
    command += ["-hfsplus", "-no-pad", "-V", "Demo", folder]
    return subprocess.run(command, capture_output=True, check=True).stdout


def disk(tree):
    with tempfile.TemporaryDirectory() as folder:
        return disk_of_folder(write_tree(Path(folder), tree))


def volume_of(disk):
    """The HFS+ partition alone."""
    block = int.from_bytes(disk[2:4])
    entries = (struct.unpack_from(">8x2I32x32s", disk, block * n) for n in itertools.count(1))
    first, count, _ = next(each for each in entries if each[2].startswith(b"Apple_HFS"))
    return disk[first * block : (first + count) * block]


def adc(data):
    """Repeats of one byte become copies, in both of the format's lengths."""
    out = bytearray()
    for byte, group in itertools.groupby(data):
        left = len(list(group)) - 1
        out += bytes([0x80, byte])
        while left >= 3:
            count = min(left, 67)
            out += bytes([0x40 | count - 4, 0, 0] if count > 18 else [count - 3 << 2, 0])
            left -= count
        if left:
            out += bytes([0x7F + left, *[byte] * left])
    return bytes(out)


CODECS = {
    "raw": (1, bytes),
    "adc": (0x80000004, adc),
    "zlib": (0x80000005, zlib.compress),
    "bzip2": (0x80000006, bz2.compress),
    "lzfse": (0x80000007, lzfse.compress),
    "xz": (0x80000008, lambda data: lzma.compress(data, check=lzma.CHECK_NONE, preset=0)),
}


def udif(disk, codec="zlib", *, run_bytes=8192, signature=b""):
    """The disk in a UDIF wrapper. Runs of zeros take turns at being checksummed and left out."""
    kind, compress = CODECS[codec]
    zero_kinds, data, runs, crc = itertools.cycle((0, 2)), bytearray(), [], 0
    for start in range(0, len(disk), run_bytes):
        piece = disk[start : start + run_bytes]
        used, packed = (kind, compress(piece)) if piece.strip(b"\0") else (next(zero_kinds), b"")
        if len(packed) >= len(piece):  # as hdiutil does
            used, packed = 1, piece
        runs.append((used, start // 512, len(piece) // 512, len(data), len(packed)))
        data += packed
        crc = crc if used == 2 else zlib.crc32(piece, crc)
    sectors = len(disk) // 512
    runs.append((0xFFFFFFFF, sectors, 0, len(data), 0))
    table = struct.pack(">4sI3Q32x3I124xI", b"mish", 1, 0, sectors, 0, 2, 32, crc, len(runs))
    table += b"".join(struct.pack(">I4x4Q", *run) for run in runs)
    entry = {"Data": table, "ID": "0", "Name": "whole disk (Apple_HFS : 0)"}
    index = plistlib.dumps({"resource-fork": {"blkx": [entry]}})
    signed = (len(data) + len(index), len(signature)) if signature else (0, 0)
    trailer = struct.pack(">4s3I2xH12xQ16x2I152x", b"koly", 4, 512, 1, 0, len(data), 1, 1)
    trailer += struct.pack(">2Q64x2Q40x", len(data), len(index), *signed)
    trailer += struct.pack(">3I124xIQ12x", 2, 32, zlib.crc32(crc.to_bytes(4)), 1, sectors)
    return bytes(data) + index + signature + trailer


def dmg(tree, codec="zlib", **options):
    return udif(volume_of(disk(tree)), codec, **options)


def cpio_entry(name, mode, data=b"", inode=0, links=1):
    name = name.encode() + b"\0"
    fields = (0, inode, mode, 0, 0, links, 0, 0, len(name), len(data))
    return (b"070707" + b"%06o" * 7 + b"%011o%06o%011o") % fields + name + data


def cpio(tree):
    folders = sorted({str(folder) for name in tree for folder in Path(name).parents})
    entries = [cpio_entry(name, stat.S_IFDIR | 0o755) for name in folders]
    for inode, (name, content) in enumerate(tree.items(), 1):
        data = content.target.encode() if isinstance(content, Link) else content
        entries.append(cpio_entry(f"./{name}", mode_of(content), data, inode))
    return b"".join([*entries, cpio_entry("TRAILER!!!", 0)])


def pbzx(data, block_bytes=4096):
    out = b"pbzx" + block_bytes.to_bytes(8)
    for start in range(0, len(data), block_bytes):
        piece = data[start : start + block_bytes]
        packed = min(piece, lzma.compress(piece, preset=0), key=len)
        out += struct.pack(">2Q", len(piece), len(packed)) + packed
    return out


def xar(members, *, signature=b"", ticket=b"", encoding=("x-gzip", zlib.compress)):
    """`members` maps a name to bytes, or to such a dict for a folder. Payloads are stored."""
    heap = bytearray(20) + signature

    ids = itertools.count(1)

    def listed(name, content):
        start = f'<file id="{next(ids)}"><name>{escape(name)}</name>'
        if isinstance(content, dict):
            inside = "".join(listed(*member) for member in content.items())
            return f"{start}<type>directory</type>{inside}</file>"
        style, compress = ("octet-stream", bytes) if name == "Payload" else encoding
        offset, packed = len(heap), compress(content)
        heap.extend(packed)
        return (
            f"{start}<type>file</type><data><offset>{offset}</offset>"
            f"<length>{len(packed)}</length><size>{len(content)}</size>"
            f'<encoding style="application/{style}"/><archived-checksum style="sha1">'
            f"{hashlib.sha1(packed).hexdigest()}</archived-checksum>"
            f'<extracted-checksum style="sha1">{hashlib.sha1(content).hexdigest()}'
            "</extracted-checksum></data></file>"
        )

    table = "<creation-time>2020-01-01T00:00:00</creation-time>"
    table += '<checksum style="sha1"><offset>0</offset><size>20</size></checksum>'
    if signature:
        table += (
            f'<x-signature style="CMS"><offset>20</offset><size>{len(signature)}</size>'
            '<KeyInfo xmlns="http://www.w3.org/2000/09/xmldsig#"><X509Data><X509Certificate>'
            "bGVhZg==\n</X509Certificate></X509Data></KeyInfo></x-signature>"
        )
    table += "".join(listed(*member) for member in members.items())
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n<xar><toc>{table}</toc></xar>'.encode()
    packed = zlib.compress(text)
    heap[:20] = hashlib.sha1(packed).digest()
    staple = ticket and ticket + struct.pack("<4s2HI4x", b"t8lr", 1, 2, len(ticket))
    return (
        struct.pack(">4s2H2QI", b"xar!", 28, 1, len(packed), len(text), 1) + packed + heap + staple
    )


def component(tree, location="/", *, compress=gzip.compress, scripts=None):
    listed = "".join(f'<{name} file="./{name}"/>' for name in scripts or () if "install" in name)
    info = (
        f'<pkg-info identifier="org.example.demo" version="1.0" install-location="{location}">'
        f"<scripts>{listed}</scripts></pkg-info>"
    )
    members = {"PackageInfo": info.encode(), "Payload": compress(cpio(tree))}
    return members | ({"Scripts": gzip.compress(cpio(scripts))} if scripts else {})


def pkg(*components, **options):
    distribution = (
        b'<installer-gui-script><options hostArchitectures="arm64"/></installer-gui-script>'
    )
    named = {f"part{number}.pkg": each for number, each in enumerate(components, 1)}
    return xar({"Distribution": distribution, **named}, **options)


def asar(tree, unpacked=()):
    root, data = {"files": {}}, b""
    for path, content in tree.items():
        *folders, name = path.split("/")
        folder = root
        for part in folders:
            folder = folder["files"].setdefault(part, {"files": {}})
        place = {"unpacked": True} if path in unpacked else {"offset": str(len(data))}
        folder["files"][name] = {"size": len(content), **place}
        data += b"" if path in unpacked else content
    index = json.dumps(root).encode()
    padded = index + bytes(-len(index) % 4)
    return struct.pack("<4I", 4, len(padded) + 8, len(padded) + 4, len(index)) + padded + data
