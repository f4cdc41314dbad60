"""Our editor and signer against Apple's cctools, sigtool and LLVM's readers."""

import re
import struct
import subprocess
import zipfile

import pytest
from macholib import mach_o

from mac_artifact_check._remedy.macho import links
from tests.fix.support import LIBA, SYSTEM, blobs_of, edited, signature_offset, slices_of
from tests.macho.support import image
from tests.macho.test_other_readers import WHEELS
from tests.support import macho_edit as edit
from tests.support.builders import fixture
from tests.support.published import fetch
from tests.support.tools import need

CCTOOLS = "arm64-apple-darwin20.0.0-"
FILES = ["libb.dylib", "libb-chained.dylib", "ext-rpath.so", "tool-rpath"]
NEW = "@loader_path/../some/longer/way/to/liba.dylib"


@pytest.fixture
def run(tmp_path):
    """Runs a tool on a copy of the bytes, and gives its output and the file afterwards."""

    def run(data, program, *arguments):
        (path := tmp_path / "file").write_bytes(data)
        command = [need(program), *(path if each == "FILE" else each for each in arguments)]
        return subprocess.run(command, capture_output=True, check=True).stdout, path.read_bytes()

    return run


def comparable(data):
    """The arm64 slice up to its signature, without the three fields that hold that one's size."""
    data = slices_of(data)["arm64"]
    masked = data[: signature_offset(data)]
    for command in edit.commands(data):
        if command[8:18] == b"__LINKEDIT":
            masked = masked.replace(
                command, command[:32] + bytes(8) + command[40:48] + command[56:]
            )
        elif edit.kind_of(command) == mach_o.LC_CODE_SIGNATURE:
            masked = masked.replace(command, command[:12])
    return masked


def page_hashes(directory):
    start, count = struct.unpack_from(">I8xI", directory, 16)
    return directory[start : start + 32 * count]


def assert_tools_agree(run, data, old):
    for step, flags in (
        ((links.relink, old, NEW), ("-change", old, NEW)),
        ((links.add_rpath, "@loader_path/new"), ("-add_rpath", "@loader_path/new")),
    ):
        ours = edited(data, step)
        _, theirs = run(data, f"{CCTOOLS}install_name_tool", *flags, "FILE")
        assert comparable(ours) == comparable(theirs)
    arm64 = slices_of(ours)["arm64"]
    generated, _ = run(arm64, "sigtool", "--file", "FILE", "generate")
    theirs = blobs_of(arm64[: signature_offset(arm64)] + generated)[0]
    assert page_hashes(blobs_of(arm64)[0]) == page_hashes(theirs)
    run(ours, f"{CCTOOLS}install_name_tool", "-delete_rpath", "@loader_path/new", "FILE")


def bindings(run, data):
    """What LLVM finds in the bind tables and the symbol table, with each library's short name."""
    flags = ("--macho", "--arch=arm64", "--bind", "--lazy-bind", "--dyld-info")
    tables = run(data, "llvm-objdump-19", *flags, "FILE")[0]
    symbols = run(data, "llvm-nm-19", "--arch=arm64", "-mu", "FILE")[0]
    return re.sub(r"[ \t]+", " ", (tables + symbols).decode())


def assert_only_libsystem_became_flat(run, data):
    expected = bindings(run, data).replace("(from libSystem)", "(dynamically looked up)")
    expected = expected.replace(" libSystem ", " flat-namespace ")
    assert bindings(run, edited(data, (links.unlink, SYSTEM))) == expected


@pytest.mark.parametrize("name", FILES)
def test_cctools_and_sigtool_write_the_same(name, run):
    assert_tools_agree(run, fixture(name), LIBA)


def test_they_agree_on_a_universal_file(run):
    assert_tools_agree(run, fixture("liba-fat.dylib"), SYSTEM)


def test_a_first_signature_is_placed_where_cctools_places_it(run):
    data = fixture("ext-unsigned.so")
    flags = ("-i", "FILE", "-a", "arm64", "1024", "-o", "FILE")
    assert comparable(edited(data)) == comparable(
        run(data, f"{CCTOOLS}codesign_allocate", *flags)[1]
    )


@pytest.mark.parametrize("name", FILES)
def test_llvm_finds_the_same_bindings_after_a_link_is_dropped(name, run):
    assert_only_libsystem_became_flat(run, fixture(name))


@pytest.mark.published
@pytest.mark.parametrize("project", ["pyzmq", "shapely"])
def test_they_agree_on_published_libraries(project, run):
    purl = next(purl for purl in WHEELS if f"/{project}@" in purl)
    with zipfile.ZipFile(fetch(purl, WHEELS[purl])) as wheel:
        data = wheel.read(max(name for name in wheel.namelist() if name.endswith(".dylib")))
    assert_tools_agree(run, data, image(data).links[0].name)
    assert_only_libsystem_became_flat(run, data)
