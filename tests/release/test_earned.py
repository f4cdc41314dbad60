"""A release never passes because there was nothing in it to judge."""

import base64
import hashlib

import pytest

from mac_artifact_check import api
from mac_artifact_check._doubts.releases import ReleaseDoubt
from mac_artifact_check._pipeline.merge import merge
from mac_artifact_check._versions import MacOS
from tests.containers.builders import dmg
from tests.formats.support import Link, make_npm, make_tar
from tests.release.support import INTEL, LINUX, gaps, publish, tag, wheels
from tests.support.builders import check, doubts, faults, fixture, make_zip

TOOL, ELF = fixture("tool"), fixture("ext-linux.so")
MAC, ON_LINUX = "tool-1.0-darwin-arm64", "tool-1.0-linux-amd64"
MANIFEST = {"META-INF/MANIFEST.MF": "Manifest-Version: 1.0\n"}
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c\0\4"
MISSING = ["error:missing-artifact"]
HOLLOW = {
    "a README": {"README.md": "Hello"},
    "an empty file": {"tool": ""},
    "a dangling link": {"tool": Link("build/tool")},
    "a compressed manual": {"tool.1.gz": "Hello", "doc/changelog.gz": "Hello"},
    "an object file": {"tool.o": fixture("object.o")},
}


@pytest.mark.parametrize("files", HOLLOW.values(), ids=HOLLOW)
def test_an_asset_without_a_program_is_held_to_its_twin(tmp_path, files):
    make_tar(tmp_path / f"{MAC}.tar.gz", files)
    alone = check(tmp_path)
    assert faults(alone) == ["warning:missing-artifact"]
    assert doubts(alone) == {ReleaseDoubt.MAY_NEED_NO_CODE}
    make_zip(tmp_path / f"{ON_LINUX}.zip", {"tool": ELF})
    report = check(tmp_path)
    assert faults(report) == MISSING
    assert f"though {ON_LINUX}.zip does" in report.findings[0].message


@pytest.mark.parametrize("name", [MAC, "tool-1.0-macos", f"{MAC}.7z"])
def test_a_saved_error_page(tmp_path, name):
    (tmp_path / name).write_text("<html>Not Found</html>")
    (tmp_path / ON_LINUX).write_bytes(ELF)
    assert faults(check(tmp_path)) == MISSING


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"tool": "#!/bin/sh\n"}, {"tool": "#!/bin/sh\n"}),
        ({"a.h": "", "liba.a": "!<arch>\n"}, {"a.h": "", "liba.a": "!<arch>\n", "a.o": ELF}),
        ({"tool.dSYM/Contents/Info.plist": ""}, {"tool": ELF}),
    ],
    ids=["scripts", "static libraries", "debug symbols"],
)
def test_twins_that_hold_no_program_either(tmp_path, ours, theirs):
    make_tar(tmp_path / f"{MAC}.tar.gz", ours)
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", theirs)
    assert faults(check(tmp_path)) == []


def test_another_download_of_the_project_is_no_twin(tmp_path):
    make_tar(tmp_path / f"{MAC}.tar.gz", {"tool": TOOL})
    make_tar(tmp_path / f"{MAC}-headers.tar.gz", {"a.h": ""})
    make_tar(tmp_path / f"{ON_LINUX}.tar.gz", {"tool": ELF})
    assert faults(check(tmp_path)) == ["warning:missing-artifact"]


def test_a_classifier_jar_with_a_bare_manifest(tmp_path):
    make_zip(tmp_path / "demo-1.0-osx-aarch_64.jar", MANIFEST)
    make_zip(tmp_path / "demo-1.0-linux-x86_64.jar", MANIFEST | {"liba.so": ELF})
    assert faults(check(tmp_path)) == MISSING


def test_a_platform_package_with_a_bare_manifest(tmp_path):
    make_npm(tmp_path, {}, name="@demo/darwin-arm64", os=["darwin"], cpu=["arm64"])
    make_npm(tmp_path, {"bin/tool": ELF}, name="@demo/linux-x64", os=["linux"], cpu=["x64"])
    assert faults(check(tmp_path)) == MISSING


