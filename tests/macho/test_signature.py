import hashlib
import struct

import pytest
from macholib import mach_o

from mac_artifact_check._macho.facts import Signature, SignatureState
from tests.macho.support import image
from tests.support import macho_edit as edit
from tests.support.builders import fixture

SHA1, SHA256, SHORT_SHA256, SHA384 = 1, 2, 3, 4
DIGEST_SIZES = {SHA1: 20, SHA256: 32, SHORT_SHA256: 20, SHA384: 48}
SOUND = fixture("libb.dylib")
START = struct.unpack_from("<I", edit.find_command(SOUND, mach_o.LC_CODE_SIGNATURE), 8)[0]


def directory(code, kind, page_bits=12):
    page, size = 1 << page_bits, DIGEST_SIZES[kind]
    pages = [code[start : start + page] for start in range(0, len(code), page)]
    hashes = b"".join(hashlib.new(edit.HASHES[kind], each).digest()[:size] for each in pages)
    header = (0xFADE0C02, 44 + len(hashes), 0x20001, 2, 44, 0, 0, len(pages), len(code))
    return struct.pack(">9I2BxB4x", *header, size, kind, page_bits) + hashes


def signed(blobs, room=2048, data=SOUND):
    """Sign anew; `blobs` makes the signature's parts, by slot, from the bytes to cover."""
    start = struct.unpack_from("<I", edit.find_command(data, mach_o.LC_CODE_SIGNATURE), 8)[0]
    code = edit.poke_command(data, mach_o.LC_CODE_SIGNATURE, 12, "<I", room)[:start]
    parts = blobs(code)
    index, body = b"", b""
    for slot, blob in parts.items():
        index += struct.pack(">II", slot, 12 + 8 * len(parts) + len(body))
        body += blob
    head = struct.pack(">III", 0xFADE0CC0, 12 + len(index + body), len(parts))
    return (code + head + index + body).ljust(max(start + room, len(data)), b"\0")


def flip(data, offset):
    return edit.poke(data, offset, "B", data[offset] ^ 1)


def state(data):
    return image(data).signature.state


def test_linker_signature_is_valid_and_ad_hoc():
    assert image(SOUND).signature == Signature(SignatureState.VALID, "", False)


def test_unsigned():
    assert state(fixture("liba-unsigned.dylib")) is SignatureState.ABSENT


@pytest.mark.parametrize("page_bits", [12, 14])
@pytest.mark.parametrize("kind", DIGEST_SIZES)
def test_every_hash_and_page_size(kind, page_bits):
    data = signed(lambda code: {0: directory(code, kind, page_bits)})
    assert state(data) is SignatureState.VALID
    assert state(flip(data, 20_000)) is SignatureState.STALE


def test_snug_signature_with_16_kib_pages():
    data = signed(lambda code: {0: directory(code, SHA256, 14)}, room=200)
    assert state(data) is SignatureState.VALID


@pytest.mark.parametrize(
    ("spoiled", "expected"),
    [(None, SignatureState.VALID), (SHA1, SignatureState.VALID), (SHA256, SignatureState.STALE)],
)
def test_sha256_decides_when_sha1_is_beside_it(spoiled, expected):
    def blobs(code):
        return {
            slot: directory(flip(code, 5000) if kind == spoiled else code, kind)
            for slot, kind in {0: SHA1, 0x1000: SHA256}.items()
        }

    assert state(signed(blobs)) is expected


@pytest.mark.parametrize("offset", [2000, 4095, 4096, START - 1])
def test_changed_byte_names_its_page(offset):
    signature = image(flip(SOUND, offset)).signature
    assert signature.state is SignatureState.STALE
    assert signature.detail.endswith(f"from byte {offset - offset % 4096:,} on")


def test_slice_is_hashed_from_its_own_start():
    intel = fixture("liba-x86_64.dylib")
    assert state(edit.make_fat(intel, SOUND)) is SignatureState.VALID
    assert state(edit.make_fat(intel, flip(SOUND, 5000))) is SignatureState.STALE


def test_pages_beyond_the_first_read_are_hashed():
    size = 1_000_000
    moved = edit.poke_command(SOUND[:START].ljust(size, b"\1") + SOUND[START:], 0x1D, 8, "<I", size)
    data = signed(lambda code: {0: directory(code, SHA256)}, room=8192, data=moved)
    assert state(data) is SignatureState.VALID
    assert state(flip(data, size - 1)) is SignatureState.STALE


@pytest.mark.parametrize(("certificate", "expected"), [(b"", False), (b"certificate", True)])
def test_empty_certificate_slot_is_still_ad_hoc(certificate, expected):
    wrapper = struct.pack(">II", 0xFADE0B01, 8 + len(certificate)) + certificate
    data = signed(lambda code: {0: directory(code, SHA256), 0x10000: wrapper})
    assert image(data).signature == Signature(SignatureState.VALID, "", expected)


@pytest.mark.parametrize(
    ("data", "detail"),
    [
        (SOUND[:START].ljust(len(SOUND), b"\0"), "holds no signature"),
        (edit.poke(SOUND, START + 8, ">I", 0xFFFFFFFF), "holds no signature"),
        (edit.poke(SOUND, START + 16, ">I", 0xFFFFFF00), "cut short"),
        (edit.poke_command(SOUND, mach_o.LC_CODE_SIGNATURE, 12, "<I", 30), "cut short"),
        (signed(lambda code: {}), "no usable code directory"),
        (signed(lambda code: {0: directory(code[:-4096], SHA256)}), "does not cover"),
        (signed(lambda code: {0: directory(code, SHA256)}, room=128), "does not cover"),
    ],
    ids=["zeroed", "slot count", "slot offset", "header cut", "empty", "short limit", "hashes cut"],
)
def test_malformed(data, detail):
    signature = image(data).signature
    assert signature.state is SignatureState.MALFORMED
    assert detail in signature.detail


@pytest.mark.parametrize(
    ("flags", "restricts"), [(0x20002, False), (0x10002, True), (0x2000, True)]
)
def test_the_hardened_runtime_and_library_validation_restrict(flags, restricts):
    data = fixture("liba.dylib")
    directory = data.index(b"\xfa\xde\x0c\x02")
    assert image(edit.poke(data, directory + 12, ">I", flags)).signature.restricts is restricts
