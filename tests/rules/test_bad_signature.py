import struct
from hashlib import sha256

import pytest
from macholib import mach_o

from mac_artifact_check._doubts.binaries import BinaryDoubt
from tests.macho.test_signature import SHA256, directory, signed
from tests.rules.wheels import (
    CORE,
    EXT,
    finding,
    severity,
    table,
    versions,
)
from tests.support import macho_edit as edit
from tests.support.builders import fixture

STALE = fixture("ext.so").replace(b"ext_call", b"ext_cell")
UNSIGNED = fixture("liba-unsigned.dylib")
CASES = {
    "absent": ("error", {EXT: fixture("ext-unsigned.so")}),
    "stale": ("error", {EXT: STALE}),
    "on a linked library": ("error", {EXT: fixture("ext-rpath.so"), "demo/liba.dylib": UNSIGNED}),
    "on a library that nothing links": ("error", CORE | {"demo/liba.dylib": UNSIGNED}),
    "only the Intel slice is unsigned": (
        None,
        {EXT: edit.make_fat(fixture("ext-x86_64.so"), fixture("ext.so"))},
    ),
    "an object file": (None, CORE | {"demo/a.cpp.o": fixture("object.o")}),
    "a dSYM file": (None, CORE | {"demo/a.dSYM/a": edit.poke(UNSIGNED, 12, "<I", mach_o.MH_DSYM)}),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("bad-signature", files, **options) == expected


@pytest.mark.parametrize("certificate", [b"", b"certificate"])
@pytest.mark.parametrize("rule", ["bad-signature", "external-library", "malformed-binary"])
def test_ad_hoc_signing_is_said_to_replace_a_developer_id(rule, certificate):
    data = {
        "bad-signature": fixture("ext.so"),
        "external-library": fixture("ext-homebrew.so"),
        "malformed-binary": fixture("ext-duprpath-sdk154.so"),
    }[rule]
    wrapper = struct.pack(">II", 0xFADE0B01, 8 + len(certificate)) + certificate
    data = signed(lambda code: {0: directory(code, SHA256), 0x10000: wrapper}, data=data)
    found = finding(
        {EXT: data.replace(b"ext_call", b"ext_cell") if rule == "bad-signature" else data}
    )
    assert (found.rule, found.commands[-1]) == (rule, f"codesign --force --sign - {EXT}")
    assert ("Developer ID" in found.advice) == bool(certificate)


def with_long_tail(data):
    """Put two pages that no table uses before the signature, as long symbol names would."""
    start = struct.unpack_from("<I", edit.find_command(data, mach_o.LC_CODE_SIGNATURE), 8)[0]
    longer = data[:start] + bytes(1 << 15) + data[start:]
    return edit.poke_command(longer, mach_o.LC_CODE_SIGNATURE, 8, "<I", start + (1 << 15))


def with_wrong_last_hash(data):
    """As Bun signed it: the last page was padded with zeros before it was hashed."""

    def blobs(code):
        last = code[len(code) - len(code) % 4096 :]
        right, wrong = (sha256(page).digest() for page in (last, last.ljust(4096, b"\0")))
        return {0: directory(code, SHA256).replace(right, wrong)}

    return signed(blobs, data=data)


def test_a_wrong_hash_of_a_page_that_is_never_read_matters_only_on_macos_27():
    found = finding({EXT: with_wrong_last_hash(with_long_tail(fixture("ext.so")))})
    assert (found.severity, versions(found)) == ("warning", "macOS 27.0 and later")
    assert BinaryDoubt.ONLY_LAST_PAGE.why in found.severity_reason


def test_a_wrong_hash_of_a_last_page_that_dyld_reads_is_an_error():
    found = finding({EXT: with_wrong_last_hash(fixture("ext.so"))})
    assert (found.severity, versions(found)) == ("error", "every macOS")