def test_a_wheel_is_held_to_a_twin_that_is_downloaded_for_it(tmp_path, registry, online):
    assert faults(check(wheels(tmp_path, files={"demo/__init__.py": ""}))) == []
    wheels(tmp_path, tag(platform=LINUX), files={"demo/__init__.py": "", "demo/bin/tool": ELF})
    publish(registry, tmp_path)
    assert faults(online("pkg:pypi/demo@1.0")) == MISSING
    wheels(tmp_path, tag(platform=INTEL), files={"demo/__init__.py": ""})
    assert faults(check(tmp_path)) == []  # no Mac needs the program


@pytest.mark.parametrize(
    "source",
    [
        {"demo/fast.py": ""},
        {"demo/__init__.py": "try:\n    from . import fast\nexcept ImportError:\n    pass"},
    ],
)
def test_a_wheel_that_falls_back_to_python(tmp_path, source):
    wheels(tmp_path, files=source)
    compiled = {"demo/fast.cpython-312-x86_64-linux-gnu.so": ELF}
    report = check(wheels(tmp_path, tag(platform=LINUX), files=source | compiled))
    assert (report.verdict, doubts(report)) == ("pass", {ReleaseDoubt.HAS_FALLBACK})


@pytest.mark.parametrize(
    ("name", "expected", "doubt"),
    [
        (f"{MAC}.7z", ["warning:not-opened"], ReleaseDoubt.CONTENTS_UNKNOWN),
        (f"{MAC}.zip", ["warning:not-opened"], ReleaseDoubt.CONTENTS_UNKNOWN),
        ("tool-1.0.7z", [], ReleaseDoubt.PLATFORM_UNKNOWN),
    ],
)
def test_what_was_not_opened_is_not_counted_as_checked(tmp_path, name, expected, doubt):
    (tmp_path / name).write_bytes(SEVEN_ZIP)
    if name.endswith(".zip"):
        make_zip(tmp_path / name, {"tool.7z": SEVEN_ZIP})
    report = check(tmp_path)
    headline = api.render(report).partition("\n")[0]
    assert (faults(report), doubts(report)) == (expected, {doubt})
    assert "1 artifact not opened" in headline
    assert "no faults found" not in headline and "artifact checked" not in headline


def test_a_folder_without_any_artifact_is_incomplete(tmp_path):
    for name in ("README.md", "LICENSE", "tool.tar.gz.sig", "tool.bin", "tool.exe"):
        (tmp_path / name).write_text("Hello")
    assert check(tmp_path).verdict == "incomplete"
    assert check(tmp_path, partial=True).verdict == "pass"
    jobs = [check(tmp_path / name, partial=True) for name in ("README.md", "LICENSE")]
    assert (merge(jobs).verdict, merge(jobs, partial=True).verdict) == ("incomplete", "pass")
    make_tar(tmp_path / "demo-1.0.tar.gz", {"demo-1.0/PKG-INFO": ""})
    assert check(tmp_path).verdict == "pass"
    assert merge([*jobs, check(tmp_path, partial=True)]).verdict == "pass"


@pytest.mark.parametrize(
    ("claims", "first", "last", "expected"),
    [
        (["14_0"], "13", None, ["warning:min-os"]),
        (["14_0"], "13", "13", ["error:min-os"]),
        (["14_0"], None, "13", ["error:min-os"]),
        (["26_0"], "15.4", None, ["warning:min-os"]),
        (["26_0"], None, None, []),
        (["14_0"], "14", None, []),
        (["11_0", "14_0"], "13", "13", []),
    ],
)
def test_a_wheel_must_install_on_the_macos_asked_for(tmp_path, claims, first, last, expected):
    wheels(tmp_path, *(tag(platform=f"macosx_{claim}_arm64") for claim in claims))
    ends = {
        "min_macos": first and MacOS.parse(first),
        "max_macos": last and MacOS.parse(last, upper=True),
    }
    report = check(tmp_path, **ends)
    assert faults(report) == expected
    assert (ReleaseDoubt.NEWER_MACOS_INSTALLS in doubts(report)) == (expected == ["warning:min-os"])


