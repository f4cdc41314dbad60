"""Loaders that do more than look one library up, programs, and archives inside a jar."""

import io
import tarfile

import pytest

from mac_artifact_check._doubts.jars import JarDoubt
from tests.jvm.jars import ARM, INTEL, OTHERS, RIGHT, WRONG, classes
from tests.support.builders import check, faults, fixture

TOOL, INTEL_TOOL, LINKED_TOOL = map(fixture, ("tool", "tool-x86_64", "tool-rpath"))


def gaps(report):
    return " ".join(gap.reason for gap in report.not_checked)


@pytest.mark.parametrize("loader", ["Listed", "Walked", "Template"])
def test_a_loader_that_lists_a_folder_or_asks_its_subclass(jar, loader):
    sound = check(jar(classes(loader) | OTHERS | {RIGHT: ARM}))
    assert (faults(sound), gaps(sound)) == ([], "")
    assert faults(check(jar(classes(loader) | OTHERS | {WRONG: ARM}))) == ["error:loader-path"]


def test_javacpp_goes_by_annotations_and_renames_what_it_unpacks(jar):
    def preset(folder):
        libraries = {"libcore.dylib": ARM, "libjniPreset.dylib": fixture("libb.dylib")}
        members = {f"demo/{folder}/{name}": data for name, data in libraries.items()}
        return jar(classes("Preset") | members | {"demo/macosx-x86_64/libjniPreset.dylib": INTEL})

    sound = check(preset("macosx-arm64"))
    assert (faults(sound), gaps(sound)) == ([], "")
    moved = check(preset("macosx-aarch64"))
    assert "error:loader-path" in faults(moved)
    assert "it asks for macosx-arm64, not macosx-aarch64" in str(moved.findings)


@pytest.mark.parametrize("members", [classes("Leftover"), classes("Plain", "Delegating")])
def test_a_loader_that_nothing_calls_is_no_evidence(jar, members):
    report = check(jar(members | OTHERS | {WRONG: ARM}))
    assert faults(report) == []
    assert WRONG in gaps(report)


@pytest.mark.parametrize(
    ("members", "rule"), [({}, "missing-artifact"), ({RIGHT: ARM}, "loader-path")]
)
def test_a_loader_that_does_not_know_the_processor_is_what_needs_mending(jar, members, rule):
    (finding,) = check(jar(classes("Dated") | OTHERS | members)).findings
    assert (finding.rule, finding.severity, finding.commands) == (rule, "error", ())
    assert "the loader" in finding.advice
    assert "unknown" not in finding.message + finding.advice


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"native/osx-aarch64/tool": TOOL}, []),
        ({"native/osx-aarch64/tool": INTEL_TOOL}, ["error:wrong-arch"]),
        ({"native/osx-x86_64/tool": INTEL_TOOL}, ["error:missing-artifact"]),
        ({"native/osx-arm64/tool": TOOL}, ["warning:loader-path"]),
        ({"native/osx_aarch64/tool": TOOL}, ["error:loader-path"]),
    ],
)
def test_a_program_that_the_jar_unpacks(jar, members, expected):
    report = check(jar(classes("Launcher") | members))
    assert (faults(report), gaps(report)) == (expected, "")


def test_side_programs_give_one_warning_beside_a_library_that_loads(jar):
    programs = {"bin/one": LINKED_TOOL, "bin/two": LINKED_TOOL}
    (finding,) = check(jar(classes("Plain") | {RIGHT: ARM} | programs)).findings
    assert (finding.severity, len(finding.paths)) == ("warning", 2)
    assert JarDoubt.SIDE_PROGRAM.why in finding.severity_reason


def tarred(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:xz", preset=0) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname, data = tarfile.SYMTYPE, data, b""
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return stream.getvalue()


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        ({"bin/server": TOOL}, []),
        ({"bin/server": INTEL_TOOL}, ["error:wrong-arch"]),
        ({"bin/server": TOOL, "lib/plugin.dylib": INTEL}, ["warning:wrong-arch"]),
    ],
)
@pytest.mark.parametrize("suffix", ["txz", "zip"])
def test_an_archive_inside_a_jar_is_opened(jar, suffix, members, expected):
    packed = tarred(members) if suffix == "txz" else jar(members, "inner.zip").read_bytes()
    report = check(jar({f"server.{suffix}": packed}, "server-darwin-arm64v8-16.2.jar"))
    assert faults(report) == expected
    assert all(f.paths[0].startswith(f"server.{suffix}!/") for f in report.findings)


def test_a_link_in_a_packed_archive_leads_to_its_library(jar):
    members = {"bin/tool": LINKED_TOOL, "lib/liba.1.dylib": ARM, "lib/liba.dylib": "liba.1.dylib"}
    assert faults(check(jar({"server-macos-arm64.txz": tarred(members)}))) == []


def test_an_archive_that_cannot_be_read_is_listed_as_not_checked(jar):
    report = check(jar({"data.tar.gz": b"\x1f\x8b cut short", "linux.tar.gz": b"not opened"}))
    assert report.verdict == "pass"
    assert "data.tar.gz was not opened" in gaps(report)
    assert "linux" not in gaps(report)


@pytest.mark.parametrize("bare", ["mac", "natives-macos"])
def test_a_bare_mac_classifier_beside_an_arm64_one_is_the_intel_build(jar, bare):
    intel = jar({"liba.dylib": INTEL}, f"demo-1.0-{bare}.jar")
    assert faults(check(intel)) == ["error:wrong-arch"]
    assert faults(check(intel, jar({"liba.dylib": ARM}, f"demo-1.0-{bare}-arm64.jar"))) == []
    assert faults(check(intel, jar({"liba.dylib": ARM}, f"demo-2.0-{bare}-arm64.jar")))
