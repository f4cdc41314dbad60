import struct

import pytest
from macholib import mach_o

from tests.macho.test_signature import SHA256, directory, signed
from tests.rules.wheels import (
    CORE,
    EXT,
    finding,
    severity,
    table,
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
    assert ("replaces the Developer ID" in found.advice) == bool(certificate)
