"""Wheels made to measure, for the tests of the rules and loaders."""

import tempfile
from pathlib import Path

from macholib import mach_o

from mac_artifact_check._versions import MacOS
from tests.macho.support import with_binds
from tests.support import macho_edit as edit
from tests.support.builders import check, faults, fixture, make_wheel

EXT = "demo/ext.cpython-312-darwin.so"
IMPORTED = {"demo/__init__.py": "from . import ext"}
GUARDED = {"demo/__init__.py": "try:\n    from . import ext\nexcept ImportError:\n    pass"}
CORE = {"demo/core/ext.abi3.so": fixture("ext.so")}  # a module that loads, whatever else fails
LIBA = fixture("liba.dylib")
ANY = "py3-none-any"
UNIVERSAL = "cp312-cp312-macosx_10_9_universal2"
# The start of a module in which `here` is its own folder.
HERE = "import ctypes, os, pathlib, platform, sys\nhere = pathlib.Path(__file__).parent\n"


def binary(name, link=None, *, rpaths=None, also=(), id=None, sdk=None, minos=None):
    """A fixture with its one link respelled, `also` linked too, or other header fields."""
    data = fixture(name)
    if link:
        commands = [c for c in edit.commands(data) if edit.kind_of(c) in edit.LINK_COMMANDS]
        data = edit.change_link(data, edit.name_in(commands[-1]), link)
    for extra in also:
        data = edit.add_link(data, extra)
    if rpaths is not None:
        data = edit.set_rpaths(data, *rpaths)
    for change, value in (
        (edit.set_install_name, id),
        (edit.set_sdk, sdk),
        (edit.set_minos, minos),
    ):
        data = change(data, value) if value else data
    return data


def linking(link, *rpaths, **fields):
    """An extension that takes the symbol `_a` from `link`."""
    return binary("ext-norpath.so", link, rpaths=rpaths, **fields)


def weakly(data, link):
    return edit.add_link(data, link, mach_o.LC_LOAD_WEAK_DYLIB)


def importing(symbol, ordinal=-2, *, also_binds="_puts", **fields):
    """An extension that looks `symbol` up in the flat namespace, or by another ordinal."""
    libsystem, pointer_in_data, named, bind = b"\x11", b"\x51\x71\0", b"\x40", b"\x90"
    source = bytes([(0x10 if ordinal > 0 else 0x30) | ordinal & 0x0F])
    opcodes = pointer_in_data
    for library, name in ((libsystem, also_binds), (source, symbol)):
        opcodes += library + named + name.encode() + b"\0" + bind
    return with_binds(binary("ext.so", **fields), opcodes + b"\0")


def judge(files, *, beside=None, **options):
    """Check one wheel. `beside` maps companions' names to their files."""
    layout = {
        k: options.pop(k) for k in {"name", "version", "tag", "requires", "modes"} & {*options}
    }
    for key in {"min_macos", "max_macos"} & {*options}:
        options[key] = MacOS.parse(options[key], upper=key == "max_macos")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        others = [make_wheel(folder, each, name=name) for name, each in (beside or {}).items()]
        wheel = make_wheel(folder, files, **layout)
        return check(wheel, companions=others, **{"partial": True} | options)


def outcome(files, **options):
    """Every finding as "severity:rule", notes too, in one string."""
    report = judge(files, **options)
    assert report.verdict != "incomplete", report.not_checked
    return " ".join(
        faults(report) + [f"note:{f.rule}" for f in report.findings if f.severity == "note"]
    )


def finding(files, **options):
    (only,) = judge(files, **options).findings
    return only


def severity(rule, files, **options):
    """The severity of the wheel's one finding, which must be of this rule. None with no finding."""
    found = outcome(files, **options)
    assert found in ("", f"error:{rule}", f"warning:{rule}", f"note:{rule}"), found
    return found.partition(":")[0] or None


def versions(found):
    return ", ".join(map(str, found.macos))


def table(cases):
    """Arguments for parametrize, from {description: (expected, files[, options])}."""
    rows = [(*case, {})[:3] for case in cases.values()]
    return {"argnames": ("expected", "files", "options"), "argvalues": rows, "ids": list(cases)}
