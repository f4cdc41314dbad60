import gzip
import lzma
import tarfile
import zipfile

import pytest

from mac_artifact_check._formats.bundle import carried
from mac_artifact_check._formats.context import Context
from mac_artifact_check._formats.package import Origin
from mac_artifact_check._limits import Limits
from tests.formats.support import Link, gaps, make_tar
from tests.support.builders import check, faults, fixture, make_wheel, make_zip
from tests.support.published import fetch

STEM = "tool-1.0-aarch64-apple-darwin"
SUFFIXES = [".tar.gz", ".TGZ", ".tar.xz", ".tar.bz2", ".tar.zst", ".tar", ".zip", ".gz", ".xz", ""]
MATURIN = (
    "pkg:pypi/maturin@{0}?file_name=maturin-{0}-py3-none-"
    "macosx_10_12_x86_64.macosx_11_0_arm64.macosx_10_12_universal2.whl"
)


def pack(folder, program, suffix, stem=STEM):
    path, files = folder / (stem + suffix), {f"{stem}/tool": program, f"{stem}/Lisez-moi é": "hi"}
    if suffix in ("", ".gz", ".xz"):
        path.write_bytes({"": bytes, ".gz": gzip.compress, ".xz": lzma.compress}[suffix](program))
        return path
    return make_zip(path, files) if suffix == ".zip" else make_tar(path, files)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("tool", []),
        ("tool-homebrew", ["error:external-library"]),
        ("tool-x86_64", ["error:wrong-arch"]),
        ("ext-linux.so", ["error:wrong-platform"]),
    ],
)
def test_a_program_is_held_to_the_name_in_any_wrapping(tmp_path, suffix, program, expected):
    report = check(pack(tmp_path, fixture(program), suffix))
    assert faults(report) == expected
    assert bool(report.artifacts[0].signing) == program.startswith("tool")


@pytest.mark.published
@pytest.mark.parametrize("suffix", [".tar.gz", ".tar.xz", ".zip", ""])
@pytest.mark.parametrize(
    ("version", "sha256", "expected"),
    [
        (
            "1.10.0",
            "9c395c8e8b870ce864c001dc6d6392b08d77db8032cee276fc47eea2885e2b78",
            ["error:external-library"],
        ),
        ("1.10.1", "5c2557b9c6b615d651f15c04c7baf9cfea9babeecea4cb136f054fc5dd1dab6b", []),
    ],
)
def test_maturin_repacked_as_an_asset(tmp_path, suffix, version, sha256, expected):
    with zipfile.ZipFile(fetch(MATURIN.format(version), sha256)) as wheel:
        program = wheel.read(f"maturin-{version}.data/scripts/maturin")
    if suffix == ".tar.xz":  # the default preset takes many seconds
        path = tmp_path / (STEM + suffix)
        path.write_bytes(lzma.compress(pack(tmp_path, program, ".tar").read_bytes(), preset=0))
    else:
        path = pack(tmp_path, program, suffix)
    assert faults(check(path)) == expected


def test_a_member_keeps_its_mode(tmp_path):
    path = make_tar(tmp_path / f"{STEM}.tgz", {"tool": fixture("tool")}, {"tool": 0o644})
    assert faults(check(path)) == ["error:not-executable"]


def test_an_intel_program_that_promised_no_arm64_is_a_warning(tmp_path):
    path = pack(tmp_path, fixture("tool-x86_64"), ".zip", "tool-macos")
    assert faults(check(path)) == ["warning:wrong-arch"]


def test_a_universal_name_needs_intel_code(tmp_path):
    path = pack(tmp_path, fixture("tool"), ".zip", "tool-macos-universal")
    assert faults(check(path)) == ["warning:bad-tag"]


@pytest.mark.parametrize("link", [Link("real"), Link("lib/real", tarfile.LNKTYPE)])
def test_libraries_are_found_through_links(tmp_path, link):
    files = {"bin/tool": fixture("tool-rpath"), "lib/real": fixture("liba.dylib")}
    assert faults(check(make_tar(tmp_path / f"{STEM}.tgz", files))) == ["error:unresolved-library"]
    files["lib/liba.dylib"] = link
    assert faults(check(make_tar(tmp_path / f"{STEM}.tgz", files))) == []


def test_an_app_is_judged_and_its_litter_and_foreign_parts_are_not(tmp_path):
    files = {
        "Tool.app/Contents/MacOS/tool": fixture("tool-homebrew"),
        "Tool.app/Contents/Resources/agent": fixture("ext-linux.so"),
        "Tool.app/Contents/Resources/x64/helper": fixture("tool-x86_64"),
        "__MACOSX/Tool.app/._liba.dylib": "resource fork",
    }
    report = check(make_zip(tmp_path / f"{STEM}.zip", files))
    assert faults(report) == ["error:broken-seal", "error:external-library"]


def test_a_mixed_release_is_checked_whole(tmp_path):
    pack(tmp_path, fixture("ext-linux.so"), ".tar.gz", "tool-1.0-x86_64-unknown-linux-gnu")
    (tmp_path / "tool-1.0-x86_64-apple-darwin.zip").write_text("never opened")
    (tmp_path / "SHA256SUMS").write_text("")
    sdist = {"tool-1.0/PKG-INFO": "", "tool-1.0/x": fixture("tool-homebrew")}
    make_tar(tmp_path / "tool-1.0.tar.gz", sdist)
    assert faults(check(*tmp_path.iterdir())) == ["error:missing-artifact"]
    pack(tmp_path, fixture("tool"), ".zip")
    report = check(*tmp_path.iterdir())
    assert faults(report) == []
    assert [each.name for each in report.artifacts if not each.skipped] == [f"{STEM}.zip"]


@pytest.mark.parametrize("name", ["Tool.xip", f"{STEM}.7z"])
def test_a_mac_asset_that_cannot_be_opened_is_listed(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0opaque")
    report = check(tmp_path / name)
    assert not report.artifacts[0].skipped
    assert f"{name} was not opened" in gaps(report)


def test_a_jar_in_an_archive_is_checked(tmp_path):
    jar = make_zip(
        tmp_path / "a.jar", {"darwin-aarch64/liba.dylib": fixture("liba-unsigned.dylib")}
    )
    report = check(make_tar(tmp_path / "app-1.0.tar.gz", {"lib/a.jar": jar.read_bytes()}))
    assert [finding.rule for finding in report.findings] == ["bad-signature"]


def test_a_wheel_beside_a_program_is_listed(tmp_path):
    wheel = make_wheel(tmp_path, {})
    files = {"tool": fixture("tool"), wheel.name: wheel.read_bytes()}
    assert wheel.name in gaps(check(make_zip(tmp_path / f"{STEM}.zip", files)))


@pytest.mark.parametrize(
    ("members", "expected"),
    [
        (["org/a/1/a-1.pom", "org/a/1/a-1.jar", "org/a/1/a-1.jar.asc"], ["a-1.jar"]),
        (["dist/a-1-py3-none-any.whl", "notes.txt"], ["a-1-py3-none-any.whl"]),
        (["bin/app", "lib/a-1.jar", "lib/a-1-py3-none-any.whl"], []),
    ],
)
def test_a_zip_of_artifacts_gives_them_up(tmp_path, members, expected):
    path = make_zip(tmp_path / "bundle.zip", dict.fromkeys(members, "bytes"))
    found = carried(Origin(path, path.name), Context(Limits(), tmp_path))
    assert {each.name: each.path.read_text() for each in found} == dict.fromkeys(expected, "bytes")