def test_each_python_needs_its_own_wheel_and_another_job_may_supply_it(tmp_path):
    one = wheels(tmp_path / "one", tag("cp311"), tag("cp312", "macosx_14_0_arm64"))
    two = wheels(tmp_path / "two", tag("cp312-abi3"))
    whole, part, other = (
        check(folder, min_macos=MacOS(13), partial=partial)
        for folder, partial in ((one, False), (one, True), (two, True))
    )
    assert "for cp312 installs" in whole.findings[0].message
    assert (faults(part), faults(merge([part, part]))) == ([], ["warning:min-os"])
    assert faults(merge([whole, other])) == []


CHECKSUM_FILES = {
    "checksums.txt": "{sha256}  {name}\n",
    "SHA256SUMS": "{other}  tool-linux.zip\r\n{sha256} *./dist/{name}\r\n",
    "tool_1.0_checksums.txt": "\ufeffSHA256 ({name}) = {sha256}",
    "SHASUMS512.txt": "{sha512}  {name}\n",
    "{name}.sha256": "{SHA256}\n",
    "{name}.sha256sum": "{sha256}  -\n",
    "sha256.sum": "{sha256} */home/ubuntu/dist/{name}\n",
    "tool-sha256.txt": "sha256:{sha256}  {name}\n",
    "hashes.txt": "{name}: {sha256}\n",
    "{name}.checksum": "{sha256}",
    "{name}.md5": "{md5}",
    "{name}.sha1": "{sha1}  {name}\n",
}


@pytest.mark.parametrize(("file", "text"), CHECKSUM_FILES.items(), ids=CHECKSUM_FILES)
def test_a_checksum_must_match(tmp_path, file, text):
    asset = make_tar(tmp_path / f"{MAC}.tar.gz", {"tool": TOOL, "old": ""})
    kinds = ("md5", "sha1", "sha256", "sha512")
    words = {kind: hashlib.new(kind, asset.read_bytes()).hexdigest() for kind in kinds}
    words |= {"name": asset.name, "other": "0" * 64, "SHA256": words["sha256"].upper()}
    (tmp_path / file.format(**words)).write_bytes(text.format(**words).encode())
    report = check(tmp_path)
    assert faults(report) == [] and "checksums in" not in gaps(report)
    make_tar(asset, {"tool": TOOL})
    assert faults(check(tmp_path)) == ["error:bad-checksum"]


def test_a_project_named_after_an_algorithm_has_its_checksum_verified(tmp_path):
    (tmp_path / "b3sum-darwin-arm64").write_bytes(TOOL)
    (tmp_path / "b3sum-darwin-arm64.sha256").write_text("0" * 64)
    assert faults(check(tmp_path)) == ["error:bad-checksum"]


def test_a_checksum_file_from_powershell_is_read(tmp_path):
    (tmp_path / MAC).write_bytes(TOOL)
    (tmp_path / "checksums.txt").write_text(f"{'0' * 64}  {MAC}\r\n", encoding="utf-16")
    assert faults(check(tmp_path)) == ["error:bad-checksum"]


def test_a_checksum_that_was_cut_short_is_not_checked(tmp_path):
    (tmp_path / MAC).write_bytes(TOOL)
    (tmp_path / "checksums.txt").write_text(f"{'0' * 63} *{MAC}\n{'0' * 64}  {ON_LINUX}\n")
    assert "its line in checksums.txt is malformed" in gaps(check(tmp_path))


def test_an_older_versions_wheel_does_not_stand_in(tmp_path):
    wheels(tmp_path, tag(platform="macosx_11_0_arm64"), version="1.0")
    wheels(tmp_path, tag(platform="macosx_14_0_arm64"), version="2.0")
    assert faults(check(tmp_path, min_macos=MacOS(13))) == ["warning:min-os"]


