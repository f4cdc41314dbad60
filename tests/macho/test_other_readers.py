"""Our reader against macholib and llvm-objdump, on the fixtures and on published wheels."""

import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from macholib import mach_o
from macholib.MachO import MachO

from mac_artifact_check._macho.facts import FileType, Link, SignatureState
from mac_artifact_check._macho.slices import is_macho
from mac_artifact_check._macho.trie import Trie
from tests.fixtures.macho.build import FAT, THIN
from tests.macho.support import image
from tests.support.builders import FIXTURES
from tests.support.macho_edit import LINK_COMMANDS
from tests.support.published import fetch
from tests.support.tools import need

WHEELS = dict(
    map(str.split, (Path(__file__).parent / "published_wheels.txt").read_text().splitlines())
)
CPU_TYPES = {"arm64": 0x100000C, "x86_64": 0x1000007}
SPECIAL_ORDINALS = {0: "this-image", -1: "main-executable", -2: "flat-namespace", -3: "weak"}


def assert_macholib_agrees(path, ours):
    headers = MachO(str(path), allow_unknown_load_commands=True).headers
    [header] = [each for each in headers if each.header.cputype == CPU_TYPES[ours.architecture]]
    commands = [(load.cmd, fields, data) for load, fields, data in header.commands]

    def names(*kinds):
        return [
            (kind, data.split(b"\0")[0].decode()) for kind, _, data in commands if kind in kinds
        ]

    assert ours.file_type == header.header.filetype
    assert list(ours.links) == [
        Link(name, kind == mach_o.LC_LOAD_WEAK_DYLIB, kind == mach_o.LC_REEXPORT_DYLIB)
        for kind, name in names(*LINK_COMMANDS)
    ]
    assert list(ours.rpaths) == [name for _, name in names(mach_o.LC_RPATH)]
    assert ours.install_name == dict(names(mach_o.LC_ID_DYLIB)).get(mach_o.LC_ID_DYLIB)
    for kind, fields, _ in commands:
        if kind == mach_o.LC_BUILD_VERSION:
            assert ours.minos == divmod(fields.minos >> 8, 256)
            assert ours.sdk == divmod(fields.sdk >> 8, 256)


def objdump(path, ours, flag):
    command = [need("llvm-objdump-19"), "--macho", f"--arch={ours.architecture}", flag, path]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def objdump_imports(path, ours):
    """(name, library, weak, lazy) as objdump tells them: it omits `weak` from lazy binds."""
    if ours.chained_fixups:
        entry = r"lib_ordinal = (-?\d+).*\n +weak_import = (\d)\n +name_offset = \d+ \((.*)\)"
        rows = re.findall(entry, objdump(path, ours, "--chained-fixups"))
        return {(name, int(ordinal), weak == "1", False) for ordinal, weak, name in rows}
    bound = r" 0x\w+ +pointer +-?\d+ (\S+) +(.+?)( \(weak_import\))?$"
    rows = re.findall(bound, objdump(path, ours, "--bind"), re.MULTILINE)
    lazy = re.findall(r" 0x\w+ +(\S+) +(.+)", objdump(path, ours, "--lazy-bind"))
    return {(name, ordinal_of(short, ours), bool(weak), False) for short, name, weak in rows} | {
        (name, ordinal_of(short, ours), False, True) for short, name in lazy
    }


def ordinal_of(short_name, ours):
    """objdump names a library by its file name, less some of the suffixes."""
    names = {f"/{link.name}.": n for n, link in reversed(list(enumerate(ours.links, 1)))}
    names |= {f"/{name}.": ordinal for ordinal, name in SPECIAL_ORDINALS.items()}
    pattern = rf"/{re.escape(short_name)}\.[^/]*$"
    return names[min((name for name in names if re.search(pattern, name)), key=leaf_length)]


def leaf_length(name):
    return len(name.rpartition("/")[2])


def assert_objdump_agrees(path, ours):
    used = re.findall(r"^\t(.+) \(compat", objdump(path, ours, "--dylibs-used"), re.MULTILINE)
    own = [ours.install_name] if ours.install_name else []
    assert sorted(used) == sorted(own + [link.name for link in ours.links])
    imports = {each._replace(weak=each.weak and not each.lazy) for each in ours.imports}
    if ours.chained_fixups and "IMPORT_ADDEND64" in objdump(path, ours, "--chained-fixups"):
        # LLVM 19 misreads the names in this format, so the symbol table has to vouch for them.
        undefined = re.findall(r"\*UND\* (_\S+)", objdump(path, ours, "--syms"))
        assert set(undefined) <= {each.name for each in imports}
        assert {each.name for each in imports if each.ordinal > 0} <= set(undefined)
    else:
        assert imports == objdump_imports(path, ours)
    listing = objdump(path, ours, "--exports-trie")
    exports = re.findall(r"^(?:0x\w+|\[re-export\]) +(\S+)", listing, re.MULTILINE)
    trie = Trie(ours.export_trie)
    assert sorted(trie) == sorted(exports)
    assert all(map(trie.find, exports))
    assert not any(trie.find(f"{name}?") for name in exports)


@pytest.mark.parametrize("compare", [assert_macholib_agrees, assert_objdump_agrees])
@pytest.mark.parametrize("name", [*THIN, *FAT])
def test_fixture(name, compare):
    compare(FIXTURES / name, image((FIXTURES / name).read_bytes()))


@pytest.mark.published
@pytest.mark.parametrize("purl", WHEELS, ids=lambda purl: re.split("[/?]", purl)[1])
def test_published_wheel(purl, tmp_path):
    compared, path = 0, tmp_path / "member"
    with zipfile.ZipFile(fetch(purl, WHEELS[purl])) as wheel:
        for data in filter(is_macho, map(wheel.read, wheel.infolist())):
            ours = image(data)
            if ours.file_type is not FileType.OTHER:
                path.write_bytes(data)
                assert_macholib_agrees(path, ours)
                assert_objdump_agrees(path, ours)
                assert ours.architecture != "arm64" or ours.signature.state is SignatureState.VALID
                compared += 1
    assert compared
