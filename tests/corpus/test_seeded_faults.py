"""Breaks working wheels, one fault at a time."""

import struct
import zipfile
from posixpath import basename

import pytest
from macholib import mach_o

from tests.corpus.score import CASES, report_on
from tests.macho.support import image, make_trie
from tests.support import macho_edit as edit
from tests.support.builders import check, make_zip
from tests.support.published import fetch

pytestmark = pytest.mark.published
ARM64, X86_64 = 0x0100000C, 0x01000007


def arm64_slice(data):
    if data.startswith(b"\xca\xfe\xba\xbe") and data[4:7] == bytes(3):
        table = struct.iter_unpack(">5I", data[8 : 8 + 20 * data[7]])
        data = next((data[at : at + size] for cpu, _, at, size, _ in table if cpu == ARM64), b"")
    return data if data.startswith(struct.pack("<II", mach_o.MH_MAGIC_64, ARM64)) else None


def smallest(binaries, names):
    return min(names, key=lambda name: (len(binaries[name]), name))


def linked_library(binaries):
    """A bundled library that another file takes symbols from."""
    used = set()
    for facts in map(image, binaries.values()):
        ordinals = {each.ordinal for each in facts.imports if each.ordinal > 0 and not each.weak}
        used |= {basename(facts.links[ordinal - 1].name) for ordinal in ordinals}
    return smallest(binaries, (name for name in binaries if basename(name) in used))


def remove_library(binaries):
    return {linked_library(binaries): None}


def remove_exports(binaries):
    name = linked_library(binaries)
    data, empty = binaries[name], make_trie((b"", []))
    for kind, field in ((mach_o.LC_DYLD_INFO_ONLY, 40), (mach_o.LC_DYLD_EXPORTS_TRIE, 8)):
        if command := edit.find_command(data, kind):
            data = edit.poke(data, struct.unpack_from("<I", command, field)[0], "2s", empty)
    return {name: edit.resign(data)}


def strip_rpaths(binaries):
    return {name: edit.set_rpaths(data) for name, data in binaries.items()}


def leave_only_intel(binaries):
    name = smallest(binaries, binaries)
    return {name: edit.poke(binaries[name], 4, "<II", X86_64, 3)}


def change_a_byte(binaries):
    name = smallest(binaries, binaries)
    middle = len(binaries[name]) // 2
    return {name: edit.poke(binaries[name], middle, "B", binaries[name][middle] ^ 1)}


ANY = {leave_only_intel: "wrong-arch", change_a_byte: "bad-signature"}
BUNDLED = ANY | {remove_library: "unresolved-library", remove_exports: "missing-symbol"}
BY_RPATH = BUNDLED | {strip_rpaths: "unresolved-library"}
WHEELS = {
    "cryptography-51.0.1": ANY,
    "h5py-3.16.0": BUNDLED,
    "jpype1-1.8.1": ANY,
    "mlx-0.32.5": ANY | {strip_rpaths: "unresolved-library"},
    "ninja-1.13.2": ANY,
    "pillow-13.0.0": BUNDLED,
    "psycopg2-binary-2.9.13": BUNDLED,
    "pyobjc-core-13.1": ANY,
    "pyzmq-27.3.0": BUNDLED,
    "shapely-2.2.0": BUNDLED,
    "shiboken6-6.12.1": BY_RPATH,
    "sounddevice-0.5.6": ANY,
    "soundfile-0.14.0": ANY,
}


def alarms(report):
    findings = (f for f in report.findings if f.severity != "note")
    return {(f.rule, f.severity, path) for f in findings for path in f.paths}


@pytest.mark.parametrize(
    ("case", "seed", "rule"),
    [(case, *fault) for case, faults in WHEELS.items() for fault in faults.items()],
)
def test_a_seeded_fault_raises_a_new_alarm(case, seed, rule, tmp_path):
    wheel, *companions = (fetch(*file) for file in CASES[case]["files"])
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files |= seed({name: code for name, data in files.items() if (code := arm64_slice(data))})
    kept = {name: data for name, data in files.items() if data is not None}
    report = check(make_zip(tmp_path / wheel.name, kept), companions=companions)
    assert rule in {alarm[0] for alarm in alarms(report) - alarms(report_on(case))}