def test_another_platforms_checksum_is_passed_over(tmp_path):
    for folder, program in (("darwin_arm64", TOOL), ("linux_amd64", ELF)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "tool").write_bytes(program)
        (tmp_path / folder / "SHA256SUMS").write_text(
            f"{hashlib.sha256(program).hexdigest()}  tool"
        )
    (tmp_path / "checksums.txt").write_text(f"{'0' * 64}  windows_amd64/tool\n")
    assert faults(check(tmp_path)) == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("B3SUMS", f"{'0' * 64}  {MAC}".encode()),
        (f"{MAC}.sha256", f"{'0' * 64}  its-name-before-the-upload".encode()),
    ],
)
def test_checksums_that_cannot_be_verified_are_not_checked(tmp_path, name, content):
    (tmp_path / MAC).write_bytes(TOOL)
    (tmp_path / name).write_bytes(content)
    report = check(tmp_path)
    assert faults(report) == [] and f"The checksums in {name}" in gaps(report)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({"README.md": "Hello"}, {"tool": ELF}, MISSING),
        ({"tool": "#!/bin/sh\n"}, {"tool": ELF}, ["warning:missing-artifact"]),
        ({"tool": TOOL}, {"tool": ELF}, []),
    ],
)
def test_twins_from_different_jobs_are_compared_in_the_merge(tmp_path, ours, theirs, expected):
    jobs = []
    for name, files in ((MAC, ours), (ON_LINUX, theirs)):
        stored = tmp_path / f"{name}.json"
        report = check(make_tar(tmp_path / f"{name}.tar.gz", files), partial=True)
        stored.write_text(api.render(report, "json"))
        jobs.append(api.load_report(stored))
    merged = merge(jobs)
    assert faults(merged) == expected
    assert (ReleaseDoubt.JUDGED_APART in doubts(merged)) == (
        expected == ["warning:missing-artifact"]
    )


def test_the_merge_settles_that_no_platforms_file_has_a_program(tmp_path):
    files = [make_tar(tmp_path / f"{n}.tar.gz", {"tool": "#!/bin/sh\n"}) for n in (MAC, ON_LINUX)]
    jobs = [check(file, partial=True) for file in files]
    assert faults(jobs[0]) == ["warning:missing-artifact"]
    assert (faults(merge(jobs)), doubts(merge(jobs))) == ([], {ReleaseDoubt.NO_BUILD_HAS_CODE})


@pytest.mark.parametrize(("suffix", "expected"), [("zip", ["error:bad-checksum"]), ("dmg", [])])
def test_an_updaters_manifest_must_match_the_zip(tmp_path, suffix, expected):
    def write(file, content):
        digest = base64.b64encode(hashlib.sha512(content).digest()).decode()
        text = f"version: 1.0\r\nfiles:\r\n  - url: {file}\r\n    sha512: {digest}\r\n"
        (tmp_path / "latest-mac.yml").write_text(f"\ufeff{text}", encoding="utf-8")

    asset = tmp_path / f"My App-1.0-arm64-mac.{suffix}"
    files = {"liba.dylib": fixture("liba.dylib")}
    asset.write_bytes(dmg(files)) if suffix == "dmg" else make_zip(asset, files)
    write(asset.name.replace(" ", "-"), asset.read_bytes())
    assert faults(check(tmp_path)) == []
    write(asset.name.replace(" ", "-"), b"before it was stapled")
    assert faults(check(tmp_path)) == expected


@pytest.mark.parametrize(
    "text", ["", "jobs: {}", "files: [1]", "files: [{url: [], sha512: ''}]", "["]
)
def test_other_yaml_is_no_updaters_manifest(tmp_path, text):
    (tmp_path / MAC).write_bytes(TOOL)
    (tmp_path / "build-mac.yml").write_text(text)
    report = check(tmp_path)
    assert (report.verdict, faults(report), gaps(report)) == ("pass", [], "")
