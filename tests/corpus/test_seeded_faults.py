"""Breaks working wheels, one fault at a time."""

import re
import struct
import zipfile
from posixpath import basename

import pytest
from macholib import mach_o

from mac_artifact_check._macho.trie import Trie
from tests.corpus.score import CASES, report_on
from tests.macho.support import image
from tests.support import macho_edit as edit
from tests.support.builders import check, make_zip
from tests.support.published import fetch

pytestmark = pytest.mark.published
ARM64, X86_64 = 0x0100000C, 0x01000007


def slice_of(data, wanted):
    if data.startswith(b"\xca\xfe\xba\xbe\0\0\0"):
        table = struct.iter_unpack(">5I", data[8 : 8 + 20 * data[7]])
        data = next((data[at : at + size] for cpu, _, at, size, _ in table if cpu == wanted), b"")
    return data if data.startswith(struct.pack("<II", mach_o.MH_MAGIC_64, wanted)) else None


def binaries(files):
    """Each binary's arm64 slice, smallest first."""
    slices = {name: code for name, data in files.items() if (code := slice_of(data, ARM64))}
    return dict(sorted(slices.items(), key=lambda item: len(item[1])))


def needed(files):
    """A bundled library, and a symbol that another file takes from it."""
    by_leaf = {basename(name): name for name in binaries(files)}
    return next(
        (by_leaf[leaf], each.name)
        for facts in map(image, binaries(files).values())
        for each in facts.imports
        if each.ordinal > 0 and not each.weak
        if (leaf := basename(facts.links[each.ordinal - 1].name)) in by_leaf
    )


def remove_library(files):
    del files[needed(files)[0]]


def remove_export(files):
    """Respell the last letter of the edge that leads to it."""
    name, symbol = needed(files)
    data = binaries(files)[name]
    trie = image(data).export_trie
    ends = re.finditer(re.escape(symbol[-1].encode() + b"\0"), trie)
    respelled = (edit.poke(trie, end.start(), "c", b"?") for end in ends)
    without = next(each for each in respelled if not Trie(each).find(symbol))
    files[name] = edit.resign(data.replace(trie, without))


def strip_rpaths(files):
    files.update({name: edit.set_rpaths(data) for name, data in binaries(files).items()})


def thin_to_intel(files):
    """A file with no Intel slice is relabelled."""
    name, data = next(iter(binaries(files).items()))
    files[name] = slice_of(files[name], X86_64) or edit.poke(data, 4, "<II", X86_64, 3)


def change_a_byte(files):
    name, data = next(iter(binaries(files).items()))
    files[name] = edit.poke(data, len(data) // 2, "B", data[len(data) // 2] ^ 1)


ANY = {thin_to_intel: "wrong-arch", change_a_byte: "bad-signature"}
BUNDLED = ANY | {remove_library: "unresolved-library", remove_export: "missing-symbol"}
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
    seed(files)
    report = check(make_zip(tmp_path / wheel.name, files), companions=companions)
    assert rule in {alarm[0] for alarm in alarms(report) - alarms(report_on(case))}
