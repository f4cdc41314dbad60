import pytest

from tests.macho.support import make_trie, with_trie
from tests.rules.wheels import (
    EXT,
    binary,
    finding,
    severity,
    table,
)
from tests.support.builders import fixture


def bundling(folder, install_name):
    return {
        f"{folder}/ext.so": binary("ext-omp.so", "@loader_path/libomp.dylib"),
        f"{folder}/libomp.dylib": binary("libomp.dylib", id=install_name),
    }


def defining(name, data, flags=4):
    """The file with its exports replaced by a module's init function and one weak definition."""
    edges = [(b"_PyInit_ext", 1), (name.encode(), 2)]
    return with_trie(data, make_trie((b"", edges), (b"\0\0", []), (bytes([flags, 0]), [])))


def sharing(ours, theirs, *links, flags=4):
    host = {"host/liba.dylib": defining(theirs, fixture("liba.dylib"), flags)}
    return {EXT: defining(ours, binary("ext.so", also=links))}, {"beside": {"host": host}}


PROTOBUF = "__ZZN6google8protobuf6SymbolC1EvE11null_symbol"
ABSEIL = "__ZN4absl12lts_202508144CordD2Ev"
OWN, SHARED = bundling("demo", "/DLC/libomp.dylib"), "@rpath/libomp.dylib"
HOST = {"beside": {"host": bundling("host", SHARED)}}
BY_RPATH = {EXT: fixture("ext-omp.so"), "demo/libomp.dylib": fixture("libomp.dylib")}
CASES = {
    "one copy": (None, OWN),
    "the same abseil": ("warning", *sharing(ABSEIL, ABSEIL)),
    "another release of abseil": (None, *sharing(ABSEIL, ABSEIL.replace("2025", "2024"))),
    "another library's template": (None, *sharing("__ZN3fmt1fEv", "__ZN3fmt1fEv")),
    "a definition that is not weak": (None, *sharing(PROTOBUF, PROTOBUF, flags=0)),
    "the companion's protobuf is linked": (
        None,
        *sharing(PROTOBUF, PROTOBUF, "@loader_path/../host/liba.dylib"),
    ),
    "a second in a companion": ("warning", OWN, HOST),
    "a second in the wheel": ("warning", OWN | bundling("demo/sub", "/DLC/sub/libomp.dylib")),
    "a spare that nothing links": (None, OWN | {"demo/old/libomp.dylib": fixture("libomp.dylib")}),
    "one @rpath name, so loaded once": (None, BY_RPATH, HOST),
    "one install name, but linked by path": ("warning", bundling("demo", SHARED), HOST),
    "the companion's copy is used": (
        None,
        {EXT: binary("ext-omp.so", rpaths=["@loader_path/../host"])},
        HOST,
    ),
}


@pytest.mark.parametrize(**table(CASES))
def test_severity(expected, files, options):
    assert severity("duplicate-runtime", files, **options) == expected


def test_merged_copies_of_protobuf_are_named():
    files, options = sharing(PROTOBUF, PROTOBUF)
    found = finding(files, **options)
    assert (found.severity, found.paths, found.symbols) == ("warning", (EXT,), (PROTOBUF,))
    assert "host/liba.dylib each hold a copy of protobuf" in found.message
