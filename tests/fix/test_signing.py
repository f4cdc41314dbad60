"""What a new signature keeps, says and refuses."""

import hashlib
import struct

import pytest

from mac_artifact_check._macho.facts import Signature, SignatureState
from mac_artifact_check._remedy.macho import links
from mac_artifact_check._remedy.refusal import RefusedError
from tests.fix.support import (
    blob,
    blobs_of,
    edited,
    edited_with_remarks,
    signature_offset,
    with_blobs,
    with_certificate,
)
from tests.macho.support import image
from tests.support import macho_edit as edit
from tests.support.builders import fixture

TOUCH = (links.add_rpath, "@loader_path")
AD_HOC = Signature(SignatureState.VALID)


def identifier(data):
    directory = blobs_of(data)[0]
    return directory[int.from_bytes(directory[20:24]) :].split(b"\0")[0]


def special_hash(data, slot):
    directory = blobs_of(data)[0]
    start = int.from_bytes(directory[16:20]) - 32 * slot
    return directory[start : start + 32]


def with_signed_blobs(data, blobs):
    """Adds the blobs, and makes room for their hashes in the code directory."""
    directory = blobs_of(data)[0]
    start = int.from_bytes(directory[16:20])
    hashes = b"".join(hashlib.sha256(blobs.get(slot, b"")).digest() for slot in range(7, 0, -1))
    directory = directory[:start] + hashes + directory[start:]
    directory = edit.poke(edit.poke(directory, 4, ">I", len(directory)), 24, ">I", 7)
    return with_blobs(data, {0: edit.poke(directory, 16, ">I", start + len(hashes)), **blobs})


def test_a_first_signature_is_aligned_and_ends_the_file():
    result = edited(fixture("ext-unsigned.so"))
    assert (image(result).signature, identifier(result)) == (AD_HOC, b"file")
    assert signature_offset(result) % 16 == len(result) % 16 == 0
    assert struct.unpack_from(">2I", blobs_of(result)[0], 8) == (0x20400, 0x2)


def test_the_identifier_and_entitlements_stay_and_the_requirements_go():
    kept = {5: blob(0xFADE7171, b"<plist>allow-jit</plist>"), 7: blob(0xFADE7172, b"der")}
    data = with_signed_blobs(fixture("tool"), {2: blob(0xFADE0C01, b"a certificate"), **kept})
    result = edited(data, TOUCH)
    blobs = blobs_of(result)
    assert (image(result).signature.state, identifier(result)) == (SignatureState.VALID, b"tool")
    assert (blobs[5], blobs[7], blobs[2]) == (kept[5], kept[7], blob(0xFADE0C01, bytes(4)))
    for slot in range(1, 8):
        expected = hashlib.sha256(blobs[slot]).digest() if slot in blobs else bytes(32)
        assert special_hash(result, slot) == expected


def test_an_embedded_info_plist_is_covered():
    data = edit.resign(fixture("tool").replace(b"__text".ljust(12, b"\0"), b"__info_plist"))
    size, start = struct.unpack_from("<QI", data, data.index(b"__info_plist") + 40)
    expected = hashlib.sha256(data[start : start + size]).digest()
    assert special_hash(edited(data, TOUCH), 1) == expected


def test_a_certificate_is_dropped_only_when_allowed_and_needed():
    data = with_certificate(fixture("tool"))
    assert edited(data) == data
    with pytest.raises(RefusedError, match="--drop-signature"):
        edited(data, TOUCH)
    result, remarks = edited_with_remarks(data, TOUCH, drop_signature=True)
    assert image(result).signature == AD_HOC
    assert "notarization" in remarks[-1]


def test_signing_changed_pages_is_remarked_on():
    result, remarks = edited_with_remarks(fixture("ext.so").replace(b"ext_call", b"ext_cell"))
    assert image(result).signature == AD_HOC
    assert "does not match 1 of the file's" in remarks[-1]
    assert edited_with_remarks(fixture("ext.so"), TOUCH)[1] == remarks[:1]


def test_a_wrecked_signature_is_replaced():
    data = fixture("ext.so")
    assert image(edited(edit.poke(data, signature_offset(data), "64x"))).signature == AD_HOC


def test_stray_bytes_are_cut_off_but_an_appended_payload_is_not():
    data = fixture("tool")
    assert edited(data + b"stray", TOUCH) == edited(data, TOUCH)
    with pytest.raises(RefusedError, match="70,000 bytes were appended"):
        edited(data + b"payload" * 10_000, TOUCH)
